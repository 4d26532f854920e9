// Entry points that describe images and their formats.
#include "icd/api/handles.hpp"
#include "icd/api/memory_rules.hpp"
#include "icd/api/reply.hpp"
#include "runtime/core/image/device_support.hpp"
#include "runtime/core/image/format.hpp"
#include "runtime/core/image/image.hpp"

using namespace refcl;
using namespace refcl::api;

cl_int clGetSupportedImageFormats(cl_context handle, cl_mem_flags flags, cl_mem_object_type type_name, cl_uint capacity,
                                  cl_image_format* formats, cl_uint* count_ret) {
  return call(__func__, [&] {
    const Ref<Context> context = resolve<Context>(handle);
    check_flag_combination(flags & ~CL_MEM_KERNEL_READ_AND_WRITE);
    const ImageType* type = find_image_type(type_name);
    require(type != nullptr, CL_INVALID_VALUE, "{:#x} is no image type", type_name);
    require(capacity != 0 || formats == nullptr, CL_INVALID_VALUE, "image_formats is not null, but num_entries is 0");
    cl_uint count = 0;
    for (const cl_image_format& format : implemented_image_formats()) {
      if (!any_device(*context, supports_format, *type, format, flags)) continue;
      if (formats != nullptr && count < capacity) formats[count] = format;
      ++count;
    }
    if (count_ret != nullptr) *count_ret = count;
  });
}

cl_int clGetImageInfo(cl_mem handle, cl_image_info name, size_t size, void* value, size_t* size_ret) {
  return call(__func__, [&] {
    const Ref<Image> image = resolve<Image>(handle);
    const ImageGeometry& geometry = image->geometry();
    const ImageType& type = geometry.type;
    auto* buffer = dynamic_cast<Buffer*>(image->parent());
    const Reply reply(name, size, value, size_ret);
    switch (name) {
      case CL_IMAGE_FORMAT: return reply.with<cl_image_format>(image->format());
      case CL_IMAGE_ELEMENT_SIZE: return reply.with<size_t>(geometry.element_size);
      case CL_IMAGE_ROW_PITCH: return reply.with<size_t>(geometry.row_pitch);
      case CL_IMAGE_SLICE_PITCH: return reply.with<size_t>(geometry.reported_slice_pitch());
      case CL_IMAGE_WIDTH: return reply.with<size_t>(geometry.width);
      case CL_IMAGE_HEIGHT: return reply.with<size_t>(type.dimensions >= 2 ? geometry.height : 0);
      case CL_IMAGE_DEPTH: return reply.with<size_t>(type.dimensions == 3 ? geometry.slices : 0);
      case CL_IMAGE_ARRAY_SIZE: return reply.with<size_t>(type.is_array ? geometry.slices : 0);
      case CL_IMAGE_BUFFER: return reply.with_handle<cl_mem>(buffer);
      case CL_IMAGE_NUM_MIP_LEVELS: return reply.with<cl_uint>(0);
      case CL_IMAGE_NUM_SAMPLES: return reply.with<cl_uint>(0);
      default: unknown_query(name);
    }
  });
}
