// Entry points that run kernels.
#include "icd/api/enqueue.hpp"
#include "runtime/core/commands/host_command.hpp"
#include "runtime/core/commands/kernel_command.hpp"

using namespace refcl;
using namespace refcl::api;

namespace {

void launch(const Enqueue& enqueue, cl_command_type type, cl_kernel handle, const NdRange& range) {
  const Ref<Kernel> kernel = resolve_in<Kernel>(enqueue.context(), handle);
  enqueue.submit(type, std::make_unique<KernelCommand>(*kernel, enqueue.device(), range));
}

}  // namespace

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* wait_list,
                              cl_event* event) {
  return call(__func__, [&] {
    launch({queue, wait_count, wait_list, event}, CL_COMMAND_NDRANGE_KERNEL, kernel,
           {dimensions, offset, global, local});
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* wait_list,
                     cl_event* event) {
  return call(__func__, [&] {
    const size_t one = 1;
    launch({queue, wait_count, wait_list, event}, CL_COMMAND_TASK, kernel, {1, nullptr, &one, &one});
  });
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void (*function)(void*), void* arguments, size_t size,
                             cl_uint buffer_count, const cl_mem* buffer_handles, const void** locations,
                             cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    require(enqueue.device().profile().native_kernels, CL_INVALID_OPERATION, "the device runs no native kernels");
    require_callback(function);
    require((arguments == nullptr) == (size == 0), CL_INVALID_VALUE, "args and cb_args must be given together");
    require_list(buffer_count, buffer_handles, "mem_list");
    require_list(buffer_count, locations, "args_mem_loc");

    const Ref<Storage> block = enqueue.context().allocate(size);
    if (size != 0) std::memcpy(block->data(), arguments, size);
    std::vector<Effect> effects;
    for (cl_uint i = 0; i < buffer_count; ++i) {
      const size_t offset = reinterpret_cast<size_t>(locations[i]) - reinterpret_cast<size_t>(arguments);
      require(offset < size && sizeof(void*) <= size - offset, CL_INVALID_VALUE, "args_mem_loc[{}] is outside args", i);
      const void* address = nullptr;
      if (buffer_handles[i] != nullptr) {
        const Ref<Buffer> buffer = enqueue.memory<Buffer>(buffer_handles[i]);
        address = buffer->data();
        effects.push_back({Effect::Kind::may_access, {Region::linear(address, buffer->size()), buffer}});
      }
      std::memcpy(block->data() + offset, &address, sizeof address);
    }
    auto run = [function, block] { function(block->size() != 0 ? block->data() : nullptr); };
    enqueue.submit(CL_COMMAND_NATIVE_KERNEL,
                   std::make_unique<HostCommand>(Command::Place::native_kernel, std::move(run), std::move(effects)));
  });
}
