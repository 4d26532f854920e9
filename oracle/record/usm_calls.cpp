// Entry points of cl_intel_unified_shared_memory.
#include "oracle/record/recorder.hpp"

namespace refcl::record {
namespace {

// `call` is given the driver's context and the place for its code.
template <class Call>
void* allocate(cl_context handle, cl_uint type, size_t size, cl_int* code_ret, Call call) {
  return guard(code_ret, [&](cl_int* code) {
    const Ref<Context> context = resolve(handle);
    void* pointer = call(context->real, code);
    if (pointer == nullptr) return pointer;
    const bool is_on_device = type == CL_MEM_TYPE_DEVICE_INTEL;
    const auto store = make_ref<Store>(
        trace::Block{.kind = trace::Block::Kind::svm,
                     .size = size,
                     .flags = cl_mem_flags{CL_MEM_READ_WRITE} | (is_on_device ? 0 : CL_MEM_SVM_FINE_GRAIN_BUFFER),
                     .began_blank = is_on_device,
                     .address = reinterpret_cast<std::uintptr_t>(pointer)},
        nullptr);
    store->usm = Store::Usm{type};
    context->svm.with_lock([&](auto& stores) { stores[store->block.address] = store; });
    return pointer;
  });
}

void* allocate_on_host(cl_context context, const cl_mem_properties_intel* properties, size_t size, cl_uint alignment,
                       cl_int* code_ret) {
  return allocate(context, CL_MEM_TYPE_HOST_INTEL, size, code_ret, [&](cl_context real, cl_int* code) {
    return REFCL_DRIVER_FUNCTION(real, clHostMemAllocINTEL)(real, properties, size, alignment, code);
  });
}

template <cl_uint kType>
void* allocate_for_device(cl_context context, cl_device_id device, const cl_mem_properties_intel* properties,
                          size_t size, cl_uint alignment, cl_int* code_ret) {
  return allocate(context, kType, size, code_ret, [&](cl_context real, cl_int* code) {
    const auto function = kType == CL_MEM_TYPE_DEVICE_INTEL ? REFCL_DRIVER_FUNCTION(real, clDeviceMemAllocINTEL)
                                                            : REFCL_DRIVER_FUNCTION(real, clSharedMemAllocINTEL);
    return function(real, unwrap(device), properties, size, alignment, code);
  });
}

template <bool kIsBlocking>
cl_int free_usm(cl_context handle, void* pointer) {
  return guard([&] {
    const Ref<Context> context = resolve(handle);
    const auto free = REFCL_DRIVER_FUNCTION(context->real, clMemFreeINTEL);
    const Ref<Store> store = context->find_svm(pointer);
    if (!store || !store->usm || store->block.address != reinterpret_cast<std::uintptr_t>(pointer))
      return free(context->real, pointer);
    Recorder& recorder = Recorder::instance();
    if (kIsBlocking) {
      const Users users = recorder.with_lock([&] { return store->usm->users; });
      recorder.wait_for(users.finished);
      for (const NodeRef& user : users.nodes) recorder.wait_for(*user);
    }
    context->svm.with_lock([&](auto& stores) { stores.erase(store->block.address); });
    store->usm->free = [=] { free(context->real, pointer); };
    return CL_SUCCESS;
  });
}

cl_int query(cl_context handle, const void* pointer, cl_mem_info_intel name, size_t size, void* value,
             size_t* size_ret) {
  return guard([&] {
    cl_context real = resolve(handle)->real;
    check(REFCL_DRIVER_FUNCTION(real, clGetMemAllocInfoINTEL)(real, pointer, name, size, value, size_ret));
    auto* device = static_cast<cl_device_id*>(value);
    if (name == CL_MEM_ALLOC_DEVICE_INTEL && device != nullptr) *device = own_handle(*device);
    return CL_SUCCESS;
  });
}

// Hints have a place in the order, and none in the trace.
cl_int migrate(cl_command_queue queue, const void* pointer, size_t size, cl_mem_migration_flags flags, cl_uint waits,
               const cl_event* wait_list, cl_event* event) {
  return guard([&] {
    const auto function = REFCL_DRIVER_FUNCTION(resolve(queue)->device->real, clEnqueueMigrateMemINTEL);
    return Recorder::instance().submit({queue, waits, wait_list, event}, nullptr, [&](const Turn& turn) {
      return function(turn.queue, pointer, size, flags, turn.wait_count, turn.wait_list, turn.event);
    });
  });
}

cl_int advise(cl_command_queue queue, const void* pointer, size_t size, cl_mem_advice_intel advice, cl_uint waits,
              const cl_event* wait_list, cl_event* event) {
  return guard([&] {
    const auto function = REFCL_DRIVER_FUNCTION(resolve(queue)->device->real, clEnqueueMemAdviseINTEL);
    return Recorder::instance().submit({queue, waits, wait_list, event}, nullptr, [&](const Turn& turn) {
      return function(turn.queue, pointer, size, advice, turn.wait_count, turn.wait_list, turn.event);
    });
  });
}

}  // namespace

void* find_usm_function(std::string_view name) {
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
  if (name == "clHostMemAllocINTEL") return address(allocate_on_host);
  if (name == "clDeviceMemAllocINTEL") return address(allocate_for_device<CL_MEM_TYPE_DEVICE_INTEL>);
  if (name == "clSharedMemAllocINTEL") return address(allocate_for_device<CL_MEM_TYPE_SHARED_INTEL>);
  if (name == "clMemFreeINTEL") return address(free_usm<false>);
  if (name == "clMemBlockingFreeINTEL") return address(free_usm<true>);
  if (name == "clGetMemAllocInfoINTEL") return address(query);
  if (name == "clSetKernelArgMemPointerINTEL") return address(set_usm_argument);
  if (name == "clEnqueueMemcpyINTEL") return address(copy_usm);
  if (name == "clEnqueueMemFillINTEL") return address(fill_usm);
  if (name == "clEnqueueMigrateMemINTEL") return address(migrate);
  if (name == "clEnqueueMemAdviseINTEL") return address(advise);
  return nullptr;
}

}  // namespace refcl::record
