// A command's status and its profiling times.
#include <sched.h>

#include <algorithm>

#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

CASE("events/status-only-moves-forward", required::kExecutionModel,
     "A command's status goes from queued through submitted and running to complete, and never back.") {
  const Session session;
  const Memory from = session.ints(1 << 16);
  const Memory to = session.ints(1 << 16);
  const Event gate = session.user_event();
  expect_equal(status_of(gate), CL_SUBMITTED, "a new user event's status");
  std::vector<Event> events(200);
  for (Event& event : events) event = copy(session.queue, from, to, {gate});
  std::vector<cl_int> seen(events.size(), CL_QUEUED);
  const auto observe = [&] {
    for (size_t i = 0; i < events.size(); ++i) {
      const cl_int status = status_of(events[i]);
      expect(status <= seen[i] && status >= CL_COMPLETE, "a status went from {} to {}", seen[i], status);
      seen[i] = status;
    }
  };
  observe();
  flush(session.queue);
  observe();
  expect(std::ranges::min(seen) >= CL_SUBMITTED, "a command started before the event that it waits for");
  settle(gate);
  step("polling the status of flushed commands");
  for (; seen.back() != CL_COMPLETE; sched_yield()) observe();
  observe();
}

struct Sample {
  const char* name;
  Event event;
};

// One command of each kind, finished.
std::vector<Sample> run_each_kind(const Session& session, cl_command_queue queue) {
  const Memory a = session.ints(1024);
  const Memory b = session.ints(1024);
  const Kernel kernel = session.kernel("kernel void k(global int* out) { out[get_global_id(0)] += 1; }");
  set_arguments(kernel, a);
  std::vector<int> host(1024);
  std::vector<Sample> samples;
  const auto next = [&](const char* name) {
    samples.push_back({name, {}});
    return samples.back().event.receive();
  };

  samples.push_back({"a marker on an empty queue", marker(queue)});
  CHECK(clEnqueueWriteBuffer(queue, a, CL_TRUE, 0, 64, host.data(), 0, nullptr, next("a blocking write")));
  samples.push_back({"a fill", fill(queue, a, 1)});
  samples.push_back({"a kernel", launch(queue, kernel, {1024})});
  samples.push_back({"a barrier", barrier(queue)});
  samples.push_back({"a copy", copy(queue, a, b)});
  samples.push_back({"a marker", marker(queue, {samples.back().event})});
  CHECK(clEnqueueMigrateMemObjects(queue, 1, b.address(), 0, 0, nullptr, next("a migration")));
  void* mapping = MAKE(clEnqueueMapBuffer, queue, b, CL_FALSE, CL_MAP_READ, 0, 64, 0, nullptr, next("a map"));
  samples.push_back({"an unmap", unmap(queue, b, mapping)});
  samples.push_back({"a read", start_read(queue, b, host.data())});
  if (session.has_svm()) {
    void* shared = clSVMAlloc(session.context, 0, 64, 0);
    CHECK(clEnqueueSVMMemFill(queue, shared, host.data(), 4, 64, 0, nullptr, next("an SVM fill")));
    CHECK(clEnqueueSVMFree(queue, 1, &shared, nullptr, nullptr, 0, nullptr, next("an SVM free")));
  }
  finish(queue);
  return samples;
}

CASE("events/every-command-has-ordered-times", kReference,
     "Every command, markers and barriers too, has non-zero times in order, and starts after its predecessor's end.") {
  const Session session;
  const Queue queue = session.new_queue(CL_QUEUE_PROFILING_ENABLE);
  Times previous{};
  for (const auto& [name, event] : run_each_kind(session, queue)) {
    const Times times = times_of(session, event);
    expect_real_and_ordered(times, name);
    expect(times[0] >= previous[0], "{} was queued before the command ahead of it", name);
    expect(times[2] >= previous[3], "{} started at {}, before the previous command's end at {}", name, times[2],
           previous[3]);
    previous = times;
  }
}

CASE("events/times-are-on-the-device-timer", required::kDevices,
     "Profiling times and clGetDeviceAndHostTimer read one clock, which never goes back.") {
  const Session session;
  session.need_version(2, 1);
  if (info<cl_ulong>(clGetPlatformInfo, platform(), CL_PLATFORM_HOST_TIMER_RESOLUTION) == 0) {
    skip("the platform has no host timer");
  }
  const auto now = [&] {
    cl_ulong device = 0;
    cl_ulong host = 0;
    CHECK(clGetDeviceAndHostTimer(session.device, &device, &host));
    return device;
  };
  const Memory buffer = session.ints(1024);
  for (const cl_command_queue_properties order : {cl_command_queue_properties{0}, kOutOfOrder}) {
    const Queue queue = session.new_queue(order | CL_QUEUE_PROFILING_ENABLE);
    const cl_ulong before = now();
    const Event event = fill(queue, buffer, 1);
    wait(event);
    const Times times = times_of(session, event);
    const cl_ulong after = now();
    expect(before <= times[0] && times[4] <= after, "a command took from {} to {}, but the timer went from {} to {}",
           times[0], times[4], before, after);
  }
}

CASE("events/times-are-final-once-complete", required::kProfiling,
     "As soon as a status query says complete, the times can be read, and they never change.") {
  const Session session;
  const Queue queue = session.new_queue(CL_QUEUE_PROFILING_ENABLE);
  const Memory buffer = session.ints(64);
  for (int i = 0; i < 200; ++i) {
    const Event event = fill(queue, buffer, i);
    flush(queue);
    expect_code(poll(event), CL_COMPLETE, "the command");
    const Times first = times_of(session, event);
    finish(queue);
    expect(times_of(session, event) == first, "a command's times changed after it was complete");
  }
}

}  // namespace
}  // namespace refcl::conformance
