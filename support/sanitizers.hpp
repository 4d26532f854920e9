// Keeps an ordinary build of refcl silent under the sanitizer that an application was built with.
//
// Each function does nothing unless the process has that sanitizer's runtime.
#pragma once

#include <cstddef>

// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_init();

namespace refcl::sanitizers {

inline bool has_thread_sanitizer() { return __tsan_init != nullptr; }

// Says whose code the thread runs, until the end of the scope. ThreadSanitizer sees the driver's calls of the C library
// but not the atomics that order them, so it is told to ignore the driver's accesses. It still sees the driver's locks.
class CodeScope {
 public:
  CodeScope(const CodeScope&) = delete;
  CodeScope& operator=(const CodeScope&) = delete;

 protected:
  explicit CodeScope(bool is_driver) noexcept : was_driver_(has_thread_sanitizer() && enter(is_driver)) {}
  ~CodeScope() {
    if (has_thread_sanitizer()) enter(was_driver_);
  }

 private:
  // Returns the state before.
  static bool enter(bool is_driver) noexcept;

  const bool was_driver_;
};

struct DriverCode : CodeScope {
  DriverCode() noexcept : CodeScope(true) {}
};

struct ApplicationCode : CodeScope {
  ApplicationCode() noexcept : CodeScope(false) {}
};

// What a thread did before the first happens before what another does after the second.
void hand_over(const void* token) noexcept;
void take_over(const void* token) noexcept;

// A transfer's use of the application's memory, with which the application can race.
void note_host_access(const void* start, std::size_t size, bool is_write) noexcept;

// For memory that the driver hands out and malloc does not know: whether the application may touch it, and whether
// it may hold the application's pointers.
void set_addressable(const void* start, std::size_t size, bool is_addressable) noexcept;
void set_leak_root(const void* start, std::size_t size, bool is_root) noexcept;

// AddressSanitizer stands in for the function that throws exceptions, and ends the process if the C++ library was not
// there when it started, as in a C program. This sends the modules that are loaded by now to the library's own.
void allow_exceptions() noexcept;

}  // namespace refcl::sanitizers
