// When event callbacks run, in which order, and what they may do.
#include <algorithm>
#include <atomic>
#include <numeric>
#include <random>
#include <thread>

#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

// The order in which callbacks ran.
class Diary {
 public:
  void add(int entry) {
    const std::scoped_lock lock(mutex_);
    entries_.push_back(entry);
    added_.raise();
  }

  void expect_in_order(size_t count, std::string_view what) {
    added_.wait("waiting for all callbacks", count);
    const std::scoped_lock lock(mutex_);
    expect_each(entries_, [](size_t i) { return i; }, what);
  }

 private:
  std::mutex mutex_;
  std::vector<int> entries_;
  Signal added_;
};

CASE("callbacks/run-once-with-their-status", required::kEvents,
     "Each callback runs once, with its event and the status that it was registered for, also on a finished event.") {
  const Session session;
  const Memory buffer = session.ints(64);
  const Event gate = session.user_event();
  const Event event = fill(session.queue, buffer, 1, {gate});
  std::vector<const Callback*> callbacks;
  const auto register_all = [&] {
    for (const cl_int wanted : {CL_SUBMITTED, CL_RUNNING, CL_COMPLETE, CL_COMPLETE}) {
      callbacks.push_back(&on_status(event, wanted, [wanted, expected = event.get()](cl_event given, cl_int status) {
        expect(given == expected, "the callback got another event");
        expect(status == wanted, "a callback for status {} got status {}", wanted, status);
      }));
    }
  };
  register_all();
  expect(!callbacks.back()->has_started(), "a completion callback ran while its command was still blocked");
  settle(gate);
  wait(event);
  register_all();
  for (const Callback* callback : callbacks) callback->wait();
  drain_callbacks(session);
}

CASE("callbacks/run-once-when-registration-races-completion", required::kEvents,
     "A callback that is registered just as its command completes is neither lost nor run twice.") {
  const Session session;
  const Memory buffer = session.ints(64);
  std::vector<const Callback*> callbacks;
  for (int i = 0; i < 500; ++i) {
    const Event event = fill(session.queue, buffer, i);
    flush(session.queue);
    for (int j = 0; j < 4; ++j) callbacks.push_back(&on_complete(event));
  }
  finish(session.queue);
  for (const Callback* callback : callbacks) callback->wait();
}

CASE("callbacks/run-in-the-order-they-became-due", kReference,
     "Callbacks run in the order in which they became due, not that in which they were registered.") {
  const Session session;
  constexpr int kCount = 200;
  std::vector<int> turns(kCount);
  std::iota(turns.begin(), turns.end(), 0);
  std::ranges::shuffle(turns, std::mt19937(std::random_device()()));
  Diary diary;
  std::vector<Event> events(kCount);
  for (const int turn : turns) {
    events[turn] = session.user_event();
    on_complete(events[turn], [&, turn] { diary.add(turn); });
  }
  for (const Event& event : events) settle(event);
  // These are due as they are registered.
  for (int turn = kCount; turn < 2 * kCount; ++turn) on_complete(events[0], [&, turn] { diary.add(turn); });
  diary.expect_in_order(2 * kCount, "the order of callbacks");
}

CASE("callbacks/follow-the-order-of-statuses-and-commands", kReference,
     "Submitted comes before running and complete, and an in-order queue's completions come in its order.") {
  const Session session;
  const Memory buffer = session.ints(64);
  const Event gate = session.user_event();
  constexpr int kCount = 500;
  Diary completions;
  Diary statuses;
  for (int i = 0; i < kCount; ++i) {
    const Event event = i % 3 == 2 ? marker(session.queue) : fill(session.queue, buffer, i, {gate});
    on_complete(event, [&, i] { completions.add(i); });
    if (i > 0) continue;
    for (const cl_int status : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED}) {
      on_status(event, status, [&, status](cl_event, cl_int) { statuses.add(CL_SUBMITTED - status); });
    }
  }
  settle(gate);
  finish(session.queue);
  statuses.expect_in_order(3, "the order of one command's callbacks");
  completions.expect_in_order(kCount, "the order of completion callbacks");
}

CASE("callbacks/get-the-error-of-a-terminated-command", kReference,
     "A callback for a status that a terminated command never reached runs once, with the error.") {
  const Session session;
  const Memory buffer = session.ints(64);
  const Event gate = session.user_event();
  const Event event = fill(session.queue, buffer, 1, {gate});
  const auto expect_error = [](cl_event, cl_int status) { expect_code(status, kCancelled, "the callback's status"); };
  const Callback& running = on_status(event, CL_RUNNING, expect_error);
  const Callback& complete = on_status(event, CL_COMPLETE, expect_error);
  flush(session.queue);
  settle(gate, kCancelled);
  running.wait("waiting for a terminated command's CL_RUNNING callback");
  complete.wait("waiting for a terminated command's CL_COMPLETE callback");
  on_status(event, CL_COMPLETE, expect_error).wait("waiting for a callback registered after the failure");
}

CASE("callbacks/keep-their-event-valid", kReference,
     "An event is valid in its callback, although the application has released it.") {
  const Session session;
  const Event gate = session.user_event();
  const Callback& callback = on_status(marker(session.queue, {gate}), CL_COMPLETE, [](cl_event event, cl_int) {
    leave_a_window();
    expect_equal(info<cl_command_type>(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE), CL_COMMAND_MARKER,
                 "the event's command type");
  });
  flush(session.queue);
  settle(gate);
  callback.wait();
}

CASE("callbacks/may-make-blocking-calls", kReference,
     "A callback may finish, wait, transfer with blocking, build a program and make a context.") {
  const Session session;
  const Memory buffer = session.ints(64);
  const Event gate = session.user_event();
  const Event event = fill(session.queue, buffer, 1, {gate});
  const Callback& callback = on_complete(event, [&] {
    wait(event);
    finish(session.queue);
    wait(fill(session.queue, buffer, 2));
    expect_all(read(session.queue, buffer), 2, "the buffer");
    wait(unmap(session.queue, buffer, map(session.queue, buffer, CL_MAP_READ, 0, 4)));
    expect_working(Session(session.device));
  });
  flush(session.queue);
  settle(gate);
  callback.wait();
}

CASE("callbacks/hand-over-when-one-blocks", kReference,
     "When a callback blocks in the driver, those behind it run, even if each of them blocks too.") {
  const Session session;
  // So many that the rescue of slow callbacks, at one a second, would not be in time.
  constexpr int kDepth = 90;
  const Event start = session.finished_event();
  const Event release = session.user_event();
  const Memory buffer = session.ints(64);
  const Queue blocked = session.new_queue();
  marker(blocked, {release});
  std::vector<const Callback*> callbacks;
  callbacks.reserve(kDepth + 1);
  for (int i = 0; i < kDepth; ++i) {
    callbacks.push_back(&on_complete(start, [&, i] {
      if (i % 3 == 0) wait(release);
      if (i % 3 == 1) finish(blocked);
      if (i % 3 == 2) read(blocked, buffer);
    }));
  }
  callbacks.push_back(&on_complete(start, [&] { settle(release); }));
  for (const Callback* callback : callbacks) callback->wait("waiting for callbacks that wait for one behind them");
}

CASE("callbacks/rescue-those-behind-one-that-polls", kReference,
     "A callback that polls for the effect of one behind it does not starve that one.") {
  const Session session;
  const Event start = session.finished_event();
  const Event flag = session.user_event();
  const Callback& poller = on_complete(start, [&] {
    while (status_of(flag) != CL_COMPLETE) leave_a_window();
  });
  const Callback& setter = on_complete(start, [&] { settle(flag); });
  setter.wait("waiting for the callback behind one that polls");
  poller.wait();
}

CASE("callbacks/run-one-at-a-time", kReference, "Callbacks that neither block nor linger never overlap.") {
  const Session session;
  const Queue other = session.new_queue();
  std::atomic<int> inside = 0;
  const auto body = [&] {
    expect(++inside == 1, "two callbacks ran at once");
    leave_a_window();
    --inside;
  };
  const auto add_callbacks = [&](cl_command_queue queue) {
    std::vector<const Callback*> callbacks;
    for (int i = 0; i < 4; ++i) {
      const Memory buffer = session.ints(64);
      callbacks.push_back(&on_destroy(buffer, body));
      callbacks.push_back(&on_complete(fill(queue, buffer, i), body));
      flush(queue);
    }
    finish(queue);
    for (const Callback* callback : callbacks) callback->wait();
  };
  const std::jthread second(add_callbacks, other.get());
  add_callbacks(session.queue);
}

CASE("callbacks/do-not-hold-up-waits", kReference,
     "clFinish, clWaitForEvents and blocking transfers wait for commands, not for their callbacks.") {
  const Session session;
  const Memory buffer = session.ints(64);
  const Event gate = session.user_event();
  const Event event = fill(session.queue, buffer, 5, {gate});
  Signal waits_returned;
  const Callback& callback =
      on_complete(event, [&] { waits_returned.wait("a callback waits for clFinish to return"); });
  settle(gate);
  wait(event);
  finish(session.queue);
  expect_all(read(session.queue, buffer), 5, "the buffer");
  waits_returned.raise();
  callback.wait();
}

struct Relay {
  int rounds_left = 100'000;
  Signal done;

  static void CL_CALLBACK pass_on(cl_event event, cl_int, void* self) {
    thread_local int depth = 0;
    expect(++depth == 1, "a callback ran inside the one that registered it");
    auto& relay = *static_cast<Relay*>(self);
    if (--relay.rounds_left > 0) {
      CHECK(clSetEventCallback(event, CL_COMPLETE, pass_on, self));
    } else {
      relay.done.raise();
    }
    --depth;
  }
};

CASE("callbacks/register-again-without-using-stack", kReference,
     "A callback may register itself again on its finished event 100,000 times.") {
  const Session session;
  const Event event = session.finished_event();
  Relay relay;
  CHECK(clSetEventCallback(event, CL_COMPLETE, Relay::pass_on, &relay));
  relay.done.wait("waiting for the last round");
}

}  // namespace
}  // namespace refcl::conformance
