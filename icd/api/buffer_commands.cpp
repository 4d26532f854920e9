// Entry points that read, write, copy, fill and map buffers.
#include "icd/api/enqueue.hpp"
#include "icd/api/memory_rules.hpp"

using namespace refcl;
using namespace refcl::api;

namespace {

Operand bytes_of(const Ref<Buffer>& buffer, size_t offset, size_t size) {
  require_inside(*buffer, offset, size);
  return {Region::linear(buffer->data() + offset, size), buffer};
}

Operand host_bytes(const Enqueue& enqueue, const void* pointer, size_t size) {
  require_pointer(pointer, "ptr");
  return {Region::linear(pointer, size), nullptr, enqueue.context().svm().find(pointer)};
}

// One side of a rectangular transfer, with its pitches filled in and checked.
struct Rectangle {
  Rectangle(const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch) {
    require_pointer(origin, "an origin");
    require_pointer(region, "region");
    shape.extent = {region[0], region[1], region[2]};
    require(std::ranges::count(shape.extent, 0) == 0, CL_INVALID_VALUE, "an element of region is 0");
    shape.row_pitch = row_pitch != 0 ? row_pitch : region[0];
    require(shape.row_pitch >= region[0], CL_INVALID_VALUE, "the row pitch {} is less than region[0], {}", row_pitch,
            region[0]);
    const size_t slice = checked_product(region[1], shape.row_pitch, CL_INVALID_VALUE);
    shape.slice_pitch = slice_pitch != 0 ? slice_pitch : slice;
    require(shape.slice_pitch >= slice && shape.slice_pitch % shape.row_pitch == 0, CL_INVALID_VALUE,
            "the slice pitch {} must be a multiple of the row pitch {}, and at least {}", slice_pitch, shape.row_pitch,
            slice);
    offset = position(origin[0], origin[1], origin[2]);
    checked_sum(offset, position(region[0], region[1] - 1, region[2] - 1), CL_INVALID_VALUE);
  }

  Operand in(const Ref<Buffer>& buffer) const { return shaped(bytes_of(buffer, offset, shape.span()), 0); }

  Operand in(const Enqueue& enqueue, const void* pointer) const {
    checked_sum(reinterpret_cast<size_t>(pointer), offset + shape.span(), CL_INVALID_VALUE);
    return shaped(host_bytes(enqueue, pointer, shape.span()), offset);
  }

  Region shape;
  size_t offset = 0;

 private:
  size_t position(size_t x, size_t y, size_t z) const {
    constexpr cl_int kCode = CL_INVALID_VALUE;
    return checked_sum(checked_sum(x, checked_product(y, shape.row_pitch, kCode), kCode),
                       checked_product(z, shape.slice_pitch, kCode), kCode);
  }

  Operand shaped(Operand operand, size_t skip) const {
    operand.region = {operand.region.start + skip, shape.extent, shape.row_pitch, shape.slice_pitch};
    return operand;
  }
};

// Distinct objects may share host memory, which the application answers for.
void require_disjoint_in_one_buffer(const Operand& from, const Operand& to) {
  if (&from.memory->root() == &to.memory->root()) require_disjoint(from.region, to.region);
}

}  // namespace

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, size_t offset, size_t size,
                           void* pointer, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const Ref<Buffer> buffer = enqueue.memory<Buffer>(handle);
    require_host_may_read(*buffer);
    require_transfer_size(enqueue.device().profile(), size);
    enqueue.copy(CL_COMMAND_READ_BUFFER, bytes_of(buffer, offset, size), host_bytes(enqueue, pointer, size), blocking);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, size_t offset, size_t size,
                            const void* pointer, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const Ref<Buffer> buffer = enqueue.memory<Buffer>(handle);
    require_host_may_write(*buffer);
    require_transfer_size(enqueue.device().profile(), size);
    enqueue.copy(CL_COMMAND_WRITE_BUFFER, host_bytes(enqueue, pointer, size), bytes_of(buffer, offset, size), blocking);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t source_offset,
                           size_t target_offset, size_t size, cl_uint wait_count, const cl_event* wait_list,
                           cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const Operand from = bytes_of(enqueue.memory<Buffer>(source), source_offset, size);
    const Operand to = bytes_of(enqueue.memory<Buffer>(target), target_offset, size);
    require_disjoint_in_one_buffer(from, to);
    require_transfer_size(enqueue.device().profile(), size);
    enqueue.copy(CL_COMMAND_COPY_BUFFER, from, to);
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* buffer_origin,
                               const size_t* host_origin, const size_t* region, size_t buffer_row_pitch,
                               size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void* pointer,
                               cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const Ref<Buffer> buffer = enqueue.memory<Buffer>(handle);
    require_host_may_read(*buffer);
    enqueue.copy(CL_COMMAND_READ_BUFFER_RECT,
                 Rectangle(buffer_origin, region, buffer_row_pitch, buffer_slice_pitch).in(buffer),
                 Rectangle(host_origin, region, host_row_pitch, host_slice_pitch).in(enqueue, pointer), blocking);
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* buffer_origin,
                                const size_t* host_origin, const size_t* region, size_t buffer_row_pitch,
                                size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                                const void* pointer, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const Ref<Buffer> buffer = enqueue.memory<Buffer>(handle);
    require_host_may_write(*buffer);
    enqueue.copy(CL_COMMAND_WRITE_BUFFER_RECT,
                 Rectangle(host_origin, region, host_row_pitch, host_slice_pitch).in(enqueue, pointer),
                 Rectangle(buffer_origin, region, buffer_row_pitch, buffer_slice_pitch).in(buffer), blocking);
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* source_origin,
                               const size_t* target_origin, const size_t* region, size_t source_row_pitch,
                               size_t source_slice_pitch, size_t target_row_pitch, size_t target_slice_pitch,
                               cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const Ref<Buffer> source_buffer = enqueue.memory<Buffer>(source);
    const Ref<Buffer> target_buffer = enqueue.memory<Buffer>(target);
    const Operand from = Rectangle(source_origin, region, source_row_pitch, source_slice_pitch).in(source_buffer);
    const Operand to = Rectangle(target_origin, region, target_row_pitch, target_slice_pitch).in(target_buffer);
    require(source != target ||
                (from.region.row_pitch == to.region.row_pitch && from.region.slice_pitch == to.region.slice_pitch),
            CL_INVALID_VALUE, "within one buffer, the source and the destination must have the same pitches");
    require_disjoint_in_one_buffer(from, to);
    enqueue.copy(CL_COMMAND_COPY_BUFFER_RECT, from, to);
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem handle, const void* pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const Operand target = bytes_of(enqueue.memory<Buffer>(handle), offset, size);
    check_fill_pattern(pattern, pattern_size, offset, size);
    enqueue.submit(CL_COMMAND_FILL_BUFFER, std::make_unique<FillCommand>(target, pattern, pattern_size));
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint wait_count, const cl_event* wait_list, cl_event* event,
                         cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const Operand bytes = bytes_of(enqueue.memory<Buffer>(handle), offset, size);
    require(size != 0, CL_INVALID_VALUE, "size is 0");
    return enqueue.map(CL_COMMAND_MAP_BUFFER, bytes, flags, blocking);
  });
}
