// Entry points that read, write, copy, fill and map images.
#include "icd/api/enqueue.hpp"
#include "icd/api/memory_rules.hpp"
#include "runtime/core/image/color.hpp"
#include "runtime/core/image/format.hpp"
#include "runtime/core/image/image.hpp"

using namespace refcl;
using namespace refcl::api;

namespace {

PixelCoordinates coordinates(const size_t* values, std::string_view name) {
  require_pointer(values, name);
  return {values[0], values[1], values[2]};
}

// The part of an image that a command names, and the same pixels in other memory.
struct ImagePart {
  ImagePart(const Enqueue& enqueue, cl_mem handle, const size_t* origin, const size_t* region)
      : image(enqueue.memory<Image>(handle)),
        size(coordinates(region, "region")),
        pixels{image->geometry().part(image->data(), coordinates(origin, "an origin"), size), image} {}

  Operand in_host(const void* pointer, size_t row_pitch, size_t slice_pitch) const {
    require_pointer(pointer, "ptr");
    ImageGeometry layout = image->geometry().cropped(size);
    require(layout.type.has_slices() || slice_pitch == 0, CL_INVALID_VALUE, "the slice pitch must be 0 for an {}_t",
            layout.type.in_kernels);
    layout.set_pitches(row_pitch, slice_pitch, CL_INVALID_VALUE);
    const Region region = layout.whole(pointer);
    checked_sum(reinterpret_cast<size_t>(pointer), region.span(), CL_INVALID_VALUE);
    return {region, nullptr, image->context().svm().find(pointer)};
  }

  Operand in_buffer(const Ref<Buffer>& buffer, size_t offset) const {
    require(image->type() != CL_MEM_OBJECT_IMAGE1D_BUFFER || image->parent() != buffer.get(), CL_INVALID_MEM_OBJECT,
            "the image was made from this very buffer");
    const ImageGeometry layout = image->geometry().cropped(size);
    require_inside(*buffer, offset, layout.size_in_bytes());
    return {layout.whole(buffer->data() + offset), buffer};
  }

  const Ref<Image> image;
  const PixelCoordinates size;
  const Operand pixels;
};

}  // namespace

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* origin,
                          const size_t* region, size_t row_pitch, size_t slice_pitch, void* pointer, cl_uint wait_count,
                          const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const ImagePart part(enqueue, handle, origin, region);
    require_host_may_read(*part.image);
    enqueue.copy(CL_COMMAND_READ_IMAGE, part.pixels, part.in_host(pointer, row_pitch, slice_pitch), blocking);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* origin,
                           const size_t* region, size_t row_pitch, size_t slice_pitch, const void* pointer,
                           cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const ImagePart part(enqueue, handle, origin, region);
    require_host_may_write(*part.image);
    enqueue.copy(CL_COMMAND_WRITE_IMAGE, part.in_host(pointer, row_pitch, slice_pitch), part.pixels, blocking);
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* source_origin,
                          const size_t* target_origin, const size_t* region, cl_uint wait_count,
                          const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const ImagePart from(enqueue, source, source_origin, region);
    const ImagePart to(enqueue, target, target_origin, region);
    require(same_format(from.image->format(), to.image->format()), CL_IMAGE_FORMAT_MISMATCH,
            "the images have different formats");
    if (from.image == to.image) require_disjoint(from.pixels.region, to.pixels.region);
    enqueue.copy(CL_COMMAND_COPY_IMAGE, from.pixels, to.pixels);
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint wait_count, const cl_event* wait_list,
                                  cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const ImagePart part(enqueue, image, origin, region);
    enqueue.copy(CL_COMMAND_COPY_IMAGE_TO_BUFFER, part.pixels, part.in_buffer(enqueue.memory<Buffer>(buffer), offset));
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint wait_count,
                                  const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const ImagePart part(enqueue, image, origin, region);
    enqueue.copy(CL_COMMAND_COPY_BUFFER_TO_IMAGE, part.in_buffer(enqueue.memory<Buffer>(buffer), offset), part.pixels);
  });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem handle, const void* color, const size_t* origin,
                          const size_t* region, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const ImagePart part(enqueue, handle, origin, region);
    require_pointer(color, "fill_color");
    const Pixel pixel = encode_color(part.image->format(), color);
    enqueue.submit(CL_COMMAND_FILL_IMAGE,
                   std::make_unique<FillCommand>(part.pixels, pixel.data(), part.image->geometry().element_size));
  });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch,
                        cl_uint wait_count, const cl_event* wait_list, cl_event* event, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const ImagePart part(enqueue, handle, origin, region);
    const ImageGeometry& geometry = part.image->geometry();
    require_pointer(row_pitch, "image_row_pitch");
    if (geometry.type.has_slices()) require_pointer(slice_pitch, "image_slice_pitch");
    void* pointer = enqueue.map(CL_COMMAND_MAP_IMAGE, part.pixels, flags, blocking);
    *row_pitch = geometry.row_pitch;
    if (slice_pitch != nullptr) *slice_pitch = geometry.reported_slice_pitch();
    return pointer;
  });
}
