// Stale, null and wrong-kind handles.
#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

constexpr const char* kSource = "kernel void k(global int* data) { data[0] = 1; }";

// A handle for each kind, or something that stands where one should.
struct Handles {
  void* context;
  void* queue;
  void* memory;
  void* program;
  void* kernel;
  void* event;
};

struct Objects {
  Session session;
  Memory memory = session.ints(4);
  Program program = session.build(kSource);
  Kernel kernel = kernel_of(program);
  Event event = session.finished_event();

  Handles handles() const { return {session.context, session.queue, memory, program, kernel, event}; }
};

// As the first argument, which the loader reads, and in other places, beside valid objects.
void expect_all_refused(const Handles& bad, const Objects& good) {
  auto* context = static_cast<cl_context>(bad.context);
  auto* queue = static_cast<cl_command_queue>(bad.queue);
  auto* memory = static_cast<cl_mem>(bad.memory);
  auto* program = static_cast<cl_program>(bad.program);
  auto* kernel = static_cast<cl_kernel>(bad.kernel);
  auto* event = static_cast<cl_event>(bad.event);
  cl_command_queue good_queue = good.session.queue;
  const size_t one = 1;
  size_t size = 0;
  int host = 0;

  REFUSES(CL_INVALID_CONTEXT, clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, nullptr, &size));
  REFUSES(CL_INVALID_CONTEXT, clRetainContext(context));
  REFUSES(CL_INVALID_CONTEXT, clReleaseContext(context));
  REFUSES_TO_MAKE(CL_INVALID_CONTEXT, clCreateBuffer, context, 0, 4, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_CONTEXT, clCreateUserEvent, context);
  REFUSES_TO_MAKE(CL_INVALID_CONTEXT, clCreateCommandQueue, context, good.session.device, 0);

  REFUSES(CL_INVALID_COMMAND_QUEUE, clFinish(queue));
  REFUSES(CL_INVALID_COMMAND_QUEUE, clFlush(queue));
  REFUSES(CL_INVALID_COMMAND_QUEUE, clRetainCommandQueue(queue));
  REFUSES(CL_INVALID_COMMAND_QUEUE, clReleaseCommandQueue(queue));
  REFUSES(CL_INVALID_COMMAND_QUEUE, clEnqueueMarkerWithWaitList(queue, 0, nullptr, nullptr));

  REFUSES(CL_INVALID_MEM_OBJECT, clGetMemObjectInfo(memory, CL_MEM_SIZE, 0, nullptr, &size));
  REFUSES(CL_INVALID_MEM_OBJECT, clRetainMemObject(memory));
  REFUSES(CL_INVALID_MEM_OBJECT, clReleaseMemObject(memory));
  REFUSES(CL_INVALID_MEM_OBJECT, clEnqueueReadBuffer(good_queue, memory, CL_TRUE, 0, 4, &host, 0, nullptr, nullptr));
  REFUSES(CL_INVALID_MEM_OBJECT, clEnqueueCopyBuffer(good_queue, good.memory, memory, 0, 0, 4, 0, nullptr, nullptr));
  if (memory != nullptr) {  // a null buffer is a legal argument
    REFUSES(CL_INVALID_MEM_OBJECT, clSetKernelArg(good.kernel, 0, sizeof memory, static_cast<void*>(&memory)));
  }

  REFUSES(CL_INVALID_PROGRAM, clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  REFUSES(CL_INVALID_PROGRAM, clRetainProgram(program));
  REFUSES(CL_INVALID_PROGRAM, clReleaseProgram(program));
  REFUSES_TO_MAKE(CL_INVALID_PROGRAM, clCreateKernel, program, "k");

  REFUSES(CL_INVALID_KERNEL, clSetKernelArg(kernel, 0, sizeof(cl_mem), nullptr));
  REFUSES(CL_INVALID_KERNEL, clRetainKernel(kernel));
  REFUSES(CL_INVALID_KERNEL, clReleaseKernel(kernel));
  REFUSES(CL_INVALID_KERNEL,
          clEnqueueNDRangeKernel(good_queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr));

  REFUSES(CL_INVALID_EVENT, clGetEventInfo(event, CL_EVENT_CONTEXT, 0, nullptr, &size));
  REFUSES(CL_INVALID_EVENT, clSetUserEventStatus(event, CL_COMPLETE));
  REFUSES(CL_INVALID_EVENT, clRetainEvent(event));
  REFUSES(CL_INVALID_EVENT, clReleaseEvent(event));
  REFUSES(CL_INVALID_EVENT, clWaitForEvents(1, &event));
  REFUSES(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(good_queue, 1, &event, nullptr));
}

CASE("objects/null-handles-are-refused", required::kContexts,
     "A null handle gives the CL_INVALID_* of the kind that was expected.") {
  expect_all_refused({}, Objects());
}

CASE("objects/wrong-kind-handles-are-refused", kReference,
     "A handle of another kind gives the CL_INVALID_* of the kind that was expected.") {
  const Objects good;
  const Handles live = good.handles();
  expect_all_refused({live.queue, live.memory, live.program, live.kernel, live.event, live.context}, good);
  expect_all_refused({live.event, live.context, live.queue, live.memory, live.program, live.kernel}, good);
  REFUSES(CL_INVALID_DEVICE, clRetainDevice(static_cast<cl_device_id>(live.context)));
  REFUSES(CL_INVALID_SAMPLER, clRetainSampler(static_cast<cl_sampler>(live.memory)));
}

CASE("objects/stale-handles-are-refused", kReference,
     "A released handle gives its CL_INVALID_*, at once and after 100,000 later objects.") {
  const Objects good;
  const Handles stale = Objects().handles();
  expect_all_refused(stale, good);

  // Half of them stay, so that one which took the place of a stale handle would make that valid again.
  step("making 100,000 objects");
  std::vector<Event> events;
  std::vector<Memory> buffers;
  for (int i = 0; i < 25'000; ++i) {
    good.session.user_event();
    good.session.buffer(4);
    events.push_back(good.session.finished_event());
    buffers.push_back(good.session.buffer(4));
  }
  expect_all_refused(stale, good);
}

CASE("objects/handles-go-stale-while-still-in-use", kReference,
     "A handle is stale when the application's count is zero, whatever the driver still holds.") {
  const Objects good;
  Objects held;
  const Event gate = held.session.user_event();
  set_arguments(held.kernel, held.memory);
  held.event = launch(held.session.queue, held.kernel, {1}, {gate});
  const Event last = marker(held.session.queue);
  const Handles stale = held.handles();
  step("releasing what a blocked command uses");
  held.event.release();
  held.kernel.release();
  held.program.release();
  held.memory.release();
  held.session.queue.release();
  held.session.context.release();

  step("queries that give no handle");
  char too_small = 0;
  size_t size = 0;
  CHECK(clGetEventInfo(last, CL_EVENT_CONTEXT, 0, nullptr, &size));
  REFUSES(CL_INVALID_VALUE, clGetEventInfo(last, CL_EVENT_COMMAND_QUEUE, 1, &too_small, nullptr));

  expect_all_refused(stale, good);
  settle(gate);
  wait(last);
}

CASE("objects/queries-hand-out-released-handles-again", kReference,
     "A queue's context, a sub-buffer's parent and a kernel's program can be used and retained once a query names "
     "them.") {
  Session session;
  const Kernel kernel = session.kernel(kSource);
  Memory part = sub_buffer(session.ints(64, 5), 0, 16);
  session.context.release();

  auto* context = info<cl_context>(clGetCommandQueueInfo, session.queue, CL_QUEUE_CONTEXT);
  const Memory made(MAKE(clCreateBuffer, context, 0, 4, nullptr));
  // As a wrapper does that comes and goes. The handle stays usable, since the queue keeps the context alive.
  for (int i = 0; i < 2; ++i) {
    CHECK(clRetainContext(context));
    CHECK(clReleaseContext(context));
  }

  auto* program = info<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  const Kernel second = kernel_of(program);
  set_arguments(second, made);
  launch(session.queue, second, {1});
  expect_all(read(session.queue, made), 1, "the result of a second kernel");

  auto* handle = info<cl_mem>(clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT);
  CHECK(clRetainMemObject(handle));
  Memory parent(handle);
  const Callback& destroyed = on_destroy(parent);
  part.release();
  expect_all(read(session.queue, parent), 5, "the parent");
  expect(!destroyed.has_started(), "a retained buffer was destroyed");
  parent.release();
  destroyed.wait("waiting for the parent to be destroyed");
  REFUSES(CL_INVALID_MEM_OBJECT, clRetainMemObject(handle));
}

CASE("objects/callbacks-hand-out-released-handles-again", kReference,
     "A callback may retain its event, which the application had released, and use it afterwards.") {
  const Session session;
  const Event gate = session.user_event();
  Event kept;
  const Callback& callback = on_status(marker(session.queue, {gate}), CL_COMPLETE, [&](cl_event event, cl_int) {
    CHECK(clRetainEvent(event));
    kept = Event(event);
  });
  flush(session.queue);
  settle(gate);
  callback.wait();
  drain_callbacks(session);
  wait(marker(session.queue, {kept}));
  expect_code(status_of(kept), CL_COMPLETE, "the retained event's status");
}

}  // namespace
}  // namespace refcl::conformance
