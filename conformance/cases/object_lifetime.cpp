// What keeps an object alive, and when it lets go.
#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

constexpr const char* kIncrement = "kernel void k(global int* data) { data[get_global_id(0)] += 1; }";

CASE("objects/keep-their-context-alive", required::kContexts,
     "A queue, buffer and kernel work after their context and program are released; the context goes last.") {
  Session session;
  Kernel kernel = session.kernel(kIncrement);
  Memory buffer = session.ints(64, 1);
  const Callback* destroyed = session.has_version(3, 0) ? &on_destroy(session.context) : nullptr;
  session.context.release();

  set_arguments(kernel, buffer);
  launch(session.queue, kernel, {64});
  expect_all(read(session.queue, buffer), 2, "the result");
  session.queue.release();
  kernel.release();
  if (destroyed == nullptr) return;
  leave_a_window();
  expect(!destroyed->has_started(), "the context went before its buffer");
  buffer.release();
  destroyed->wait("waiting for the context to be destroyed");
}

CASE("objects/sub-buffer-keeps-its-parent-alive", required::kReleasingMemory,
     "A buffer is destroyed only after its sub-buffers.") {
  const Session session;
  Memory parent = session.ints(64, 6);
  Memory part = sub_buffer(parent, 0, 64);
  const Callback& destroyed = on_destroy(parent);
  parent.release();
  drain_callbacks(session);
  expect(!destroyed.has_started(), "a buffer went before its sub-buffer");
  expect_all(read(session.queue, part), 6, "the sub-buffer");
  part.release();
  destroyed.wait("waiting for the parent to be destroyed");
}

CASE("objects/command-keeps-what-it-uses-alive", kReference,
     "A blocked command keeps its kernel, buffers, wait list, queue and context, and its arguments as they were.") {
  Session session;
  Kernel kernel = session.kernel("kernel void k(global int* data, int n) { data[get_global_id(0)] += n; }");
  Memory buffer = session.ints(64, 1);
  const Callback& destroyed = on_destroy(buffer);
  std::vector<int> host(64);
  const Event gate = session.user_event();
  set_arguments(kernel, buffer, 10);
  launch(session.queue, kernel, {64}, {marker(session.queue, {gate})});
  set_argument(kernel, 1, 99);
  const Event last = start_read(session.queue, buffer, host.data());

  step("releasing what blocked commands use");
  kernel.release();
  buffer.release();
  drain_callbacks(session);
  session.queue.release();
  session.context.release();
  expect(!destroyed.has_started(), "a buffer went while commands still needed it");
  settle(gate);
  wait(last);
  expect_all(host, 11, "the result");
  destroyed.wait("waiting for the buffer to be destroyed, while a command's event is held");
}

CASE("objects/command-lets-go-before-it-is-complete", kReference,
     "Once a command is seen complete it holds neither buffer nor kernel, although its event is held.") {
  const Session session;
  const Program program = session.build(kIncrement);
  std::vector<Event> events;
  for (int i = 0; i < 100; ++i) {
    Kernel kernel = kernel_of(program);
    Memory buffer = session.ints(64);
    const Callback& destroyed = on_destroy(buffer);
    set_arguments(kernel, buffer);
    events.push_back(i % 2 == 0 ? fill(session.queue, buffer, 1) : launch(session.queue, kernel, {64}));
    kernel.release();
    buffer.release();
    flush(session.queue);
    poll(events.back());
    drain_callbacks(session);
    expect(destroyed.has_started(), "a complete command still held its buffer");
  }
  // This is refused while a kernel of the program exists.
  CHECK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
}

CASE("objects/event-keeps-its-queue-and-context", kReference,
     "A finished command's event keeps its queue and context usable, until it is released.") {
  const Session bystander;
  Session session;
  session.need_version(3, 0);
  const Callback& destroyed = on_destroy(session.context);
  Event event = marker(session.queue);
  wait(event);
  cl_command_queue queue = session.queue.release();
  cl_context context = session.context.release();
  drain_callbacks(bystander);
  expect(!destroyed.has_started(), "the context went before an event of it");

  expect(info<cl_command_queue>(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE) == queue,
         "the event names another queue");
  expect(info<cl_context>(clGetEventInfo, event, CL_EVENT_CONTEXT) == context, "the event names another context");
  wait(marker(queue));
  event.release();
  destroyed.wait("waiting for the context to be destroyed");
}

CASE("objects/kernel-argument-is-not-retained", required::kKernels,
     "Being a kernel's argument does not keep a buffer alive.") {
  const Session session;
  const Kernel kernel = session.kernel(kIncrement);
  Memory buffer = session.ints(64);
  const Callback& destroyed = on_destroy(buffer);
  set_arguments(kernel, buffer);
  buffer.release();
  destroyed.wait("waiting for a released argument to be destroyed");
}

CASE("objects/launch-with-a-released-buffer-is-refused", kReference,
     "Launching with a released buffer gives CL_INVALID_KERNEL_ARGS, even if the driver still holds the buffer.",
     .may_hang_gpu = true) {
  const Session session;
  const Kernel kernel = session.kernel(kIncrement);
  const size_t size = 64;
  const Event gate = session.user_event();
  for (const bool still_held : {false, true}) {
    Memory buffer = session.ints(size);
    set_arguments(kernel, buffer);
    if (still_held) fill(session.queue, buffer, 1, {gate});
    buffer.release();
    const Memory newcomer = session.ints(size);
    REFUSES(CL_INVALID_KERNEL_ARGS,
            clEnqueueNDRangeKernel(session.queue, kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr));
  }
  settle(gate);
  expect_all(run(session, kernel, {size}, size), 1, "the result with a new argument");
}

}  // namespace
}  // namespace refcl::conformance
