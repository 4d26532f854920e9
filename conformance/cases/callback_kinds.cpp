// What holds for each kind of callback: event, destructor, build, notification, SVM free and native kernel.
#include <atomic>
#include <thread>

#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

using Body = std::function<void()>;

// Has `body` called once as each kind of callback that the device has, and waits for it each time.
void as_each_kind(const Session& session, const std::function<void(const char* kind)>& body) {
  const auto as = [&](const char* kind) -> Body { return [&body, kind] { body(kind); }; };

  const Event user = session.user_event();
  const Event command = marker(session.queue, {user});
  const Callback& of_user = on_complete(user, as("a user event's callback"));
  const Callback& of_command = on_complete(command, as("a command's callback"));
  settle(user);
  finish(session.queue);
  of_user.wait();
  of_command.wait();
  on_complete(command, as("a finished event's callback")).wait();

  const Callback& of_memory = on_destroy(session.ints(4), as("a buffer's destructor callback"));
  of_memory.wait();
  if (session.has_version(3, 0)) {
    const Callback& of_context = on_destroy(Session(session.device).context, as("a context's destructor callback"));
    of_context.wait();
  }

  const Program program = session.source("kernel void k() {}");
  Callback& of_build = build_callback([&](cl_program) { body("a build's callback"); });
  CHECK(clBuildProgram(program, 0, nullptr, "", Callback::notify<cl_program>, &of_build));
  of_build.wait();

  if (session.has_svm()) {
    wait(enqueue_svm_free(session, clSVMAlloc(session.context, 0, 64, 0), as("an SVM free function")));
  }
}

CASE("callbacks/never-run-inside-the-applications-call", kReference,
     "No kind of callback runs on the thread that caused it, not even one registered on a finished event.") {
  const Session session;
  as_each_kind(session, [caller = std::this_thread::get_id()](const char* kind) {
    if (std::this_thread::get_id() == caller) add_failure(fmt::format("{} ran on the application's thread", kind));
  });
}

CASE("callbacks/run-with-no-lock-held", kReference,
     "While any kind of callback runs, another thread can use the same context and queue.") {
  const Session session;
  const Queue other = session.new_queue();
  as_each_kind(session, [&](const char* kind) {
    std::jthread([&] {
      const Memory buffer = session.ints(4);
      const Event event = fill(other, buffer, 1);
      flush(session.queue);
      wait(event);
      step(kind);
    }).join();
  });
}

CASE("callbacks/leave-their-event-unlocked", kReference,
     "While a callback runs, another thread can query its event, wait for it and add a callback to it.") {
  const Session session;
  const Event gate = session.user_event();
  const Event event = marker(session.queue, {gate});
  const Callback* added = nullptr;
  const Callback& callback = on_complete(event, [&] {
    std::jthread([&] {
      expect_code(status_of(event), CL_COMPLETE, "the event's status");
      wait(event);
      wait(marker(session.queue, {event}));
      added = &on_complete(event);
    }).join();
  });
  flush(session.queue);
  settle(gate);
  callback.wait();
  added->wait();
}

template <class Object>
void expect_newest_first(Object object) {
  constexpr int kCount = 8;
  std::atomic<int> next = kCount;
  std::vector<const Callback*> callbacks;
  callbacks.reserve(kCount);
  for (int i = 0; i < kCount; ++i) {
    callbacks.push_back(
        &on_destroy(object, [&, i] { expect_equal(--next, i, "the destructor callback that is due"); }));
  }
  expect(!callbacks.back()->has_started(), "a destructor callback ran before the release");
  object.release();
  for (const Callback* callback : callbacks) callback->wait();
}

CASE("callbacks/buffer-destructors-run-newest-first", required::kReleasingMemory,
     "A memory object's destructor callbacks run in the reverse order of their registration.") {
  const Session session;
  expect_newest_first(session.ints(4));
}

CASE("callbacks/context-destructors-run-newest-first", required::kContexts,
     "A context's destructor callbacks run in the reverse order of their registration.") {
  Session session;
  session.need_version(3, 0);
  session.queue.release();
  expect_newest_first(std::move(session.context));
}

CASE("callbacks/destructors-never-overlap", kReference,
     "While a destructor callback blocks, other callbacks run, but its object's next one waits and it is not freed.") {
  const Session session;
  const Event release = session.user_event();
  Memory parent = session.ints(64);
  Memory part = sub_buffer(parent, 0, 16);
  const Callback& of_parent = on_destroy(parent);
  const Callback& second = on_destroy(part);
  Signal entered;
  const Callback& first = on_destroy(part, [&] {
    entered.raise();
    wait(release);
  });
  parent.release();
  part.release();
  entered.wait("waiting for the first destructor callback");
  drain_callbacks(session);
  expect(!second.has_started(), "a destructor callback started before the newer one returned");
  expect(!of_parent.has_started(), "a buffer went while its sub-buffer's destructor callback ran");
  settle(release);
  first.wait();
  second.wait();
  of_parent.wait();
}

struct Notifications {
  const Session& outside;
  Event release = outside.user_event();
  std::thread::id caller = std::this_thread::get_id();
  Signal started{};
  Signal returned{};

  static void CL_CALLBACK receive(const char* text, const void*, size_t, void* self) {
    auto& log = *static_cast<Notifications*>(self);
    expect(text != nullptr && *text != '\0', "a notification has no text");
    expect(std::this_thread::get_id() != log.caller, "a notification ran on the application's thread");
    log.started.raise();
    wait(log.release);
    log.returned.raise();
  }
};

CASE("callbacks/context-destructors-follow-notifications", kReference,
     "Notifications come on another thread, and a context's destructor callbacks only after the last has returned.") {
  const Session outside;
  outside.need_version(3, 0);
  Notifications log{outside};
  Context context(MAKE(clCreateContext, nullptr, 1, &outside.device, Notifications::receive, &log));
  const Callback& destroyed = on_destroy(context, [&] {
    expect(log.started.count() == log.returned.count(), "the context went while a notification ran");
  });
  {
    // Drivers choose what they tell of. A refused call and a terminated command are the likely things.
    REFUSES_TO_MAKE(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, 0, nullptr);
    const Queue queue(MAKE(clCreateCommandQueue, context, outside.device, 0));
    const Event gate(MAKE(clCreateUserEvent, context));
    const Event doomed = marker(queue, {gate});
    settle(gate, kCancelled);
    wait_for_error(doomed);
  }
  context.release();
  drain_callbacks(outside);
  settle(log.release);
  destroyed.wait("waiting for the context to be destroyed");
  const size_t count = log.started.count();
  drain_callbacks(outside);
  expect(log.started.count() == count, "a notification came after the context's destructor callback");
  if (count == 0) skip("the driver sent no notification");
}

// `enqueue` makes a command out of a host function.
void expect_function_is_its_command(const Session& session, const std::function<Event(const Body&)>& enqueue) {
  Signal entered;
  Signal may_return;
  std::atomic<bool> returning = false;
  const Body body = [&] {
    entered.raise();
    may_return.wait("the host function waits for the application");
    returning = true;
  };
  const Event gate = session.user_event();
  marker(session.queue, {gate});
  const Event command = enqueue(body);
  const Event next = marker(session.queue);
  flush(session.queue);
  leave_a_window();
  expect(entered.count() == 0, "the function ran before the command ahead of it");

  // From another thread, since a driver may run the function inside this call.
  const std::jthread opener([&] { settle(gate); });
  entered.wait("waiting for the host function to start");
  leave_a_window();
  expect(status_of(command) > CL_COMPLETE, "the command ended before its function returned");
  expect(status_of(next) > CL_COMPLETE, "the next command ended before the function returned");
  may_return.raise();
  wait(command);
  expect(returning, "the wait ended before the function returned");
  finish(session.queue);
  expect_equal(entered.count(), 1, "the number of calls");
}

CASE("callbacks/svm-free-function-is-its-command", kReference,
     "An SVM free function runs in its queue's order, and its command completes when it returns.") {
  const Session session;
  session.need_svm();
  expect_function_is_its_command(session, [&](const Body& body) {
    return enqueue_svm_free(session, clSVMAlloc(session.context, 0, 64, 0), body);
  });
}

CASE("callbacks/svm-free-function-may-block", kReference,
     "An SVM free function may wait for a command on another queue, and for a callback behind it.") {
  const Session session;
  session.need_svm();
  const Queue other = session.new_queue();
  const Memory buffer = session.ints(64, 9);
  const Event release = session.user_event();
  const Event finished = session.finished_event();
  wait(enqueue_svm_free(session, clSVMAlloc(session.context, 0, 64, 0), [&] {
    expect_all(read(other, buffer), 9, "the buffer");
    const Callback& behind = on_complete(finished, [&] { settle(release); });
    wait(release);
    behind.wait();
  }));
}

struct NativeArguments {
  const Body* body;
  void* memory;  // a cl_mem when enqueued, its contents when called
  int value;
};

CASE("callbacks/native-kernel-is-its-command", required::kExecutingKernels,
     "A native kernel gets a copy of its arguments and its buffers' contents, and completes when it returns.") {
  const Session session;
  session.need_native_kernels();
  const Memory buffer = session.ints(1, 40);
  expect_function_is_its_command(session, [&](const Body& body) {
    const auto native = [](void* copy) {
      const auto& arguments = *static_cast<NativeArguments*>(copy);
      *static_cast<int*>(arguments.memory) += arguments.value;
      (*arguments.body)();
    };
    NativeArguments arguments{&body, buffer.get(), 2};
    const void* place = static_cast<const void*>(&arguments.memory);
    Event event;
    CHECK(clEnqueueNativeKernel(session.queue, native, &arguments, sizeof arguments, 1, buffer.address(), &place, 0,
                                nullptr, event.receive()));
    arguments = {};
    return event;
  });
  expect_all(read(session.queue, buffer), 42, "the native kernel's buffer");
}

}  // namespace
}  // namespace refcl::conformance
