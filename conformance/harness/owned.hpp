// One reference to an OpenCL object, for the behaviour cases and the tests.
#pragma once

#include <utility>

namespace refcl {

// It converts to the plain handle.
template <class Handle, auto kRelease>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Handle handle) : handle_(handle) {}
  Owned(Owned&& other) noexcept : handle_(other.disown()) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() { release(); }

  operator Handle() const { return handle_; }
  Handle get() const { return handle_; }
  const Handle* address() const { return &handle_; }
  // For an out-parameter.
  Handle* receive() {
    release();
    return &handle_;
  }

  // Drops the reference, and returns the handle, which may now be stale.
  Handle release() {
    if (handle_ != nullptr) kRelease(handle_);
    return disown();
  }
  // Leaves the reference to the caller.
  Handle disown() { return std::exchange(handle_, nullptr); }

 private:
  Handle handle_ = nullptr;
};

}  // namespace refcl
