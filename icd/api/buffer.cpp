// Entry points that create buffers.
#include "icd/api/handles.hpp"
#include "icd/api/memory_rules.hpp"
#include "icd/api/properties.hpp"
#include "runtime/core/memory/addressed_buffers.hpp"
#include "support/extensions.hpp"

using namespace refcl;
using namespace refcl::api;

namespace {

cl_mem make_buffer(cl_context handle, const cl_mem_properties* list, cl_mem_flags flags, size_t size,
                   void* host_pointer) {
  const Ref<Context> context = resolve<Context>(handle);
  bool has_address = false;
  MemoryProperties properties =
      read_properties(list, CL_INVALID_PROPERTY, [&](cl_mem_properties name, cl_mem_properties value) {
        has_address = value == CL_TRUE;
        return name == kMemDevicePrivateAddress && value <= CL_TRUE && context->any_device_has(kBufferAddressExtension);
      });
  flags = check_memory_flags(flags, host_pointer);
  const size_t limit = context->highest(&Profile::max_mem_alloc_size);
  require(size != 0 && size <= limit, CL_INVALID_BUFFER_SIZE, "size is {}, where the device allows 1 to {}", size,
          limit);
  if (host_pointer != nullptr) require_within_svm(*context, host_pointer, size, CL_INVALID_BUFFER_SIZE);
  const auto buffer = make_ref<Buffer>(context, flags, size, host_pointer, std::move(properties));
  if (has_address) publish_address(*buffer);
  return publish(buffer);
}

}  // namespace

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_pointer, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] { return make_buffer(context, nullptr, flags, size, host_pointer); });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                    size_t size, void* host_pointer, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] { return make_buffer(context, properties, flags, size, host_pointer); });
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                         cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    const Ref<Buffer> parent = resolve<Buffer>(handle);
    require(parent->parent() == nullptr, CL_INVALID_MEM_OBJECT, "the buffer is itself a sub-buffer");
    flags = check_view_flags(flags, *parent);
    require(type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE, "{:#x} is no buffer_create_type", type);
    require_pointer(info, "buffer_create_info");
    const cl_buffer_region region = *static_cast<const cl_buffer_region*>(info);
    require(region.size != 0, CL_INVALID_BUFFER_SIZE, "the region's size is 0");
    require_inside(*parent, region.origin, region.size);
    const auto suits = [&](const Device* device) { return region.origin % device->profile().base_alignment() == 0; };
    const Devices& devices = parent->context().devices();
    require(std::ranges::any_of(devices, suits), CL_MISALIGNED_SUB_BUFFER_OFFSET,
            "the origin {} is no multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN, which is {} bytes", region.origin,
            devices.front()->profile().base_alignment());
    return publish(make_ref<Buffer>(parent, flags, region.origin, region.size));
  });
}
