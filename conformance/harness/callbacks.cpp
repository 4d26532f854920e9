#include "conformance/harness/callbacks.hpp"

#include <chrono>
#include <deque>
#include <thread>

namespace refcl::conformance {
namespace {

Callback& plain_callback(const std::function<void()>& body) {
  return Callback::create([body](void*, cl_int) { body(); });
}

}  // namespace

void Signal::raise() {
  const std::scoped_lock lock(mutex_);
  ++count_;
  changed_.notify_all();
}

void Signal::wait(const char* what, size_t count) const {
  step(what);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return count_ >= count; });
}

size_t Signal::count() const {
  const std::scoped_lock lock(mutex_);
  return count_;
}

Callback& Callback::create(Body body) {
  // Never destroyed: a second call, or one during exit, must find its Callback.
  static auto& callbacks = *new std::deque<Callback>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  Callback& callback = callbacks.emplace_back();
  callback.body_ = std::move(body);
  return callback;
}

void Callback::call(void* handle, cl_int status) {
  started_.raise();
  expect(started_.count() == 1, "a callback ran twice");
  body_(handle, status);
  returned_.raise();
}

const Callback& on_status(cl_event event, cl_int status, const std::function<void(cl_event, cl_int)>& body) {
  Callback& callback =
      Callback::create([body](void* handle, cl_int given) { body(static_cast<cl_event>(handle), given); });
  const auto notify = [](cl_event handle, cl_int given, void* self) {
    static_cast<Callback*>(self)->call(handle, given);
  };
  step("clSetEventCallback");
  CHECK(clSetEventCallback(event, status, notify, &callback));
  return callback;
}

const Callback& on_complete(cl_event event, const std::function<void()>& body) {
  return on_status(event, CL_COMPLETE, [body](cl_event, cl_int status) {
    expect(status == CL_COMPLETE, "a completion callback got the status {}", status);
    body();
  });
}

const Callback& on_destroy(cl_mem memory, const std::function<void()>& body) {
  Callback& callback = plain_callback(body);
  CHECK(clSetMemObjectDestructorCallback(memory, Callback::notify<cl_mem>, &callback));
  return callback;
}

const Callback& on_destroy(cl_context context, const std::function<void()>& body) {
  Callback& callback = plain_callback(body);
  CHECK(clSetContextDestructorCallback(context, Callback::notify<cl_context>, &callback));
  return callback;
}

Callback& build_callback(const std::function<void(cl_program)>& body) {
  return Callback::create([body](void* handle, cl_int) { body(static_cast<cl_program>(handle)); });
}

Event enqueue_svm_free(const Session& session, void* allocation, const std::function<void()>& body) {
  Callback& callback = Callback::create([body, context = session.context.get(), allocation](void* pointer, cl_int) {
    expect(pointer == allocation, "the free function got another pointer");
    body();
    clSVMFree(context, pointer);
  });
  const auto free_function = [](cl_command_queue, cl_uint count, void** pointers, void* self) {
    expect_equal(count, 1, "the free function's count of pointers");
    static_cast<Callback*>(self)->call(pointers[0], CL_SUCCESS);
  };
  Event event;
  CHECK(clEnqueueSVMFree(session.queue, 1, &allocation, free_function, &callback, 0, nullptr, event.receive()));
  return event;
}

void drain_callbacks(const Session& session) {
  const Event event = session.finished_event();
  on_complete(event).wait();
}

void leave_a_window() { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }

}  // namespace refcl::conformance
