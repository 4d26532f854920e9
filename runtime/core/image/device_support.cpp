#include "runtime/core/image/device_support.hpp"

#include "runtime/core/image/format.hpp"
#include "support/error.hpp"

namespace refcl {

bool supports_images(const Profile& profile) { return profile.has_feature("__opencl_c_images"); }

bool supports_format(const Profile& profile, const ImageType& type, const cl_image_format& format, cl_mem_flags flags) {
  if (!supports_images(profile) || !is_implemented(format)) return false;
  const auto is_this = [&](const cl_image_format& listed) { return same_format(listed, format); };
  if (profile.image_formats && std::ranges::none_of(*profile.image_formats, is_this)) return false;
  if (format.image_channel_order == CL_DEPTH) {
    if (type.dimensions != 2 || !profile.has_extension("cl_khr_depth_images")) return false;
  }
  if ((flags & CL_MEM_KERNEL_READ_AND_WRITE) != 0 && profile.max_read_write_image_args == 0) return false;
  if ((flags & CL_MEM_READ_ONLY) != 0) return true;
  return (type.dimensions != 3 || profile.has_extension("cl_khr_3d_image_writes")) &&
         (!is_srgb(format) || profile.has_extension("cl_khr_srgb_image_writes"));
}

bool supports_size(const Profile& profile, const ImageGeometry& geometry) {
  const auto within = [&](std::size_t width, std::size_t height, std::size_t slices) {
    return geometry.width <= width && geometry.height <= height && geometry.slices <= slices &&
           std::ranges::max(geometry.size()) <= REFCL_MAX_IMAGE_EXTENT;
  };
  switch (geometry.type.name) {
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: return within(profile.image_max_buffer_size, 1, 1);
    case CL_MEM_OBJECT_IMAGE3D:
      return within(profile.image3d_max_width, profile.image3d_max_height, profile.image3d_max_depth);
    default: return within(profile.image2d_max_width, profile.image2d_max_height, profile.image_max_array_size);
  }
}

void require_image_support(const Context& context) {
  require(any_device(context, supports_images), CL_INVALID_OPERATION, "no device of the context supports images");
}

}  // namespace refcl
