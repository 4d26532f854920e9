// Entry points that move bytes. Each describes its two sides, and passes its own arguments on as they are.
#include "oracle/record/recorder.hpp"
#include "oracle/trace/geometry.hpp"

namespace refcl::record {
namespace {

using trace::Sizes;
using Sides = std::vector<Use>;

Sizes sizes_at(const size_t* sizes) { return sizes != nullptr ? Sizes{sizes[0], sizes[1], sizes[2]} : Sizes{}; }

trace::Box rectangle(const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch) {
  trace::Box box = trace::make_box(0, sizes_at(region), row_pitch, slice_pitch);
  const Sizes at = sizes_at(origin);
  box.start = at[0] + at[1] * box.row_pitch + at[2] * box.slice_pitch;
  return box;
}

trace::Box line(size_t offset, size_t size) { return trace::make_box(offset, {size, 1, 1}); }

Use at(Use use, trace::Box box) {
  box.start += use.operand.offset;
  use.operand.box = box;
  return use;
}

Use in_buffer(cl_mem buffer, const trace::Box& box) { return at(Use::of(resolve(buffer)), box); }

Use in_image(cl_mem image, const size_t* origin, const size_t* region) {
  const Ref<Memory> memory = resolve(image);
  return at(Use::of(memory), trace::box_of(memory->view.image, sizes_at(origin), sizes_at(region)));
}

Use on_host(const void* pointer, const trace::Box& box) {
  Region region = trace::region_of(box, pointer);
  if (pointer == nullptr) region.start = nullptr;
  return Use::of_host(region);
}

// The layers of a 1D array are rows to a trace, and slices to the API.
Use beside_image(const Use& image, const void* pointer, size_t row_pitch, size_t slice_pitch) {
  const Sizes& extent = image.operand.box.extent;
  if (image.operand.image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch != 0) row_pitch = slice_pitch;
  return on_host(pointer, trace::make_box(0, extent, row_pitch, extent[2] > 1 ? slice_pitch : 0));
}

Use at_pointer(cl_command_queue queue, const void* pointer, size_t size) {
  Ref<Store> store = resolve(queue)->context->find_svm(pointer);
  return store ? at(Use::of_svm(std::move(store), pointer), line(0, size)) : on_host(pointer, line(0, size));
}

Use pattern(const void* bytes, size_t size) {
  constexpr size_t kMost = 128;
  return Use::of_value(bytes, std::min(size, kMost));
}

// A depth image's colour is one float, and a trace's always four.
Use color(const Use& image, const void* bytes) {
  Use use = Use::of_value(bytes, image.operand.image.order == CL_DEPTH ? sizeof(cl_float) : sizeof(cl_float4));
  use.operand.value.resize(sizeof(cl_float4));
  return use;
}

std::shared_ptr<Job> make_job(cl_command_type type, Sides sides) {
  auto job = std::make_shared<Job>();
  // A transfer of no bytes is legal for SVM, and leaves no trace.
  if (sides.back().operand.box.extent[0] != 0) job->command.type = type;
  job->uses = std::move(sides);
  return job;
}

cl_int transfer(const Request& request, cl_command_type type, const std::function<Sides()>& sides,
                const Enqueue& enqueue) {
  return guard([&] { return Recorder::instance().submit(request, make_job(type, sides()), enqueue); });
}

// `locate` gives the host's side once the driver has answered.
void map(const Request& request, cl_command_type type, const Use& source, cl_map_flags flags, const Enqueue& enqueue,
         const std::function<Use()>& locate) {
  const auto job = make_job(type, {source, Use::of_host({nullptr, source.operand.box.extent})});
  job->command.map_flags = flags;
  const auto mapping = std::make_shared<Store::Mapping>();
  job->when_accepted = [&](Job& self) {
    self.uses.back().host = locate().host;
    *mapping = {self.uses.back().host.start, source.memory.get(), flags, source.operand, self.uses.back().host};
    if (source.store) source.store->mappings.push_back(mapping);
  };
  job->when_run = [mapping](bool has_succeeded) { mapping->is_open = has_succeeded; };
  check(Recorder::instance().submit(request, job, enqueue));
}

cl_int unmap(const Request& request, cl_command_type type, Use target, void* pointer, const Enqueue& enqueue) {
  const auto mapping = Recorder::instance().with_lock([&]() -> std::shared_ptr<Store::Mapping> {
    if (!target.store) return nullptr;
    const auto found = std::ranges::find_if(target.store->mappings, [&](const auto& candidate) {
      return candidate->pointer == pointer && candidate->through == target.memory.get() && !candidate->is_ending;
    });
    return found != target.store->mappings.end() ? *found : nullptr;
  });
  if (!mapping) return Recorder::instance().submit(request, nullptr, enqueue);
  target.operand = mapping->operand;
  const auto job = make_job(type, {Use::of_host(mapping->host), target});
  job->command.map_flags = mapping->flags;
  job->when_accepted = [mapping](Job&) { mapping->is_ending = true; };
  job->when_run = [mapping, store = target.store](bool) { store->mappings.remove(mapping); };
  return Recorder::instance().submit(request, job, enqueue);
}

// The last parameters of every call, and the same as the driver gets them.
#define EVENTS cl_uint waits, const cl_event *wait_list, cl_event *event
#define REQUEST(...) \
  Request { queue, waits, wait_list, event, __VA_ARGS__ }
#define CALL(name, ...)                                                                           \
  [&](const Turn& turn) {                                                                         \
    return turn.calls.name(turn.queue, __VA_ARGS__, turn.wait_count, turn.wait_list, turn.event); \
  }

void add_buffer_calls(cl_icd_dispatch& t) {
  t.clEnqueueReadBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                             void* host, EVENTS) {
    return transfer(
        REQUEST(blocks), CL_COMMAND_READ_BUFFER,
        [&] { return Sides{in_buffer(buffer, line(offset, size)), on_host(host, line(0, size))}; },
        CALL(clEnqueueReadBuffer, unwrap(buffer), turn.is_blocking, offset, size, host));
  };
  t.clEnqueueWriteBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                              const void* host, EVENTS) {
    return transfer(
        REQUEST(blocks), CL_COMMAND_WRITE_BUFFER,
        [&] { return Sides{on_host(host, line(0, size)), in_buffer(buffer, line(offset, size))}; },
        CALL(clEnqueueWriteBuffer, unwrap(buffer), turn.is_blocking, offset, size, host));
  };
  t.clEnqueueCopyBuffer = [](cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                             size_t size, EVENTS) {
    return transfer(
        REQUEST(), CL_COMMAND_COPY_BUFFER,
        [&] { return Sides{in_buffer(from, line(from_offset, size)), in_buffer(to, line(to_offset, size))}; },
        CALL(clEnqueueCopyBuffer, unwrap(from), unwrap(to), from_offset, to_offset, size));
  };
  t.clEnqueueFillBuffer = [](cl_command_queue queue, cl_mem buffer, const void* bytes, size_t pattern_size,
                             size_t offset, size_t size, EVENTS) {
    return transfer(
        REQUEST(), CL_COMMAND_FILL_BUFFER,
        [&] { return Sides{pattern(bytes, pattern_size), in_buffer(buffer, line(offset, size))}; },
        CALL(clEnqueueFillBuffer, unwrap(buffer), bytes, pattern_size, offset, size));
  };
  t.clEnqueueReadBufferRect = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* origin,
                                 const size_t* host_origin, const size_t* region, size_t row, size_t slice,
                                 size_t host_row, size_t host_slice, void* host, EVENTS) {
    return transfer(
        REQUEST(blocks), CL_COMMAND_READ_BUFFER_RECT,
        [&] {
          return Sides{in_buffer(buffer, rectangle(origin, region, row, slice)),
                       on_host(host, rectangle(host_origin, region, host_row, host_slice))};
        },
        CALL(clEnqueueReadBufferRect, unwrap(buffer), turn.is_blocking, origin, host_origin, region, row, slice,
             host_row, host_slice, host));
  };
  t.clEnqueueWriteBufferRect = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* origin,
                                  const size_t* host_origin, const size_t* region, size_t row, size_t slice,
                                  size_t host_row, size_t host_slice, const void* host, EVENTS) {
    return transfer(
        REQUEST(blocks), CL_COMMAND_WRITE_BUFFER_RECT,
        [&] {
          return Sides{on_host(host, rectangle(host_origin, region, host_row, host_slice)),
                       in_buffer(buffer, rectangle(origin, region, row, slice))};
        },
        CALL(clEnqueueWriteBufferRect, unwrap(buffer), turn.is_blocking, origin, host_origin, region, row, slice,
             host_row, host_slice, host));
  };
  t.clEnqueueCopyBufferRect = [](cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                                 const size_t* to_origin, const size_t* region, size_t from_row, size_t from_slice,
                                 size_t to_row, size_t to_slice, EVENTS) {
    return transfer(
        REQUEST(), CL_COMMAND_COPY_BUFFER_RECT,
        [&] {
          return Sides{in_buffer(from, rectangle(from_origin, region, from_row, from_slice)),
                       in_buffer(to, rectangle(to_origin, region, to_row, to_slice))};
        },
        CALL(clEnqueueCopyBufferRect, unwrap(from), unwrap(to), from_origin, to_origin, region, from_row, from_slice,
             to_row, to_slice));
  };
}

void add_image_calls(cl_icd_dispatch& t) {
  t.clEnqueueReadImage = [](cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t* origin,
                            const size_t* region, size_t row, size_t slice, void* host, EVENTS) {
    return transfer(
        REQUEST(blocks), CL_COMMAND_READ_IMAGE,
        [&] {
          const Use pixels = in_image(image, origin, region);
          return Sides{pixels, beside_image(pixels, host, row, slice)};
        },
        CALL(clEnqueueReadImage, unwrap(image), turn.is_blocking, origin, region, row, slice, host));
  };
  t.clEnqueueWriteImage = [](cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t* origin,
                             const size_t* region, size_t row, size_t slice, const void* host, EVENTS) {
    return transfer(
        REQUEST(blocks), CL_COMMAND_WRITE_IMAGE,
        [&] {
          const Use pixels = in_image(image, origin, region);
          return Sides{beside_image(pixels, host, row, slice), pixels};
        },
        CALL(clEnqueueWriteImage, unwrap(image), turn.is_blocking, origin, region, row, slice, host));
  };
  t.clEnqueueCopyImage = [](cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                            const size_t* to_origin, const size_t* region, EVENTS) {
    return transfer(
        REQUEST(), CL_COMMAND_COPY_IMAGE,
        [&] { return Sides{in_image(from, from_origin, region), in_image(to, to_origin, region)}; },
        CALL(clEnqueueCopyImage, unwrap(from), unwrap(to), from_origin, to_origin, region));
  };
  t.clEnqueueFillImage = [](cl_command_queue queue, cl_mem image, const void* bytes, const size_t* origin,
                            const size_t* region, EVENTS) {
    return transfer(
        REQUEST(), CL_COMMAND_FILL_IMAGE,
        [&] {
          const Use pixels = in_image(image, origin, region);
          return Sides{color(pixels, bytes), pixels};
        },
        CALL(clEnqueueFillImage, unwrap(image), bytes, origin, region));
  };
  t.clEnqueueCopyImageToBuffer = [](cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                    const size_t* region, size_t offset, EVENTS) {
    return transfer(
        REQUEST(), CL_COMMAND_COPY_IMAGE_TO_BUFFER,
        [&] {
          const Use pixels = in_image(image, origin, region);
          return Sides{pixels, in_buffer(buffer, trace::make_box(offset, pixels.operand.box.extent))};
        },
        CALL(clEnqueueCopyImageToBuffer, unwrap(image), unwrap(buffer), origin, region, offset));
  };
  t.clEnqueueCopyBufferToImage = [](cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                    const size_t* origin, const size_t* region, EVENTS) {
    return transfer(
        REQUEST(), CL_COMMAND_COPY_BUFFER_TO_IMAGE,
        [&] {
          const Use pixels = in_image(image, origin, region);
          return Sides{in_buffer(buffer, trace::make_box(offset, pixels.operand.box.extent)), pixels};
        },
        CALL(clEnqueueCopyBufferToImage, unwrap(buffer), unwrap(image), offset, origin, region));
  };
}

void add_mapping_calls(cl_icd_dispatch& t) {
  t.clEnqueueMapBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
                            size_t size, EVENTS, cl_int* code_ret) {
    return guard(code_ret, [&](cl_int* code) {
      void* pointer = nullptr;
      const auto enqueue = [&](const Turn& turn) {
        pointer = turn.calls.clEnqueueMapBuffer(turn.queue, unwrap(buffer), turn.is_blocking, flags, offset, size,
                                                turn.wait_count, turn.wait_list, turn.event, code);
        return *code;
      };
      map(REQUEST(blocks), CL_COMMAND_MAP_BUFFER, in_buffer(buffer, line(offset, size)), flags, enqueue,
          [&] { return on_host(pointer, line(0, size)); });
      return pointer;
    });
  };
  t.clEnqueueMapImage = [](cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
                           const size_t* origin, const size_t* region, size_t* row, size_t* slice, EVENTS,
                           cl_int* code_ret) {
    return guard(code_ret, [&](cl_int* code) {
      void* pointer = nullptr;
      const auto enqueue = [&](const Turn& turn) {
        pointer = turn.calls.clEnqueueMapImage(turn.queue, unwrap(image), turn.is_blocking, flags, origin, region, row,
                                               slice, turn.wait_count, turn.wait_list, turn.event, code);
        return *code;
      };
      const Use pixels = in_image(image, origin, region);
      map(REQUEST(blocks), CL_COMMAND_MAP_IMAGE, pixels, flags, enqueue,
          [&] { return beside_image(pixels, pointer, row != nullptr ? *row : 0, slice != nullptr ? *slice : 0); });
      return pointer;
    });
  };
  t.clEnqueueUnmapMemObject = [](cl_command_queue queue, cl_mem memory, void* pointer, EVENTS) {
    return guard([&] {
      return unmap(REQUEST(), CL_COMMAND_UNMAP_MEM_OBJECT, Use::of(resolve(memory)), pointer,
                   CALL(clEnqueueUnmapMemObject, unwrap(memory), pointer));
    });
  };
}

void add_svm_calls(cl_icd_dispatch& t) {
  t.clEnqueueSVMMemcpy = [](cl_command_queue queue, cl_bool blocks, void* to, const void* from, size_t size, EVENTS) {
    return transfer(
        REQUEST(blocks), CL_COMMAND_SVM_MEMCPY,
        [&] { return Sides{at_pointer(queue, from, size), at_pointer(queue, to, size)}; },
        CALL(clEnqueueSVMMemcpy, turn.is_blocking, to, from, size));
  };
  t.clEnqueueSVMMemFill = [](cl_command_queue queue, void* to, const void* bytes, size_t pattern_size, size_t size,
                             EVENTS) {
    return transfer(
        REQUEST(), CL_COMMAND_SVM_MEMFILL,
        [&] { return Sides{pattern(bytes, pattern_size), at_pointer(queue, to, size)}; },
        CALL(clEnqueueSVMMemFill, to, bytes, pattern_size, size));
  };
  t.clEnqueueSVMMap = [](cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void* pointer, size_t size,
                         EVENTS) {
    return guard([&] {
      const Use source = at_pointer(queue, pointer, size);
      const Enqueue enqueue = CALL(clEnqueueSVMMap, turn.is_blocking, flags, pointer, size);
      // What is not coarse-grained is the host's at all times, and mapping it only orders.
      if (!source.store || (source.store->block.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0)
        return Recorder::instance().submit(REQUEST(blocks), nullptr, enqueue);
      map(REQUEST(blocks), CL_COMMAND_SVM_MAP, source, flags, enqueue, [&] { return on_host(pointer, line(0, size)); });
      return CL_SUCCESS;
    });
  };
  t.clEnqueueSVMUnmap = [](cl_command_queue queue, void* pointer, EVENTS) {
    return guard([&] {
      return unmap(REQUEST(), CL_COMMAND_SVM_UNMAP, at_pointer(queue, pointer, 0), pointer,
                   CALL(clEnqueueSVMUnmap, pointer));
    });
  };
}

}  // namespace

cl_int copy_usm(cl_command_queue queue, cl_bool blocks, void* to, const void* from, size_t size, EVENTS) {
  return transfer(
      REQUEST(blocks), CL_COMMAND_SVM_MEMCPY,
      [&] { return Sides{at_pointer(queue, from, size), at_pointer(queue, to, size)}; },
      [&](const Turn& turn) {
        return REFCL_DRIVER_FUNCTION(resolve(queue)->device->real, clEnqueueMemcpyINTEL)(
            turn.queue, turn.is_blocking, to, from, size, turn.wait_count, turn.wait_list, turn.event);
      });
}

cl_int fill_usm(cl_command_queue queue, void* to, const void* bytes, size_t pattern_size, size_t size, EVENTS) {
  return transfer(
      REQUEST(), CL_COMMAND_SVM_MEMFILL,
      [&] { return Sides{pattern(bytes, pattern_size), at_pointer(queue, to, size)}; },
      [&](const Turn& turn) {
        return REFCL_DRIVER_FUNCTION(resolve(queue)->device->real, clEnqueueMemFillINTEL)(
            turn.queue, to, bytes, pattern_size, size, turn.wait_count, turn.wait_list, turn.event);
      });
}

void add_transfer_calls(cl_icd_dispatch& t) {
  add_buffer_calls(t);
  add_image_calls(t);
  add_mapping_calls(t);
  add_svm_calls(t);
}

}  // namespace refcl::record
