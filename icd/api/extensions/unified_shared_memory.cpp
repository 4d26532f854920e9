// cl_intel_unified_shared_memory: the host, device and shared allocations of SYCL.
#include <CL/cl_ext.h>

#include <bit>

#include "icd/api/extensions/extension_function.hpp"
#include "icd/api/memory_rules.hpp"
#include "icd/api/pointers.hpp"
#include "icd/api/properties.hpp"
#include "icd/api/reply.hpp"
#include "runtime/core/graph/usm_users.hpp"
#include "runtime/watch/watchers.hpp"
#include "support/extensions.hpp"

using namespace refcl;
using namespace refcl::api;

namespace {

constexpr cl_uint kMaxAlignment = 2 << 20;  // a huge page

cl_mem_alloc_flags_intel flags_in(const cl_mem_properties_intel* properties, SvmKind kind) {
  constexpr cl_bitfield kPlacement =
      CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  const cl_bitfield known = CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (kind == SvmKind::shared_usm ? kPlacement : 0);
  cl_mem_alloc_flags_intel flags = 0;
  read_properties(properties, CL_INVALID_PROPERTY, [&](cl_mem_properties_intel name, cl_mem_properties_intel value) {
    flags = value;
    return name == CL_MEM_ALLOC_FLAGS_INTEL && (value & ~known) == 0 && (value & kPlacement) != kPlacement;
  });
  return flags;
}

void* allocate(cl_context handle, cl_device_id device_handle, SvmKind kind, const cl_mem_properties_intel* properties,
               size_t size, cl_uint alignment) {
  const Ref<Context> context = resolve<Context>(handle);
  Device* device = kind == SvmKind::device_usm || device_handle != nullptr ? &resolve_device(device_handle) : nullptr;
  require(device == nullptr || context->has_device(*device), CL_INVALID_DEVICE, "the device is not of the context");
  require_usm(*context, device, kind);
  // The extension stops at the size of a long16. Intel's driver does not, and SYCL's aligned_alloc counts on that.
  require(alignment == 0 || (std::has_single_bit(alignment) && alignment <= kMaxAlignment), CL_INVALID_VALUE,
          "the alignment {} is no power of two from 1 to {}", alignment, kMaxAlignment);
  const cl_mem_alloc_flags_intel flags = flags_in(properties, kind);
  const size_t limit =
      device != nullptr ? device->profile().max_mem_alloc_size : context->highest(&Profile::max_mem_alloc_size);
  require(size != 0 && size <= limit, CL_INVALID_BUFFER_SIZE, "size is {}, where the device allows 1 to {}", size,
          limit);
  try {
    const Ref<Storage> storage = context->allocate_usm(kind, device, flags, size, std::max(alignment, 1U));
    if (is_protected(*storage)) explain_crashes();
    return storage->data();
  } catch (const Error& error) {
    fail(kind == SvmKind::device_usm ? CL_OUT_OF_RESOURCES : CL_OUT_OF_HOST_MEMORY, "{}", error.what());
  }
}

void free_allocation(cl_context handle, void* pointer, bool is_blocking) {
  const Ref<Context> context = resolve<Context>(handle);
  if (pointer == nullptr) return;
  const Ref<Storage> storage = allocation_to_free(*context, pointer, /*is_of_usm=*/true);
  if (is_blocking) wait_for_users(*context, *storage);
  tell_observers(&Observer::svm_freeing, *storage, is_blocking);
  context->svm().remove(pointer);
}

cl_unified_shared_memory_type_intel type_of(SvmKind kind) {
  return kind == SvmKind::host_usm     ? CL_MEM_TYPE_HOST_INTEL
         : kind == SvmKind::device_usm ? CL_MEM_TYPE_DEVICE_INTEL
                                       : CL_MEM_TYPE_SHARED_INTEL;
}

Enqueue enqueue_usm(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  Enqueue enqueue(queue, wait_count, wait_list, event);
  require_extension(enqueue.device(), kUsmExtension);
  return enqueue;
}

// Hints are ignored, and the extension names no pointer or size that would be wrong for one.
void enqueue_hint(const Enqueue& enqueue, cl_command_type type) { enqueue.submit(type, nullptr); }

}  // namespace

void* clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel* properties, size_t size, cl_uint alignment,
                          cl_int* errcode_ret) {
  return create(__func__, errcode_ret,
                [&] { return allocate(context, nullptr, SvmKind::host_usm, properties, size, alignment); });
}
REFCL_EXTENSION_FUNCTION(clHostMemAllocINTEL);

void* clDeviceMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel* properties,
                            size_t size, cl_uint alignment, cl_int* errcode_ret) {
  return create(__func__, errcode_ret,
                [&] { return allocate(context, device, SvmKind::device_usm, properties, size, alignment); });
}
REFCL_EXTENSION_FUNCTION(clDeviceMemAllocINTEL);

void* clSharedMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel* properties,
                            size_t size, cl_uint alignment, cl_int* errcode_ret) {
  return create(__func__, errcode_ret,
                [&] { return allocate(context, device, SvmKind::shared_usm, properties, size, alignment); });
}
REFCL_EXTENSION_FUNCTION(clSharedMemAllocINTEL);

cl_int clMemFreeINTEL(cl_context context, void* pointer) {
  return call(__func__, [&] { free_allocation(context, pointer, /*is_blocking=*/false); });
}
REFCL_EXTENSION_FUNCTION(clMemFreeINTEL);

cl_int clMemBlockingFreeINTEL(cl_context context, void* pointer) {
  return call(__func__, [&] { free_allocation(context, pointer, /*is_blocking=*/true); });
}
REFCL_EXTENSION_FUNCTION(clMemBlockingFreeINTEL);

cl_int clGetMemAllocInfoINTEL(cl_context context, const void* pointer, cl_mem_info_intel name, size_t size, void* value,
                              size_t* size_ret) {
  return call(__func__, [&] {
    const Ref<Storage> storage = resolve<Context>(context)->svm().find(pointer);
    const SvmDetails* usm =
        storage && is_usm(*storage) && storage->contains(pointer, 1) ? svm_details_of(*storage) : nullptr;
    const Reply reply(name, size, value, size_ret);
    switch (name) {
      case CL_MEM_ALLOC_TYPE_INTEL:
        return reply.with<cl_uint>(usm != nullptr ? type_of(usm->kind) : CL_MEM_TYPE_UNKNOWN_INTEL);
      case CL_MEM_ALLOC_BASE_PTR_INTEL: return reply.with<void*>(usm != nullptr ? storage->data() : nullptr);
      case CL_MEM_ALLOC_SIZE_INTEL: return reply.with<size_t>(usm != nullptr ? storage->size() : 0);
      case CL_MEM_ALLOC_DEVICE_INTEL: return reply.with_handle<cl_device_id>(usm != nullptr ? usm->device : nullptr);
      case CL_MEM_ALLOC_FLAGS_INTEL: return reply.with<cl_bitfield>(usm != nullptr ? usm->usm_flags : 0);
      default: unknown_query(name);
    }
  });
}
REFCL_EXTENSION_FUNCTION(clGetMemAllocInfoINTEL);

cl_int clSetKernelArgMemPointerINTEL(cl_kernel handle, cl_uint index, const void* pointer) {
  return call(__func__, [&] {
    const Ref<Kernel> kernel = resolve<Kernel>(handle);
    require_extension(kernel->context(), kUsmExtension);
    set_pointer_argument(*kernel, index, {pointer, Kernel::Pointer::Into::usm}, CL_INVALID_ARG_VALUE);
  });
}
REFCL_EXTENSION_FUNCTION(clSetKernelArgMemPointerINTEL);

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void* target, const void* pattern, size_t pattern_size,
                             size_t size, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    enqueue_fill(enqueue_usm(queue, wait_count, wait_list, event), CL_COMMAND_MEMFILL_INTEL, target, pattern,
                 pattern_size, size);
  });
}
REFCL_EXTENSION_FUNCTION(clEnqueueMemFillINTEL);

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void* target, const void* source, size_t size,
                            cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    enqueue_copy(enqueue_usm(queue, wait_count, wait_list, event), CL_COMMAND_MEMCPY_INTEL, target, source, size,
                 blocking);
  });
}
REFCL_EXTENSION_FUNCTION(clEnqueueMemcpyINTEL);

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void* /*pointer*/, size_t /*size*/,
                                cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* wait_list,
                                cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue = enqueue_usm(queue, wait_count, wait_list, event);
    check_migration_flags(flags);
    enqueue_hint(enqueue, CL_COMMAND_MIGRATEMEM_INTEL);
  });
}
REFCL_EXTENSION_FUNCTION(clEnqueueMigrateMemINTEL);

cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void* /*pointer*/, size_t /*size*/,
                               cl_mem_advice_intel /*advice*/, cl_uint wait_count, const cl_event* wait_list,
                               cl_event* event) {
  return call(__func__,
              [&] { enqueue_hint(enqueue_usm(queue, wait_count, wait_list, event), CL_COMMAND_MEMADVISE_INTEL); });
}
REFCL_EXTENSION_FUNCTION(clEnqueueMemAdviseINTEL);
