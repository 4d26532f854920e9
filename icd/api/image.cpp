// Entry points that create images.
#include "runtime/core/image/image.hpp"

#include "icd/api/handles.hpp"
#include "icd/api/memory_rules.hpp"
#include "runtime/core/image/device_support.hpp"
#include "runtime/core/image/format.hpp"

using namespace refcl;
using namespace refcl::api;

namespace {

constexpr cl_int kBadDescriptor = CL_INVALID_IMAGE_DESCRIPTOR;

struct Request {
  const cl_mem_properties* properties;
  cl_mem_flags flags;
  const cl_image_format* format;
  const cl_image_desc* descriptor;
  void* host_pointer;
  cl_int bad_pitch = kBadDescriptor;  // the calls of OpenCL 1.1 have another code
};

// Checks the format and the descriptor as far as they stand alone. The pitches are left to be set.
ImageGeometry read_geometry(const Context& context, const Request& request, cl_mem_flags flags) {
  const cl_image_format& format = *request.format;
  const cl_image_desc& descriptor = *request.descriptor;
  require(is_valid(format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the channel order {:#x} and the channel type {:#x} make no format", format.image_channel_order,
          format.image_channel_data_type);
  const ImageType* type = find_image_type(descriptor.image_type);
  require(type != nullptr, kBadDescriptor, "{:#x} is no image type", descriptor.image_type);
  require(descriptor.num_mip_levels == 0 && descriptor.num_samples == 0, kBadDescriptor,
          "num_mip_levels and num_samples must be 0");
  require(any_device(context, supports_format, *type, format, flags), CL_IMAGE_FORMAT_NOT_SUPPORTED,
          "no device supports the channel order {:#x} with the channel type {:#x} for an {}_t with these flags",
          format.image_channel_order, format.image_channel_data_type, type->in_kernels);

  const size_t slices = type->is_array ? descriptor.image_array_size : descriptor.image_depth;
  const ImageGeometry geometry = {*type, pixel_layout(format).size, descriptor.image_width,
                                  type->dimensions >= 2 ? descriptor.image_height : 1, type->has_slices() ? slices : 1};
  require(geometry.width != 0 && geometry.height != 0 && geometry.slices != 0, CL_INVALID_IMAGE_SIZE,
          "a dimension of the image is 0");
  require(any_device(context, supports_size, geometry), CL_INVALID_IMAGE_SIZE,
          "no device supports an {}_t of {} x {} x {} pixels", type->in_kernels, geometry.width, geometry.height,
          geometry.slices);
  return geometry;
}

void lay_out_alone(ImageGeometry& geometry, const Request& request) {
  const size_t row = request.descriptor->image_row_pitch;
  const size_t slice = request.descriptor->image_slice_pitch;
  require(request.host_pointer != nullptr || (row == 0 && slice == 0), request.bad_pitch,
          "the pitches must be 0 without a host_ptr");
  geometry.set_pitches(row, geometry.type.has_slices() ? slice : 0, request.bad_pitch);
  require(geometry.row_pitch % geometry.element_size == 0, request.bad_pitch,
          "the row pitch {} is no multiple of the element's {} bytes", row, geometry.element_size);
  require(geometry.slice_pitch % geometry.row_pitch == 0, request.bad_pitch,
          "the slice pitch {} is no multiple of the row pitch {}", slice, geometry.row_pitch);
}

void lay_out_2d_in_buffer(ImageGeometry& geometry, const Memory& buffer, size_t row_pitch) {
  constexpr cl_int kMisaligned = CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
  const Context& context = buffer.context();
  require(any_device(context, &Profile::has_extension, "cl_khr_image2d_from_buffer"), CL_INVALID_OPERATION,
          "no device supports 2D images from buffers");
  const auto in_bytes = [&](std::uint64_t Profile::* pixels) {
    return std::max<size_t>(context.highest(pixels), 1) * geometry.element_size;
  };
  geometry.set_pitches(row_pitch, 0, kMisaligned);
  const size_t pitch_alignment = in_bytes(&Profile::image_pitch_alignment);
  require(geometry.row_pitch % pitch_alignment == 0, kMisaligned,
          "the row pitch {} is no multiple of CL_DEVICE_IMAGE_PITCH_ALIGNMENT, which is {} bytes here",
          geometry.row_pitch, pitch_alignment);
  const size_t base_alignment = in_bytes(&Profile::image_base_address_alignment);
  require(reinterpret_cast<std::uintptr_t>(buffer.host_pointer()) % base_alignment == 0, kMisaligned,
          "the buffer's host_ptr is no multiple of CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, which is {} bytes here",
          base_alignment);
}

void lay_out_in_buffer(ImageGeometry& geometry, const Request& request, const Memory& buffer) {
  require(request.descriptor->image_slice_pitch == 0, kBadDescriptor, "the slice pitch must be 0");
  if (geometry.type.name == CL_MEM_OBJECT_IMAGE2D) {
    lay_out_2d_in_buffer(geometry, buffer, request.descriptor->image_row_pitch);
  } else {
    require(geometry.type.name == CL_MEM_OBJECT_IMAGE1D_BUFFER, kBadDescriptor, "an {}_t cannot be made from a buffer",
            geometry.type.in_kernels);
    // The specification wants a row pitch of 0 here, but programs pass the row's size, and one row needs no pitch.
    geometry.set_pitches(0, 0, kBadDescriptor);
  }
  require(geometry.size_in_bytes() <= buffer.size(), CL_INVALID_IMAGE_SIZE,
          "the image needs {} bytes, and the buffer has {}", geometry.size_in_bytes(), buffer.size());
}

void lay_out_in_image(ImageGeometry& geometry, const Request& request, const Image& parent) {
  require(geometry.type.name == CL_MEM_OBJECT_IMAGE2D && parent.type() == CL_MEM_OBJECT_IMAGE2D, kBadDescriptor,
          "an image and the image that it is made from must both be 2D");
  require(can_view(*request.format, parent.format()), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the format is not compatible with that of mem_object");
  const size_t row_pitch = request.descriptor->image_row_pitch;
  require(geometry.size() == parent.geometry().size() && (row_pitch == 0 || row_pitch == parent.geometry().row_pitch),
          kBadDescriptor, "the size or the row pitch is not that of mem_object");
  geometry = parent.geometry();
}

Ref<Image> make_view(const Context& context, const Request& request, MemoryProperties properties) {
  const Ref<Memory> parent = resolve<Memory>(request.descriptor->mem_object, kBadDescriptor);
  require(&parent->context() == &context, kBadDescriptor, "mem_object belongs to another context");
  const cl_mem_flags flags = check_view_flags(request.flags, *parent);
  require(request.host_pointer == nullptr, CL_INVALID_HOST_PTR, "there is both a host_ptr and a mem_object");
  ImageGeometry geometry = read_geometry(context, request, flags);
  if (const auto* image = dynamic_cast<const Image*>(parent.get())) {
    lay_out_in_image(geometry, request, *image);
  } else {
    lay_out_in_buffer(geometry, request, *parent);
  }
  return make_ref<Image>(parent, flags, *request.format, geometry, std::move(properties));
}

Ref<Image> make_owner(const Ref<Context>& context, const Request& request, MemoryProperties properties) {
  const cl_mem_flags flags = check_memory_flags(request.flags, request.host_pointer);
  ImageGeometry geometry = read_geometry(*context, request, flags);
  require(geometry.type.name != CL_MEM_OBJECT_IMAGE1D_BUFFER, kBadDescriptor, "a 1D image buffer needs a mem_object");
  lay_out_alone(geometry, request);
  const size_t limit = context->highest(&Profile::max_mem_alloc_size);
  require(geometry.size_in_bytes() <= limit, CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "the image needs {} bytes, and CL_DEVICE_MAX_MEM_ALLOC_SIZE is {}", geometry.size_in_bytes(), limit);
  if (request.host_pointer != nullptr) {
    require_within_svm(*context, request.host_pointer, geometry.whole(request.host_pointer).span(),
                       CL_INVALID_IMAGE_SIZE);
  }
  return make_ref<Image>(context, flags, *request.format, geometry, request.host_pointer, std::move(properties));
}

cl_mem make_image(const Ref<Context>& context, const Request& request) {
  require_image_support(*context);
  MemoryProperties properties = read_memory_properties(request.properties);
  require_pointer(request.format, "image_format", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  require_pointer(request.descriptor, "image_desc", kBadDescriptor);
  if (request.descriptor->mem_object != nullptr) return publish(make_view(*context, request, std::move(properties)));
  return publish(make_owner(context, request, std::move(properties)));
}

}  // namespace

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* descriptor, void* host_pointer, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    return make_image(resolve<Context>(context), {nullptr, flags, format, descriptor, host_pointer});
  });
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                   const cl_image_format* format, const cl_image_desc* descriptor, void* host_pointer,
                                   cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    return make_image(resolve<Context>(context), {properties, flags, format, descriptor, host_pointer});
  });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t row_pitch, void* host_pointer, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    const cl_image_desc descriptor = {CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch, 0, 0, 0, {}};
    return make_image(resolve<Context>(context),
                      {nullptr, flags, format, &descriptor, host_pointer, CL_INVALID_IMAGE_SIZE});
  });
}

cl_mem clCreateImage3D(cl_context handle, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void* host_pointer,
                       cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    const Ref<Context> context = resolve<Context>(handle);
    require(depth > 1, CL_INVALID_IMAGE_SIZE, "image_depth is {}, and this call needs at least 2", depth);
    const cl_image_desc descriptor = {CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch, 0, 0, {}};
    return make_image(context, {nullptr, flags, format, &descriptor, host_pointer, CL_INVALID_IMAGE_SIZE});
  });
}
