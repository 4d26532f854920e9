// Commands and events in one line each. Only `read`, `wait`, `finish` and `run` block or flush.
#pragma once

#include <array>
#include <vector>

#include "conformance/harness/session.hpp"

namespace refcl::conformance {

// An error status that no driver makes up by itself.
constexpr cl_int kCancelled = -4321;

constexpr cl_command_queue_properties kOutOfOrder = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

struct WaitList {
  WaitList() = default;
  WaitList(std::initializer_list<cl_event> list) : events(list) {}
  cl_uint size() const { return static_cast<cl_uint>(events.size()); }
  const cl_event* data() const { return events.empty() ? nullptr : events.data(); }

  std::vector<cl_event> events;
};

// One dimension. A local size of zero leaves the choice to the driver.
struct Range {
  size_t global;
  size_t local = 0;
};

size_t size_of(cl_mem memory);

Event marker(cl_command_queue queue, const WaitList& after = {});
Event barrier(cl_command_queue queue, const WaitList& after = {});
Event fill(cl_command_queue queue, cl_mem buffer, int value, const WaitList& after = {});
Event copy(cl_command_queue queue, cl_mem from, cl_mem to, const WaitList& after = {});
Event start_read(cl_command_queue queue, cl_mem buffer, void* into, const WaitList& after = {});
// Skips the case if the kernel cannot have work-groups of that size.
Event launch(cl_command_queue queue, cl_kernel kernel, Range range, const WaitList& after = {});

// A blocking map.
void* map(cl_command_queue queue, cl_mem buffer, cl_map_flags flags, size_t offset, size_t bytes);
Event unmap(cl_command_queue queue, cl_mem buffer, void* mapping);

template <class T = int>
std::vector<T> read(cl_command_queue queue, cl_mem buffer) {
  std::vector<T> data(size_of(buffer) / sizeof(T));
  step("a blocking read");
  CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, data.size() * sizeof(T), data.data(), 0, nullptr, nullptr));
  return data;
}

// An argument that points to local memory.
struct LocalBytes {
  size_t size;
};

inline void set_argument(cl_kernel kernel, cl_uint index, LocalBytes local) {
  CHECK(clSetKernelArg(kernel, index, local.size, nullptr));
}

// Memory, or a value.
template <class T>
void set_argument(cl_kernel kernel, cl_uint index, const T& value) {
  static_assert(sizeof(Memory) == sizeof(cl_mem));
  CHECK(clSetKernelArg(kernel, index, sizeof value, &value));
}

template <class... Arguments>
void set_arguments(cl_kernel kernel, const Arguments&... arguments) {
  cl_uint index = 0;
  (set_argument(kernel, index++, arguments), ...);
}

// Runs a kernel whose first argument is `count` zeroed elements, and returns them.
template <class T = int, class... Arguments>
std::vector<T> run(const Session& session, cl_kernel kernel, Range range, size_t count, const Arguments&... arguments) {
  const Memory out = session.buffer_of(std::vector<T>(count));
  set_arguments(kernel, out, arguments...);
  launch(session.queue, kernel, range);
  return read<T>(session.queue, out);
}

// Builds and runs a small kernel, and checks its result.
void expect_working(const Session& session);

void flush(cl_command_queue queue);
void finish(cl_command_queue queue);

cl_int status_of(cl_event event);
void settle(cl_event user_event, cl_int status = CL_COMPLETE);
// The event must complete.
void wait(cl_event event);
// The event must end with an error, which is returned.
cl_int wait_for_error(cl_event event);
// Asks for the status until it is complete or an error, and returns it.
cl_int poll(cl_event event);

// Queued, submit, start, end, complete. Before OpenCL 2.0 the last repeats the fourth.
using Times = std::array<cl_ulong, 5>;
Times times_of(const Session& session, cl_event event);
void expect_real_and_ordered(const Times& times, std::string_view command);

}  // namespace refcl::conformance
