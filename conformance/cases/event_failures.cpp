// How a failed event spreads, and where it stops.
#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

CASE("events/failure-terminates-waiting-commands", required::kEvents,
     "A negative status on a user event terminates the commands that wait for it, and waits report that.") {
  const Session session;
  const Memory buffer = session.ints(64);
  const Event gate = session.user_event();
  const Event command = fill(session.queue, buffer, 1, {gate});
  flush(session.queue);
  settle(gate, kCancelled);
  expect_code(wait_for_error(gate), kCancelled, "the user event's status");
  wait_for_error(command);
}

CASE("events/failure-passes-its-code-down-wait-lists", kReference,
     "Commands behind a failed event do not run and take its code, across queues, markers and barriers.") {
  const Session session;
  const Queue other = session.new_queue();
  const Memory buffer = session.ints(64);
  const Memory ones = session.ints(64, 1);
  const Kernel kernel = session.kernel("kernel void k(global int* out) { out[get_global_id(0)] = 1; }");
  set_arguments(kernel, buffer);
  std::vector<int> host(64);

  const Event gate = session.user_event();
  const Event fine = session.finished_event();
  std::vector<Event> chain;
  chain.push_back(fill(session.queue, buffer, 1, {fine, gate}));
  chain.push_back(marker(other, {chain.back()}));
  chain.push_back(launch(session.queue, kernel, {64}, {chain.back(), fine}));
  chain.push_back(barrier(other, {chain.back()}));
  chain.push_back(copy(session.queue, ones, buffer, {chain.back()}));
  chain.push_back(start_read(other, ones, host.data(), {chain.back()}));
  flush(session.queue);
  flush(other);
  settle(gate, kCancelled);

  for (const Event& event : chain) expect_code(wait_for_error(event), kCancelled, "a command behind the failure");
  expect_all(host, 0, "the target of a terminated read");
  expect_all(read(session.new_queue(), buffer), 0, "the target of terminated commands");
}

CASE(
    "events/failure-before-the-enqueue-counts", kReference,
    "A command whose wait list holds an event that has already failed is enqueued, does not run, and takes the code.") {
  const Session session;
  const Memory buffer = session.ints(64);
  const Event failed = session.user_event();
  settle(failed, kCancelled);
  const Event first = fill(session.queue, buffer, 1, {failed});
  expect_code(wait_for_error(first), kCancelled, "the command behind the failed user event");
  const Event second = fill(session.queue, buffer, 2, {first});
  expect_code(wait_for_error(second), kCancelled, "the command behind the failed command");
  expect_all(read(session.new_queue(), buffer), 0, "the target of terminated commands");
}

CASE("events/failure-is-returned-by-blocking-calls", required::kTransfers,
     "A blocking read, write or map behind a failed event returns CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST.") {
  const Session session;
  const Memory buffer = session.ints(4);
  const Event event = session.user_event();
  settle(event, kCancelled);
  const cl_event* failed = event.address();
  int host[4] = {};
  const size_t origin[3] = {};
  const size_t region[3] = {4, 1, 1};
  // A new queue each time: the specification lets a failure spoil the one that it happened on.
  const auto queue = [&] { return session.new_queue(); };
  constexpr cl_int kCode = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  REFUSES(kCode, clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, 4, host, 1, failed, nullptr));
  REFUSES(kCode, clEnqueueWriteBuffer(queue(), buffer, CL_TRUE, 0, 4, host, 1, failed, nullptr));
  REFUSES(kCode, clEnqueueReadBufferRect(queue(), buffer, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host, 1, failed,
                                         nullptr));
  REFUSES(kCode, clEnqueueWriteBufferRect(queue(), buffer, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host, 1, failed,
                                          nullptr));
  REFUSES_TO_MAKE(kCode, clEnqueueMapBuffer, queue(), buffer, CL_TRUE, CL_MAP_READ, 0, 4, 1, failed, nullptr);
}

void expect_order_spreads_nothing(cl_command_queue_properties properties) {
  const Session session;
  const Queue queue = session.new_queue(properties);
  const Memory buffer = session.ints(64);
  const Event gate = session.user_event();
  const Event doomed = fill(queue, buffer, 1, {gate});
  const Event marked = marker(queue);
  const Event fence = barrier(queue);
  const Event later = fill(queue, buffer, 2);
  flush(queue);
  settle(gate, kCancelled);
  finish(queue);
  wait_for_error(doomed);
  expect_code(status_of(marked), CL_COMPLETE, "a marker with no wait list");
  expect_code(status_of(fence), CL_COMPLETE, "a barrier with no wait list");
  expect_code(status_of(later), CL_COMPLETE, "a later command");
  expect_all(read(queue, buffer), 2, "the buffer");
}

CASE("events/failure-is-not-spread-by-queue-order", kReference,
     "In an in-order queue the commands after a terminated one run, and clFinish succeeds.") {
  expect_order_spreads_nothing(0);
}

CASE("events/failure-is-not-spread-by-barriers", kReference,
     "In an out-of-order queue a marker or barrier without a wait list does not take on a failure.") {
  expect_order_spreads_nothing(kOutOfOrder);
}

CASE("events/failure-keeps-queue-order", kReference,
     "A command after a terminated one still waits for the unfinished commands before that.") {
  const Session session;
  const Memory buffer = session.ints(64);
  const Event slow = session.user_event();
  const Event failing = session.user_event();
  fill(session.queue, buffer, 1, {slow});
  marker(session.queue, {failing});
  const Event last = fill(session.queue, buffer, 2);
  flush(session.queue);
  settle(failing, kCancelled);
  leave_a_window();
  expect(status_of(last) > CL_COMPLETE, "a command overtook an earlier one of its in-order queue");
  settle(slow);
  expect_all(read(session.queue, buffer), 2, "the buffer");
}

// 200,000 markers, each waiting for the one before, all behind `gate`. Only the last event is kept.
Event long_chain(cl_command_queue queue, cl_event gate) {
  step("enqueueing 200,000 commands");
  Event last = marker(queue, {gate});
  for (int i = 1; i < 200'000; ++i) last = marker(queue, {last});
  flush(queue);
  return last;
}

// These three run on a small stack, where recursion crashes. Quadratic time meets the time limit.

CASE("events/long-chain-completes", kReference, "Completing a chain of 200,000 commands takes no recursion.") {
  on_small_stack([] {
    const Session session;
    const Event gate = session.user_event();
    const Event last = long_chain(session.queue, gate);
    settle(gate);
    wait(last);
  });
}

CASE("events/long-chain-fails", kReference, "Failing a chain of 200,000 commands takes no recursion.") {
  on_small_stack([] {
    const Session session;
    const Queue queue = session.new_queue(kOutOfOrder);
    const Event gate = session.user_event();
    const Event last = long_chain(queue, gate);
    settle(gate, kCancelled);
    expect_code(wait_for_error(last), kCancelled, "the last command");
    finish(queue);
  });
}

CASE("events/long-chain-is-abandoned", kReference,
     "Releasing everything around a chain of 200,000 commands that never ran takes no recursion and does not block.") {
  on_small_stack([] {
    const Session bystander;
    Session session;
    Event gate = session.user_event();
    Event last = long_chain(session.queue, gate);
    step("releasing the chain");
    last.release();
    session.queue.release();
    session.context.release();
    gate.release();
    drain_callbacks(bystander);
    wait(marker(bystander.queue));
  });
}

}  // namespace
}  // namespace refcl::conformance
