// Intrusive reference counting: the runtime's own references, which the application never sees.
#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <utility>

#include "runtime/object/attachments.hpp"

namespace refcl {

class RefCounted {
 public:
  RefCounted(const RefCounted&) = delete;
  RefCounted& operator=(const RefCounted&) = delete;

  void add_reference() noexcept { count_.fetch_add(1, std::memory_order_relaxed); }

  // Fails once the last reference is gone, although the object may not have been freed yet.
  bool try_add_reference() noexcept {
    std::size_t count = count_.load(std::memory_order_relaxed);
    while (count != 0 && !count_.compare_exchange_weak(count, count + 1, std::memory_order_relaxed)) {
    }
    return count != 0;
  }

  void drop_reference() noexcept {
    if (count_.fetch_sub(1, std::memory_order_acq_rel) == 1) destroy();
  }

  const Attachments& attachments() const { return attachments_; }

  virtual ~RefCounted() = default;

 protected:
  RefCounted() = default;
  virtual void destroy() noexcept { delete this; }

 private:
  std::atomic<std::size_t> count_ = 1;
  Attachments attachments_;
};

template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  explicit Ref(T* object) noexcept : object_(object) {
    if (object_ != nullptr) object_->add_reference();
  }
  Ref(const Ref& other) noexcept : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(other.leak()) {}
  template <std::derived_from<T> U>
  Ref(Ref<U> other) noexcept : object_(other.leak()) {}
  ~Ref() {
    if (object_ != nullptr) object_->drop_reference();
  }
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  // Takes over a reference that was already counted, and gives one up without dropping it.
  static Ref adopt(T* object) noexcept {
    Ref ref;
    ref.object_ = object;
    return ref;
  }
  T* leak() noexcept { return std::exchange(object_, nullptr); }

  T* get() const noexcept { return object_; }
  T& operator*() const noexcept { return *object_; }
  T* operator->() const noexcept { return object_; }
  explicit operator bool() const noexcept { return object_ != nullptr; }
  bool operator==(const Ref&) const = default;

 private:
  T* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> make_ref(Arguments&&... arguments) {
  return Ref<T>::adopt(new T(std::forward<Arguments>(arguments)...));
}

}  // namespace refcl
