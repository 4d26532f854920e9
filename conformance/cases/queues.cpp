// When a queue's commands run, and what holds them back.
#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

CASE("queues/flushed-work-finishes-by-itself", required::kFlush,
     "After clFlush, commands finish with no further call from the application.") {
  const Session session;
  const Queue other = session.new_queue();
  const Kernel kernel = session.kernel("kernel void k(global int* out) { out[get_global_id(0)] += 1; }");
  const Memory buffer = session.ints(4096);
  set_arguments(kernel, buffer);
  std::vector<int> host(4096);
  for (int round = 1; round <= 20; ++round) {
    const Event computed = launch(session.queue, kernel, {4096});
    flush(session.queue);
    const Callback& done = on_complete(start_read(other, buffer, host.data(), {computed}));
    flush(other);
    done.wait("waiting for flushed work, without calling the driver");
    expect_all(host, round, "the result");
  }
}

CASE("queues/release-flushes", required::kFlush, "Releasing a queue flushes it.") {
  Session session;
  const Memory buffer = session.ints(64);
  std::vector<int> host(64);
  fill(session.queue, buffer, 3);
  const Callback& done = on_complete(start_read(session.queue, buffer, host.data()));
  session.queue.release();
  done.wait("waiting for the work of a released queue");
  expect_all(host, 3, "the result");
}

CASE("queues/release-does-not-block", kReference,
     "Releasing a queue returns while its commands are still blocked, and they run later.") {
  const Session session;
  Queue queue = session.new_queue();
  const Memory buffer = session.ints(64);
  const Event gate = session.user_event();
  const Event event = fill(queue, buffer, 3, {gate});
  step("clReleaseCommandQueue with a blocked command");
  queue.release();
  settle(gate);
  wait(event);
  expect_all(read(session.queue, buffer), 3, "the result");
}

CASE("queues/in-order-holds-back-later-commands", required::kExecutionModel,
     "In an in-order queue nothing overtakes a blocked command.") {
  const Session session;
  const Memory first = session.ints(64);
  const Memory second = session.ints(64);
  const Event gate = session.user_event();
  fill(session.queue, first, 1, {gate});
  const Event unrelated = fill(session.queue, second, 2);
  flush(session.queue);
  leave_a_window();
  expect(status_of(unrelated) >= CL_SUBMITTED, "a command overtook a blocked one");
  settle(gate);
  wait(unrelated);
}

CASE("queues/out-of-order-markers-hold-back-nothing", kReference,
     "In an out-of-order queue a blocked marker, with or without a wait list, holds back nothing independent.") {
  const Session session;
  const Queue queue = session.new_queue(kOutOfOrder);
  const Memory buffer = session.ints(64);
  const Event gate = session.user_event();
  const Event listed = marker(queue, {gate});
  const Event unlisted = marker(queue);
  const Event independent = fill(queue, buffer, 4);
  wait(independent);
  wait(marker(queue, {independent}));
  expect_all(read(queue, buffer), 4, "the buffer");
  expect(status_of(listed) > CL_COMPLETE, "a marker ended before its wait list");
  expect(status_of(unlisted) > CL_COMPLETE, "a marker without a wait list ended before an earlier command");
  settle(gate);
  wait(unlisted);
}

CASE("queues/out-of-order-barriers-hold-back-the-rest", required::kMarkers,
     "A barrier waits for all earlier commands, or for its wait list, and all later commands wait for it.") {
  const Session session;
  const Queue queue = session.new_queue(kOutOfOrder);
  const Memory from = session.ints(64);
  const Memory to = session.ints(64);
  for (const int value : {1, 2}) {
    const Event gate = session.user_event();
    const Event filled = fill(queue, from, value, {gate});
    barrier(queue, value == 1 ? WaitList{} : WaitList{filled});
    const Event copied = copy(queue, from, to);
    flush(queue);
    leave_a_window();
    expect(status_of(copied) >= CL_SUBMITTED, "a command passed a blocked barrier");
    settle(gate);
    finish(queue);
    expect_all(read(queue, to), value, "the copy");
  }
}

}  // namespace
}  // namespace refcl::conformance
