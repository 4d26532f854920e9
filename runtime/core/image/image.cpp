#include "runtime/core/image/image.hpp"

#include "runtime/core/image/color.hpp"
#include "runtime/core/image/device_support.hpp"
#include "runtime/core/image/format.hpp"
#include "support/error.hpp"

namespace refcl {

Image::Image(const Ref<Context>& context, cl_mem_flags flags, const cl_image_format& format,
             const ImageGeometry& geometry, void* host_pointer, MemoryProperties properties)
    : Memory(context, flags, geometry.size_in_bytes(), host_pointer, std::move(properties)),
      format_(format),
      geometry_(geometry) {
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) copy(geometry_.whole(host_pointer), geometry_.whole(data()));
}

Image::Image(const Ref<Memory>& parent, cl_mem_flags flags, const cl_image_format& format,
             const ImageGeometry& geometry, MemoryProperties properties)
    : Memory(parent, flags, 0, geometry.size_in_bytes(), std::move(properties)), format_(format), geometry_(geometry) {}

refcl_image Image::describe() const {
  return {.pixels = reinterpret_cast<unsigned char*>(data()),
          .row_pitch = geometry_.row_pitch,
          .slice_pitch = geometry_.slice_pitch,
          .width = static_cast<int>(geometry_.width),
          .height = static_cast<int>(geometry_.height),
          .slices = static_cast<int>(geometry_.slices),
          .channel_order = static_cast<int>(format_.image_channel_order),
          .channel_type = static_cast<int>(format_.image_channel_data_type),
          .layout = pixel_layout(format_),
          .srgb = is_srgb(format_) ? &srgb_curve() : nullptr};
}

void Image::require_usable_on(const Device& device) const {
  const Profile& profile = device.profile();
  require(supports_images(profile), CL_INVALID_OPERATION, "the device does not support images");
  require(supports_size(profile, geometry_), CL_INVALID_IMAGE_SIZE, "the image is too large for the device");
  require(supports_format(profile, geometry_.type, format_, CL_MEM_READ_ONLY), CL_IMAGE_FORMAT_NOT_SUPPORTED,
          "the device does not support the image's format");
}

void Image::require_suits(const compiler::Argument& parameter) const {
  std::string_view declared = parameter.base_type_name;
  for (const std::string_view suffix : {"_t", "_depth"}) {
    if (declared.ends_with(suffix)) declared.remove_suffix(suffix.size());
  }
  require(declared == geometry_.type.in_kernels, CL_INVALID_MEM_OBJECT, "the parameter is an {}, and the image an {}_t",
          parameter.base_type_name, geometry_.type.in_kernels);

  using Access = compiler::Argument::Access;
  require(parameter.access != Access::read_only || (flags() & CL_MEM_WRITE_ONLY) == 0, CL_INVALID_ARG_VALUE,
          "the parameter is read_only, and the image was made with CL_MEM_WRITE_ONLY");
  require(parameter.access != Access::write_only || (flags() & CL_MEM_READ_ONLY) == 0, CL_INVALID_ARG_VALUE,
          "the parameter is write_only, and the image was made with CL_MEM_READ_ONLY");
}

}  // namespace refcl
