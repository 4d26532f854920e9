#include "bench/growth.hpp"

#include <map>
#include <numeric>
#include <utility>
#include <vector>

namespace refcl::bench {
namespace {

using Values = std::vector<cl_uint>;

template <class Function, class... Arguments>
auto create(Function function, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  const auto made = function(arguments..., &code);
  check(code);
  return made;
}

template <class Action>
double seconds_for(const Action& action) {
  const Clock::time_point start = Clock::now();
  action();
  return seconds_since(start);
}

Values ascending(size_t size) {
  Values values(size);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

void expect(bool is_right) {
  if (!is_right) fail("the result is wrong");
}

class Buffer {
 public:
  Buffer(const Counters& counters, size_t size, cl_uint value)
      : queue_(counters.queue()),
        bytes_(size * sizeof value),
        handle_(create(clCreateBuffer, counters.context(), CL_MEM_READ_WRITE, bytes_, nullptr)) {
    check(clEnqueueFillBuffer(queue_, handle_, &value, sizeof value, 0, bytes_, 0, nullptr, nullptr));
    check(clFinish(queue_));
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { check(clReleaseMemObject(handle_)); }

  cl_mem handle() const { return handle_; }

  Values read() const {
    Values values(bytes_ / sizeof(cl_uint));
    check(clEnqueueReadBuffer(queue_, handle_, CL_TRUE, 0, bytes_, values.data(), 0, nullptr, nullptr));
    return values;
  }

 private:
  cl_command_queue queue_;
  size_t bytes_;
  cl_mem handle_;
};

std::vector<cl_event> markers_after(cl_event earlier, cl_command_queue queue, size_t count) {
  std::vector<cl_event> events(count);
  for (cl_event& event : events) check(clEnqueueMarkerWithWaitList(queue, 1, &earlier, &event));
  return events;
}

bool is_complete(cl_event event) {
  cl_int status = CL_QUEUED;
  check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  return status == CL_COMPLETE;
}

void release_complete(const std::vector<cl_event>& events) {
  expect(std::ranges::all_of(events, is_complete));
  for (cl_event event : events) check(clReleaseEvent(event));
}

// Runs `enqueue` while the queue waits for a user event, which it gets, and then lets the queue finish.
template <class Enqueue>
void hold_queue(Counters& counters, const Enqueue& enqueue) {
  cl_event gate = create(clCreateUserEvent, counters.context());
  check(clEnqueueBarrierWithWaitList(counters.queue(), 1, &gate, nullptr));
  enqueue(gate);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  counters.finish();
  check(clReleaseEvent(gate));
}

double allocation(Counters& counters, size_t size) {
  constexpr cl_uint kValue = 0x01020304;
  Values values;
  const double seconds = seconds_for([&] { values = Buffer(counters, size, kValue).read(); });
  expect(std::ranges::count(values, kValue) == std::ssize(values));
  return seconds;
}

// Each launch adds to the first `items` values of a buffer with `size` of them.
double launches_on_buffer(Counters& counters, size_t size, size_t items, cl_uint count) {
  const Buffer buffer(counters, size, 0);
  cl_mem handle = buffer.handle();
  cl_kernel kernel = create(clCloneKernel, counters.kernel());
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&handle)));
  const double seconds = seconds_for([&] {
    for (cl_uint launch = 0; launch < count; ++launch)
      check(clEnqueueNDRangeKernel(counters.queue(), kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
    counters.finish();
  });
  check(clReleaseKernel(kernel));
  const Values values = buffer.read();
  expect(std::cmp_equal(std::ranges::count(values, count * counters.step()), items));
  return seconds;
}

double work_items(Counters& counters, size_t size) { return launches_on_buffer(counters, size, size, 1); }

double short_launches(Counters& counters, size_t size) {
  return launches_on_buffer(counters, size, std::min<size_t>(size, 256), 2000);
}

double commands(Counters& counters, size_t size) {
  const double seconds = seconds_for([&] {
    hold_queue(counters, [&](cl_event /*gate*/) {
      for (size_t i = 0; i < size; ++i) counters.launch();
    });
  });
  counters.read_and_verify();
  return seconds;
}

double mappings(Counters& counters, size_t size) {
  const Buffer buffer(counters, size, 0);
  const Values values = ascending(size);
  std::vector<void*> pointers(size);
  const double seconds = seconds_for([&] {
    for (size_t i = 0; i < size; ++i) {
      pointers[i] = create(clEnqueueMapBuffer, counters.queue(), buffer.handle(), CL_TRUE, CL_MAP_WRITE,
                           i * sizeof(cl_uint), sizeof(cl_uint), 0, nullptr, nullptr);
      *static_cast<cl_uint*>(pointers[i]) = values[i];
    }
    for (void* pointer : pointers) {
      check(clEnqueueUnmapMemObject(counters.queue(), buffer.handle(), pointer, 0, nullptr, nullptr));
    }
    counters.finish();
  });
  expect(buffer.read() == values);
  return seconds;
}

// One barrier lists many events, and as many waits come after it, on each kind of queue.
double wait_list(Counters& counters, size_t size) {
  const std::array<cl_queue_properties, 3> properties = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
  const auto make_unordered = [&] {
    return create(clCreateCommandQueueWithProperties, counters.context(), counters.device(), properties.data());
  };
  const std::array others = {make_unordered(), make_unordered()};
  cl_event done = create(clCreateUserEvent, counters.context());
  check(clSetUserEventStatus(done, CL_COMPLETE));
  const double seconds = seconds_for([&] {
    for (cl_command_queue queue : {counters.queue(), others[0]}) {
      const std::vector<cl_event> listed = markers_after(done, others[1], size);
      check(clFlush(others[1]));
      check(clEnqueueBarrierWithWaitList(queue, static_cast<cl_uint>(size), listed.data(), nullptr));
      for (size_t i = 0; i < size; ++i) {
        const std::vector<cl_event> awaited = markers_after(done, queue, 1);
        check(clFinish(queue));
        release_complete(awaited);
      }
      release_complete(listed);
    }
  });
  check(clReleaseEvent(done));
  for (cl_command_queue queue : others) check(clReleaseCommandQueue(queue));
  return seconds;
}

// Many SVM allocations, and as many transfers that have nothing to do with them.
double allocations(Counters& counters, size_t size) {
  const Buffer buffer(counters, size, 0);
  const Values values = ascending(size);
  std::vector<void*> pointers(size);
  const double seconds = seconds_for([&] {
    for (void*& pointer : pointers) pointer = clSVMAlloc(counters.context(), CL_MEM_READ_WRITE, sizeof(cl_uint), 0);
    for (size_t i = 0; i < size; ++i) {
      check(clEnqueueWriteBuffer(counters.queue(), buffer.handle(), CL_TRUE, i * sizeof(cl_uint), sizeof(cl_uint),
                                 &values[i], 0, nullptr, nullptr));
    }
    for (void* pointer : pointers) clSVMFree(counters.context(), pointer);
  });
  expect(std::ranges::count(pointers, nullptr) == 0 && buffer.read() == values);
  return seconds;
}

// Many markers wait for a user event, and as many follow them that list nothing.
double markers(Counters& counters, size_t size) {
  return seconds_for([&] {
    std::vector<cl_event> held;
    hold_queue(counters, [&](cl_event gate) {
      held = markers_after(gate, counters.queue(), size);
      for (size_t i = 0; i < size; ++i) check(clEnqueueMarkerWithWaitList(counters.queue(), 0, nullptr, nullptr));
      expect(std::ranges::none_of(held, is_complete));
    });
    release_complete(held);
  });
}

}  // namespace

Growth find_growth(std::string_view name) {
  const std::map<std::string_view, Growth> all = {
      {"allocation", allocation},    {"work_items", work_items},         {"commands", commands},
      {"mappings", mappings},        {"checked_wait_list", wait_list},   {"checked_allocations", allocations},
      {"recorded_markers", markers}, {"short_launches", short_launches},
  };
  const auto found = all.find(name);
  return found != all.end() ? found->second : nullptr;
}

}  // namespace refcl::bench
