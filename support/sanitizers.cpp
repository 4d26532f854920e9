#include "support/sanitizers.hpp"

#include <dlfcn.h>

#include <utility>

#include "support/imports.hpp"

// The runtimes of GCC and of Clang both have these.
// NOLINTBEGIN(bugprone-reserved-identifier)
#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] void AnnotateIgnoreWritesBegin(const char* file, int line);  // reads too
[[gnu::weak]] void AnnotateIgnoreWritesEnd(const char* file, int line);
[[gnu::weak]] void __tsan_release(const void* token);
[[gnu::weak]] void __tsan_acquire(const void* token);
[[gnu::weak]] void __tsan_read_range(const void* start, std::size_t size);
[[gnu::weak]] void __tsan_write_range(const void* start, std::size_t size);
[[gnu::weak]] void __asan_poison_memory_region(const void* start, std::size_t size);
[[gnu::weak]] void __asan_unpoison_memory_region(const void* start, std::size_t size);
[[gnu::weak]] void __lsan_register_root_region(const void* start, std::size_t size);
[[gnu::weak]] void __lsan_unregister_root_region(const void* start, std::size_t size);
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)

namespace refcl::sanitizers {
namespace {

// Where refcl itself is built with ThreadSanitizer, its accesses are what is tested.
constexpr bool kIsInstrumented = __has_feature(thread_sanitizer);

template <class Function, class... Arguments>
void call_if_present(Function* function, Arguments... arguments) {
  if (function != nullptr) function(arguments...);
}

}  // namespace

bool CodeScope::enter(bool is_driver) noexcept {
  thread_local bool is_in_driver = false;
  if (is_driver != is_in_driver && !kIsInstrumented)
    call_if_present(is_driver ? AnnotateIgnoreWritesBegin : AnnotateIgnoreWritesEnd, "", 0);
  return std::exchange(is_in_driver, is_driver);
}

void hand_over(const void* token) noexcept { call_if_present(__tsan_release, token); }
void take_over(const void* token) noexcept { call_if_present(__tsan_acquire, token); }

void note_host_access(const void* start, std::size_t size, bool is_write) noexcept {
  const ApplicationCode on_its_behalf;
  call_if_present(is_write ? __tsan_write_range : __tsan_read_range, start, size);
}

void set_addressable(const void* start, std::size_t size, bool is_addressable) noexcept {
  call_if_present(is_addressable ? __asan_unpoison_memory_region : __asan_poison_memory_region, start, size);
}

void set_leak_root(const void* start, std::size_t size, bool is_root) noexcept {
  call_if_present(is_root ? __lsan_register_root_region : __lsan_unregister_root_region, start, size);
}

void allow_exceptions() noexcept {
  if (__asan_poison_memory_region == nullptr) return;
  constexpr const char* kThrow = "__cxa_throw";
  static const void* const stand_in = imported_address(kThrow);
  static void* const library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
  if (library != nullptr) redirect_imports(kThrow, stand_in, dlsym(library, kThrow));
}

}  // namespace refcl::sanitizers
