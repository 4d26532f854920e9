// The specification's errors for buffers, images, samplers and shared virtual memory. Each row breaks one rule.
#include <cstdint>

#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

constexpr cl_uint kNoSuchName = 0x7fff;
constexpr cl_bitfield kNoSuchBit = 1 << 15;

// Buffers of 256 bytes, and host memory to go with them.
struct Fixture : Session {
  Session elsewhere;
  Memory plain = buffer(256);
  Memory other = buffer(256);
  Memory foreign = elsewhere.buffer(256);
  Memory host_reads = buffer(256, CL_MEM_HOST_READ_ONLY);
  Memory host_writes = buffer(256, CL_MEM_HOST_WRITE_ONLY);
  Memory no_access = buffer(256, CL_MEM_HOST_NO_ACCESS);
  alignas(128) char host[1024] = {};
};

CASE("errors/buffers", required::kCreatingBuffers, "Making a buffer returns the listed errors.") {
  const Session session;
  cl_context context = session.context;
  const size_t largest = session.device_info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  char host[16] = {};
  REFUSES_TO_MAKE(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, 0, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, largest + 1, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, SIZE_MAX, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateBuffer, context, kNoSuchBit, 16, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 16, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_READ_WRITE, 16, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 16,
                  nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 16, host);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 16, host);
  REFUSES_TO_MAKE(CL_INVALID_HOST_PTR, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 16, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_HOST_PTR, clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 16, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_HOST_PTR, clCreateBuffer, context, 0, 16, host);
  if (!session.has_version(3, 0)) return;
  const cl_mem_properties unknown[] = {kNoSuchName, 1, 0};
  REFUSES_TO_MAKE(CL_INVALID_PROPERTY, clCreateBufferWithProperties, context, unknown, 0, 16, nullptr);
}

CASE("errors/sub-buffers", required::kCreatingBuffers, "Making a sub-buffer returns the listed errors.") {
  const Fixture f;
  const Memory part = sub_buffer(f.plain, 0, 128);
  const Memory read_only = f.buffer(256, CL_MEM_READ_ONLY);
  constexpr cl_buffer_create_type kRegion = CL_BUFFER_CREATE_TYPE_REGION;
  const cl_buffer_region fine{0, 16};
  const cl_buffer_region empty{0, 0};
  const cl_buffer_region too_long{0, 257};
  const cl_buffer_region wrapping{0 - f.base_alignment(), f.base_alignment() + 16};
  const cl_buffer_region misaligned{1, 16};
  REFUSES_TO_MAKE(CL_INVALID_MEM_OBJECT, clCreateSubBuffer, part, 0, kRegion, &fine);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateSubBuffer, f.plain, 0, kNoSuchName, &fine);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateSubBuffer, f.plain, 0, kRegion, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_BUFFER_SIZE, clCreateSubBuffer, f.plain, 0, kRegion, &empty);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateSubBuffer, f.plain, 0, kRegion, &too_long);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateSubBuffer, f.plain, 0, kRegion, &wrapping);
  REFUSES_TO_MAKE(CL_MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer, f.plain, 0, kRegion, &misaligned);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateSubBuffer, f.plain, CL_MEM_ALLOC_HOST_PTR, kRegion, &fine);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateSubBuffer, read_only, CL_MEM_READ_WRITE, kRegion, &fine);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateSubBuffer, f.host_reads, CL_MEM_HOST_WRITE_ONLY, kRegion, &fine);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateSubBuffer, f.no_access, CL_MEM_HOST_READ_ONLY, kRegion, &fine);
}

CASE("errors/transfers", required::kTransfers, "Reading, writing and copying buffers returns the listed errors.",
     .may_hang_gpu = true) {
  Fixture f;
  const Memory part = sub_buffer(f.plain, 0, 128);
  const Event foreign_event = f.elsewhere.finished_event();
  const auto read_bytes = [&](cl_mem buffer, size_t offset, size_t size, void* into) {
    return clEnqueueReadBuffer(f.queue, buffer, CL_TRUE, offset, size, into, 0, nullptr, nullptr);
  };
  const auto write_bytes = [&](cl_mem buffer, size_t offset, size_t size, const void* from) {
    return clEnqueueWriteBuffer(f.queue, buffer, CL_TRUE, offset, size, from, 0, nullptr, nullptr);
  };
  const auto copy_bytes = [&](cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size) {
    return clEnqueueCopyBuffer(f.queue, from, to, from_offset, to_offset, size, 0, nullptr, nullptr);
  };
  REFUSES(CL_INVALID_VALUE, read_bytes(f.plain, 1, 256, f.host));
  REFUSES(CL_INVALID_VALUE, read_bytes(f.plain, 0, 16, nullptr));
  REFUSES(CL_INVALID_VALUE, read_bytes(part, 0, 129, f.host));
  REFUSES(CL_INVALID_CONTEXT, read_bytes(f.foreign, 0, 16, f.host));
  REFUSES(CL_INVALID_OPERATION, read_bytes(f.host_writes, 0, 16, f.host));
  REFUSES(CL_INVALID_OPERATION, read_bytes(f.no_access, 0, 16, f.host));
  REFUSES(CL_INVALID_VALUE, write_bytes(f.plain, 256, 1, f.host));
  REFUSES(CL_INVALID_VALUE, write_bytes(f.plain, 0, 16, nullptr));
  REFUSES(CL_INVALID_CONTEXT, write_bytes(f.foreign, 0, 16, f.host));
  REFUSES(CL_INVALID_OPERATION, write_bytes(f.host_reads, 0, 16, f.host));
  REFUSES(CL_INVALID_OPERATION, write_bytes(sub_buffer(f.no_access, 0, 16), 0, 16, f.host));
  REFUSES(CL_INVALID_VALUE, copy_bytes(f.plain, f.other, 1, 0, 256));
  REFUSES(CL_INVALID_VALUE, copy_bytes(f.plain, f.other, 0, 1, 256));
  REFUSES(CL_INVALID_CONTEXT, copy_bytes(f.plain, f.foreign, 0, 0, 16));
  REFUSES(CL_MEM_COPY_OVERLAP, copy_bytes(f.plain, f.plain, 0, 15, 16));
  REFUSES(CL_MEM_COPY_OVERLAP, copy_bytes(part, sub_buffer(f.plain, 0, 64), 8, 0, 16));
  REFUSES(CL_INVALID_CONTEXT,
          clEnqueueReadBuffer(f.queue, f.plain, CL_TRUE, 0, 16, f.host, 1, foreign_event.address(), nullptr));
  REFUSES(CL_INVALID_EVENT_WAIT_LIST, clEnqueueCopyBuffer(f.queue, f.plain, f.other, 0, 0, 16, 1, nullptr, nullptr));
  // Offset plus size wraps around.
  REFUSES(CL_INVALID_VALUE, read_bytes(f.plain, SIZE_MAX - 7, 16, f.host));
  REFUSES(CL_INVALID_VALUE, copy_bytes(f.plain, f.other, SIZE_MAX - 7, 0, 16));
}

using Triple = std::array<size_t, 3>;

CASE("errors/rectangles", required::kTransfers, "The rectangular transfers return the listed errors.",
     .may_hang_gpu = true) {
  Fixture f;
  const Triple zero{};
  const auto read_box = [&](cl_mem buffer, Triple origin, Triple region, size_t row_pitch, size_t slice_pitch) {
    return clEnqueueReadBufferRect(f.queue, buffer, CL_TRUE, origin.data(), zero.data(), region.data(), row_pitch,
                                   slice_pitch, 0, 0, f.host, 0, nullptr, nullptr);
  };
  const auto write_box = [&](cl_mem buffer, Triple region, size_t host_row_pitch) {
    return clEnqueueWriteBufferRect(f.queue, buffer, CL_TRUE, zero.data(), zero.data(), region.data(), 0, 0,
                                    host_row_pitch, 0, f.host, 0, nullptr, nullptr);
  };
  const auto copy_box = [&](cl_mem to, Triple to_origin, Triple region) {
    return clEnqueueCopyBufferRect(f.queue, f.plain, to, zero.data(), to_origin.data(), region.data(), 16, 0, 16, 0, 0,
                                   nullptr, nullptr);
  };
  REFUSES(CL_INVALID_VALUE, read_box(f.plain, zero, {8, 0, 1}, 0, 0));
  REFUSES(CL_INVALID_VALUE, read_box(f.plain, zero, {16, 17, 1}, 0, 0));
  REFUSES(CL_INVALID_VALUE, read_box(f.plain, {1, 0, 0}, {16, 16, 1}, 0, 0));
  REFUSES(CL_INVALID_VALUE, read_box(f.plain, zero, {8, 2, 1}, 7, 0));
  REFUSES(CL_INVALID_VALUE, read_box(f.plain, zero, {8, 4, 2}, 8, 20));
  REFUSES(CL_INVALID_OPERATION, read_box(f.host_writes, zero, {8, 1, 1}, 0, 0));
  REFUSES(CL_INVALID_VALUE, write_box(f.plain, {8, 2, 1}, 7));
  REFUSES(CL_INVALID_OPERATION, write_box(f.host_reads, {8, 1, 1}, 0));
  REFUSES(CL_INVALID_CONTEXT, write_box(f.foreign, {8, 1, 1}, 0));
  REFUSES(CL_INVALID_VALUE, copy_box(f.other, {0, 15, 0}, {8, 2, 1}));
  REFUSES(CL_MEM_COPY_OVERLAP, copy_box(f.plain, {4, 1, 0}, {8, 2, 1}));
  // Side by side in the same rows is no overlap.
  CHECK(copy_box(f.plain, {8, 0, 0}, {8, 4, 1}));
  // Origin times pitch wraps around.
  REFUSES(CL_INVALID_VALUE, read_box(f.plain, {0, size_t{1} << 60, 0}, {8, 1, 1}, 16, 0));
}

CASE("errors/fills", required::kFilling, "Filling a buffer returns the listed errors.") {
  Fixture f;
  const auto fill_bytes = [&](cl_mem buffer, const void* pattern, size_t pattern_size, size_t offset, size_t size) {
    return clEnqueueFillBuffer(f.queue, buffer, pattern, pattern_size, offset, size, 0, nullptr, nullptr);
  };
  REFUSES(CL_INVALID_VALUE, fill_bytes(f.plain, nullptr, 4, 0, 16));
  REFUSES(CL_INVALID_VALUE, fill_bytes(f.plain, f.host, 0, 0, 16));
  REFUSES(CL_INVALID_VALUE, fill_bytes(f.plain, f.host, 3, 0, 12));
  REFUSES(CL_INVALID_VALUE, fill_bytes(f.plain, f.host, 256, 0, 256));
  REFUSES(CL_INVALID_VALUE, fill_bytes(f.plain, f.host, 4, 2, 16));
  REFUSES(CL_INVALID_VALUE, fill_bytes(f.plain, f.host, 4, 0, 18));
  REFUSES(CL_INVALID_VALUE, fill_bytes(f.plain, f.host, 4, 4, 256));
  REFUSES(CL_INVALID_CONTEXT, fill_bytes(f.foreign, f.host, 4, 0, 16));
}

// The code of a blocking map, which is undone if it succeeds.
cl_int try_map(cl_command_queue queue, cl_mem buffer, cl_map_flags flags, size_t offset, size_t size) {
  cl_int code = CL_SUCCESS;
  void* mapping = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, size, 0, nullptr, nullptr, &code);
  if (code == CL_SUCCESS) wait(unmap(queue, buffer, mapping));
  return code;
}

CASE("errors/mappings", required::kMapping, "Mapping and unmapping returns the listed errors.") {
  Fixture f;
  REFUSES(CL_INVALID_VALUE, try_map(f.queue, f.plain, CL_MAP_READ, 0, 0));
  REFUSES(CL_INVALID_VALUE, try_map(f.queue, f.plain, CL_MAP_READ, 1, 256));
  REFUSES(CL_INVALID_VALUE, try_map(f.queue, f.plain, kNoSuchBit, 0, 16));
  REFUSES(CL_INVALID_VALUE, try_map(f.queue, f.plain, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 16));
  REFUSES(CL_INVALID_CONTEXT, try_map(f.queue, f.foreign, CL_MAP_READ, 0, 16));
  REFUSES(CL_INVALID_OPERATION, try_map(f.queue, f.host_writes, CL_MAP_READ, 0, 16));
  REFUSES(CL_INVALID_OPERATION, try_map(f.queue, f.host_reads, CL_MAP_WRITE, 0, 16));
  REFUSES(CL_INVALID_OPERATION, try_map(f.queue, f.no_access, CL_MAP_WRITE_INVALIDATE_REGION, 0, 16));
  REFUSES(CL_INVALID_VALUE, clEnqueueUnmapMemObject(f.queue, f.plain, f.host, 0, nullptr, nullptr));
  void* mapping = map(f.queue, f.plain, CL_MAP_READ, 0, 16);
  REFUSES(CL_INVALID_VALUE, clEnqueueUnmapMemObject(f.queue, f.other, mapping, 0, nullptr, nullptr));
  wait(unmap(f.queue, f.plain, mapping));
  REFUSES(CL_INVALID_VALUE, clEnqueueUnmapMemObject(f.queue, f.plain, mapping, 0, nullptr, nullptr));
}

CASE("errors/overlapping-write-mappings", required::kMappedRegions,
     "Regions mapped for writing may touch but not overlap, also through a sub-buffer; read mappings may overlap.") {
  const Fixture f;
  const Memory part = sub_buffer(f.plain, 0, 128);
  void* written = map(f.queue, f.plain, CL_MAP_WRITE, 16, 32);
  REFUSES(CL_INVALID_OPERATION, try_map(f.queue, f.plain, CL_MAP_WRITE, 47, 16));
  REFUSES(CL_INVALID_OPERATION, try_map(f.queue, f.plain, CL_MAP_WRITE_INVALIDATE_REGION, 0, 256));
  REFUSES(CL_INVALID_OPERATION, try_map(f.queue, part, CL_MAP_WRITE, 0, 17));
  CHECK(try_map(f.queue, f.plain, CL_MAP_WRITE, 48, 16));
  wait(unmap(f.queue, f.plain, written));
  CHECK(try_map(f.queue, f.plain, CL_MAP_WRITE, 0, 256));

  void* seen = map(f.queue, f.plain, CL_MAP_READ, 0, 64);
  CHECK(try_map(f.queue, f.plain, CL_MAP_READ, 32, 64));
  wait(unmap(f.queue, f.plain, seen));
}

CASE("errors/memory-objects", required::kMemoryObjects, "Queries, callbacks and migrations return the listed errors.") {
  Fixture f;
  const auto migrate = [&](cl_uint count, const cl_mem* list, cl_mem_migration_flags flags) {
    return clEnqueueMigrateMemObjects(f.queue, count, list, flags, 0, nullptr, nullptr);
  };
  cl_mem null = nullptr;
  size_t size = 0;
  REFUSES(CL_INVALID_VALUE, clGetMemObjectInfo(f.plain, kNoSuchName, 0, nullptr, &size));
  REFUSES(CL_INVALID_VALUE, clGetMemObjectInfo(f.plain, CL_MEM_SIZE, 1, f.host, nullptr));
  REFUSES(CL_INVALID_VALUE, clSetMemObjectDestructorCallback(f.plain, nullptr, nullptr));
  REFUSES(CL_INVALID_VALUE, migrate(0, f.plain.address(), 0));
  REFUSES(CL_INVALID_VALUE, migrate(1, nullptr, 0));
  REFUSES(CL_INVALID_VALUE, migrate(1, f.plain.address(), kNoSuchBit));
  REFUSES(CL_INVALID_MEM_OBJECT, migrate(1, &null, 0));
  REFUSES(CL_INVALID_CONTEXT, migrate(1, f.foreign.address(), 0));
}

CASE("errors/images", required::kImages, "Making and reading images returns the listed errors.") {
  Fixture f;
  f.need_images();
  const cl_image_format rgba{CL_RGBA, CL_UNORM_INT8};
  const cl_image_format nonsense{CL_RGBA, CL_UNORM_SHORT_565};
  const cl_image_desc square{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
  cl_image_desc untyped = square;
  untyped.image_type = kNoSuchName;
  cl_image_desc too_wide = square;
  too_wide.image_width = f.device_info<size_t>(CL_DEVICE_IMAGE2D_MAX_WIDTH) + 1;
  REFUSES_TO_MAKE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage, f.context, 0, nullptr, &square, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage, f.context, 0, &nonsense, &square, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage, f.context, 0, &rgba, nullptr, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage, f.context, 0, &rgba, &untyped, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_IMAGE_SIZE, clCreateImage, f.context, 0, &rgba, &too_wide, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_HOST_PTR, clCreateImage, f.context, CL_MEM_COPY_HOST_PTR, &rgba, &square, nullptr);

  const Memory image(MAKE(clCreateImage, f.context, 0, &rgba, &square, nullptr));
  const auto read_pixels = [&](cl_mem from, Triple origin, Triple region) {
    return clEnqueueReadImage(f.queue, from, CL_TRUE, origin.data(), region.data(), 0, 0, f.host, 0, nullptr, nullptr);
  };
  size_t size = 0;
  REFUSES(CL_INVALID_VALUE, read_pixels(image, {1, 0, 0}, {4, 1, 1}));
  REFUSES(CL_INVALID_VALUE, read_pixels(image, {0, 0, 1}, {1, 1, 1}));
  REFUSES(CL_INVALID_VALUE, read_pixels(image, {0, 0, 0}, {1, 1, 0}));
  REFUSES(CL_INVALID_MEM_OBJECT, read_pixels(f.plain, {0, 0, 0}, {1, 1, 1}));
  REFUSES(CL_INVALID_MEM_OBJECT, clEnqueueReadBuffer(f.queue, image, CL_TRUE, 0, 4, f.host, 0, nullptr, nullptr));
  REFUSES(CL_INVALID_MEM_OBJECT, clGetImageInfo(f.plain, CL_IMAGE_WIDTH, 0, nullptr, &size));
}

CASE("errors/samplers", required::kSamplers, "Making and querying samplers returns the listed errors.") {
  const Session session;
  session.need_images();
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateSampler, session.context, CL_TRUE, kNoSuchName, CL_FILTER_NEAREST);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateSampler, session.context, CL_TRUE, CL_ADDRESS_NONE, kNoSuchName);
  const Sampler sampler(MAKE(clCreateSampler, session.context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST));
  size_t size = 0;
  REFUSES(CL_INVALID_VALUE, clGetSamplerInfo(sampler, kNoSuchName, 0, nullptr, &size));
  REFUSES(CL_INVALID_VALUE, clGetSamplerInfo(sampler, CL_SAMPLER_CONTEXT, 1, &size, nullptr));
}

CASE("errors/shared-virtual-memory", required::kSvm, "The SVM calls return the listed errors.") {
  Fixture f;
  f.need_svm();
  const auto allocate = [&](cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return clSVMAlloc(f.context, flags, size, alignment) == nullptr ? CL_INVALID_VALUE : CL_SUCCESS;
  };
  REFUSES(CL_INVALID_VALUE, allocate(0, 0, 0));
  REFUSES(CL_INVALID_VALUE, allocate(0, SIZE_MAX, 0));
  REFUSES(CL_INVALID_VALUE, allocate(0, 64, 3));
  REFUSES(CL_INVALID_VALUE, allocate(CL_MEM_SVM_ATOMICS, 64, 0));
  REFUSES(CL_INVALID_VALUE, allocate(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 64, 0));

  auto* shared = static_cast<char*>(clSVMAlloc(f.context, 0, 256, 0));
  expect(shared != nullptr, "clSVMAlloc failed");
  REFUSES(CL_INVALID_VALUE, clEnqueueSVMMemcpy(f.queue, CL_TRUE, nullptr, shared, 16, 0, nullptr, nullptr));
  REFUSES(CL_MEM_COPY_OVERLAP, clEnqueueSVMMemcpy(f.queue, CL_TRUE, shared + 8, shared, 16, 0, nullptr, nullptr));
  REFUSES(CL_INVALID_VALUE, clEnqueueSVMMemFill(f.queue, shared + 1, f.host, 4, 16, 0, nullptr, nullptr));
  REFUSES(CL_INVALID_VALUE, clEnqueueSVMMemFill(f.queue, shared, f.host, 3, 12, 0, nullptr, nullptr));
  REFUSES(CL_INVALID_VALUE, clEnqueueSVMMemFill(f.queue, shared, f.host, 4, 18, 0, nullptr, nullptr));
  REFUSES(CL_INVALID_VALUE, clEnqueueSVMMap(f.queue, CL_TRUE, CL_MAP_READ, shared, 0, 0, nullptr, nullptr));
  REFUSES(CL_INVALID_VALUE, clEnqueueSVMUnmap(f.queue, nullptr, 0, nullptr, nullptr));
  REFUSES(CL_INVALID_VALUE, clEnqueueSVMFree(f.queue, 1, nullptr, nullptr, nullptr, 0, nullptr, nullptr));
  finish(f.queue);
  clSVMFree(f.context, shared);
}

}  // namespace
}  // namespace refcl::conformance
