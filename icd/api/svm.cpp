// Entry points of shared virtual memory.
#include <bit>

#include "icd/api/memory_rules.hpp"
#include "icd/api/pointers.hpp"
#include "runtime/core/commands/host_command.hpp"

using namespace refcl;
using namespace refcl::api;

namespace {

void check_svm_flags(cl_svm_mem_flags flags, cl_device_svm_capabilities capabilities) {
  require_known_bits(flags, kKernelAccessFlags | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, "flags");
  require(std::popcount(flags & kKernelAccessFlags) <= 1, CL_INVALID_VALUE, "flags has more than one kind of access");
  const bool fine = (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  const bool atomics = (flags & CL_MEM_SVM_ATOMICS) != 0;
  require(fine || !atomics, CL_INVALID_VALUE, "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER");
  const cl_device_svm_capabilities needed = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER |
                                            (fine ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : 0) |
                                            (atomics ? CL_DEVICE_SVM_ATOMICS : 0);
  require((needed & ~capabilities) == 0, CL_INVALID_OPERATION, "no device of the context has this kind of SVM");
}

Enqueue enqueue_svm(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  Enqueue enqueue(queue, wait_count, wait_list, event);
  require(enqueue.device().profile().svm_capabilities != 0, CL_INVALID_OPERATION, "the device has no SVM");
  return enqueue;
}

// Without storage if it is the application's own memory, which only a device with system SVM takes.
Operand svm_bytes_at(const Enqueue& enqueue, const void* pointer, size_t size) {
  Operand operand = bytes_at(enqueue, pointer, size);
  if (operand.svm || (enqueue.device().profile().has_system_svm() && !DeviceMemory::is_in_range(pointer)))
    return operand;
  throw Error(CL_INVALID_VALUE, fmt::format("{} points into no SVM allocation of the context", pointer), pointer);
}

}  // namespace

void* clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return create(__func__, nullptr, [&]() -> void* {
    const Ref<Context> context = resolve<Context>(handle);
    check_svm_flags(flags, context->svm_capabilities());
    const size_t limit = context->highest(&Profile::max_mem_alloc_size);
    require(size != 0 && size <= limit, CL_INVALID_VALUE, "size is {}, where the device allows 1 to {}", size, limit);
    require(alignment == 0 || std::has_single_bit(alignment), CL_INVALID_VALUE, "the alignment {} is no power of two",
            alignment);
    return context->allocate_svm(flags, size, alignment)->data();
  });
}

void clSVMFree(cl_context handle, void* pointer) {
  call(__func__, [&] {
    const Ref<Context> context = resolve<Context>(handle);
    if (pointer == nullptr) return;
    const Ref<Storage> storage = allocation_to_free(*context, pointer, /*is_of_usm=*/false);
    tell_observers(&Observer::svm_freeing, *storage, false);
    context->svm().remove(pointer);
  });
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void* pointers[],
                        void (*callback)(cl_command_queue, cl_uint, void*[], void*), void* user_data,
                        cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue = enqueue_svm(queue, wait_count, wait_list, event);
    require_list(count, pointers, "svm_pointers");
    std::vector<Effect> effects;
    for (const void* pointer : std::span(pointers, count)) {
      const Ref<Storage> svm = enqueue.context().svm().find(pointer);
      if (svm && svm->data() == pointer)
        effects.push_back({Effect::Kind::free, {Region::linear(pointer, svm->size()), nullptr, svm}});
    }
    auto free = [=, owner = resolve<Queue>(queue), list = std::vector(pointers, pointers + count)]() mutable {
      if (callback != nullptr) return callback(hand_out(*owner), count, list.data(), user_data);
      for (void* pointer : list) owner->context().svm().remove(pointer);
    };
    const auto place = callback != nullptr ? Command::Place::callbacks : Command::Place::any_thread;
    enqueue.submit(CL_COMMAND_SVM_FREE, std::make_unique<HostCommand>(place, std::move(free), std::move(effects)));
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* target, const void* source, size_t size,
                          cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue = enqueue_svm(queue, wait_count, wait_list, event);
    enqueue_copy(enqueue, CL_COMMAND_SVM_MEMCPY, target, source, size, blocking);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* pointer, const void* pattern, size_t pattern_size, size_t size,
                           cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue = enqueue_svm(queue, wait_count, wait_list, event);
    enqueue_fill(enqueue, CL_COMMAND_SVM_MEMFILL, pointer, pattern, pattern_size, size);
  });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer, size_t size,
                       cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue = enqueue_svm(queue, wait_count, wait_list, event);
    require(size != 0, CL_INVALID_VALUE, "size is 0");
    const Operand operand = svm_bytes_at(enqueue, pointer, size);
    if (operand.svm) return void(enqueue.map(CL_COMMAND_SVM_MAP, operand, flags, blocking));
    check_map_flags(flags);
    enqueue.submit(CL_COMMAND_SVM_MAP, nullptr, blocking);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* pointer, cl_uint wait_count, const cl_event* wait_list,
                         cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue = enqueue_svm(queue, wait_count, wait_list, event);
    // The specification lists no error for a region that is not mapped.
    const Operand operand = svm_bytes_at(enqueue, pointer, 0);
    if (!operand.svm || !enqueue.unmap(CL_COMMAND_SVM_UNMAP, operand, pointer)) {
      enqueue.submit(CL_COMMAND_SVM_UNMAP, nullptr);
    }
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void** pointers, const size_t* sizes,
                              cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* wait_list,
                              cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue = enqueue_svm(queue, wait_count, wait_list, event);
    require_nonempty_list(count, pointers, "svm_pointers");
    check_migration_flags(flags);
    std::vector<Operand> operands;
    operands.reserve(count);
    for (cl_uint i = 0; i < count; ++i) {
      Operand operand = svm_bytes_at(enqueue, pointers[i], sizes != nullptr ? sizes[i] : 0);
      if (operand.svm) operands.push_back(std::move(operand));
    }
    enqueue.submit(CL_COMMAND_SVM_MIGRATE_MEM, std::make_unique<MigrateCommand>(operands));
  });
}
