#include "conformance/harness/commands.hpp"

#include <sched.h>

#include <algorithm>

namespace refcl::conformance {

size_t size_of(cl_mem memory) { return info<size_t>(clGetMemObjectInfo, memory, CL_MEM_SIZE); }

Event marker(cl_command_queue queue, const WaitList& after) {
  Event event;
  CHECK(clEnqueueMarkerWithWaitList(queue, after.size(), after.data(), event.receive()));
  return event;
}

Event barrier(cl_command_queue queue, const WaitList& after) {
  Event event;
  CHECK(clEnqueueBarrierWithWaitList(queue, after.size(), after.data(), event.receive()));
  return event;
}

Event fill(cl_command_queue queue, cl_mem buffer, int value, const WaitList& after) {
  Event event;
  const size_t size = size_of(buffer);
  CHECK(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, size, after.size(), after.data(), event.receive()));
  return event;
}

Event copy(cl_command_queue queue, cl_mem from, cl_mem to, const WaitList& after) {
  Event event;
  CHECK(clEnqueueCopyBuffer(queue, from, to, 0, 0, size_of(from), after.size(), after.data(), event.receive()));
  return event;
}

Event start_read(cl_command_queue queue, cl_mem buffer, void* into, const WaitList& after) {
  Event event;
  const size_t size = size_of(buffer);
  CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, size, into, after.size(), after.data(), event.receive()));
  return event;
}

Event launch(cl_command_queue queue, cl_kernel kernel, Range range, const WaitList& after) {
  if (range.local > 1) {
    size_t most = 0;
    CHECK(clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, nullptr));
    if (range.local > most) skip(fmt::format("the kernel's work-groups are limited to {}", most));
  }
  Event event;
  const size_t* local = range.local != 0 ? &range.local : nullptr;
  step("clEnqueueNDRangeKernel");
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &range.global, local, after.size(), after.data(),
                               event.receive()));
  return event;
}

void* map(cl_command_queue queue, cl_mem buffer, cl_map_flags flags, size_t offset, size_t bytes) {
  step("a blocking map");
  return MAKE(clEnqueueMapBuffer, queue, buffer, CL_TRUE, flags, offset, bytes, 0, nullptr, nullptr);
}

Event unmap(cl_command_queue queue, cl_mem buffer, void* mapping) {
  Event event;
  CHECK(clEnqueueUnmapMemObject(queue, buffer, mapping, 0, nullptr, event.receive()));
  return event;
}

void expect_working(const Session& session) {
  const Kernel kernel =
      session.kernel("kernel void k(global int* out) { out[get_global_id(0)] = 3 * get_global_id(0); }");
  expect_each(run(session, kernel, {4096}, 4096), [](size_t i) { return 3 * i; }, "a small kernel's result");
}

void flush(cl_command_queue queue) { CHECK(clFlush(queue)); }

void finish(cl_command_queue queue) {
  step("clFinish");
  CHECK(clFinish(queue));
}

cl_int status_of(cl_event event) { return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS); }

void settle(cl_event user_event, cl_int status) {
  step("clSetUserEventStatus");
  CHECK(clSetUserEventStatus(user_event, status));
}

void wait(cl_event event) {
  step("clWaitForEvents");
  CHECK(clWaitForEvents(1, &event));
}

cl_int wait_for_error(cl_event event) {
  step("clWaitForEvents on a command that must fail");
  expect_code(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
              "waiting for a command that must fail");
  const cl_int status = status_of(event);
  expect(status < 0, "a failed command has the status {}", status);
  return status;
}

cl_int poll(cl_event event) {
  step("polling an event's status");
  while (true) {
    if (const cl_int status = status_of(event); status <= CL_COMPLETE) return status;
    sched_yield();
  }
}

Times times_of(const Session& session, cl_event event) {
  const auto time = [&](cl_profiling_info name) { return info<cl_ulong>(clGetEventProfilingInfo, event, name); };
  return {time(CL_PROFILING_COMMAND_QUEUED), time(CL_PROFILING_COMMAND_SUBMIT), time(CL_PROFILING_COMMAND_START),
          time(CL_PROFILING_COMMAND_END),
          time(session.has_version(2, 0) ? CL_PROFILING_COMMAND_COMPLETE : CL_PROFILING_COMMAND_END)};
}

void expect_real_and_ordered(const Times& times, std::string_view command) {
  expect(times[0] != 0 && std::ranges::is_sorted(times),
         "{} has the times queued {}, submit {}, start {}, end {}, complete {}", command, times[0], times[1], times[2],
         times[3], times[4]);
}

}  // namespace refcl::conformance
