// Lambdas as OpenCL callbacks, and ways to wait for them. No wait has a limit of its own: the case as a whole has one.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "conformance/harness/session.hpp"

namespace refcl::conformance {

// A count that one thread raises and another waits for. It may be destroyed as soon as a wait returns.
class Signal {
 public:
  void raise();
  // `what` says what a hang here would mean, as in "waiting for the callback".
  void wait(const char* what, size_t count = 1) const;
  size_t count() const;

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  size_t count_ = 0;
};

// One registration of a callback. It lasts as long as the process, and fails the case if it is called twice.
class Callback {
 public:
  using Body = std::function<void(void* handle, cl_int status)>;

  static Callback& create(Body body);

  // For pfn_notify, with the Callback as user_data.
  template <class Handle>
  static void CL_CALLBACK notify(Handle handle, void* self) {
    static_cast<Callback*>(self)->call(handle, CL_SUCCESS);
  }
  void call(void* handle, cl_int status);

  // Until it has returned.
  void wait(const char* what = "waiting for a callback") const { returned_.wait(what); }
  bool has_started() const { return started_.count() > 0; }

 private:
  Body body_;
  Signal started_;
  Signal returned_;
};

const Callback& on_status(cl_event event, cl_int status, const std::function<void(cl_event, cl_int)>& body);
const Callback& on_complete(cl_event event, const std::function<void()>& body = [] {});
const Callback& on_destroy(cl_mem memory, const std::function<void()>& body = [] {});
const Callback& on_destroy(cl_context context, const std::function<void()>& body = [] {});

// To pass with Callback::notify<cl_program> to a build, compile or link.
Callback& build_callback(const std::function<void(cl_program)>& body);

// Frees the allocation with a function that first runs `body`.
Event enqueue_svm_free(const Session& session, void* allocation, const std::function<void()>& body);

// Returns once a callback that became due just now has run. On refcl all earlier ones have then started.
void drain_callbacks(const Session& session);

// Gives other threads a chance to do what they must not. A case never relies on it to pass.
void leave_a_window();

}  // namespace refcl::conformance
