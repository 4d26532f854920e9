#include "runtime/check/host/free_watch.hpp"

#include <malloc.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <utility>

#include "support/imports.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): the names of glibc's allocator that no import table redirects
extern "C" [[gnu::visibility("default")]] void __libc_free(void* block);
extern "C" [[gnu::visibility("default")]] void* __libc_realloc(void* block, std::size_t size);
// NOLINTEND(bugprone-reserved-identifier)

namespace refcl::check {
namespace {

struct Range {
  std::uintptr_t begin;
  std::uintptr_t end;
};

// How many watched addresses there are in each page, modulo the table's size. It lets most calls pass without a lock.
class PageFilter {
 public:
  std::atomic<std::uint32_t>& count_at(std::uintptr_t address) { return counts_[address / kPage % counts_.size()]; }

  bool may_have_any(Range range) {
    constexpr std::uintptr_t kMostPages = 64;
    if (range.end - range.begin > kMostPages * kPage) return true;
    for (std::uintptr_t address = range.begin / kPage * kPage; address < range.end; address += kPage) {
      if (count_at(address).load(std::memory_order_relaxed) != 0) return true;
    }
    return false;
  }

 private:
  static constexpr std::uintptr_t kPage = 4096;
  std::array<std::atomic<std::uint32_t>, 4096> counts_ = {};
};

// Only glibc's malloc_usable_size is sure to know the blocks.
bool is_allocator_glibcs() {
  void* volatile nothing = nullptr;
  std::free(nothing);  // so that this module imports the function
  return imported_address("free") == reinterpret_cast<const void*>(__libc_free);
}

}  // namespace

class FreeWatch::Registry {
 public:
  // A forked child has one of its own. Watches are made under the checker's lock.
  static Registry& of_this_process() {
    if (current_ == nullptr || current_.load()->process_ != getpid()) current_ = std::make_unique<Registry>().release();
    return *current_;
  }

  void add(FreeWatch& watch, std::uintptr_t address) {
    redirect_new_modules();
    const std::scoped_lock lock(mutex_);
    watch.entry_ = watches_.emplace(address, &watch);
    ++filter_.count_at(address);
  }

  void remove(const FreeWatch& watch) {
    const std::scoped_lock lock(mutex_);
    --filter_.count_at(watch.entry_->first);
    watches_.extract(watch.entry_);
  }

  std::optional<CallStack> take_free(FreeWatch& watch) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(watch.freed_at_, std::nullopt);
  }

 private:
  void redirect_new_modules() {
    static const bool is_possible = is_allocator_glibcs();
    const std::uint64_t loaded = modules_ever_loaded();
    if (!is_possible || loaded == modules_seen_) return;
    const auto redirect = [](std::string_view name, auto* from, auto* to) {
      return redirect_imports(name, reinterpret_cast<const void*>(from), reinterpret_cast<const void*>(to));
    };
    if (redirect("free", __libc_free, on_free) && redirect("realloc", __libc_realloc, on_realloc))
      modules_seen_ = loaded;
  }

  static Range range_of(void* block) {
    const auto begin = reinterpret_cast<std::uintptr_t>(block);
    return {begin, begin + malloc_usable_size(block)};
  }

  // The caller's stack, if the range is watched. It is taken without the lock, since the unwinder has one of its own.
  std::optional<CallStack> stack_if_watched(Range range) noexcept try {
    if (!filter_.may_have_any(range) || process_ != getpid()) return std::nullopt;
    {
      const std::scoped_lock lock(mutex_);
      if (watches_.lower_bound(range.begin) == watches_.lower_bound(range.end)) return std::nullopt;
    }
    return CallStack::capture();
  } catch (const std::bad_alloc&) {
    return CallStack();
  }

  void mark_freed(Range range, const CallStack& stack) noexcept {
    for (auto entry = watches_.lower_bound(range.begin); entry != watches_.end() && entry->first < range.end; ++entry) {
      try {
        if (!entry->second->freed_at_) entry->second->freed_at_ = stack;
      } catch (const std::bad_alloc&) {
        entry->second->freed_at_.emplace();
      }
    }
  }

  static void on_free(void* block) noexcept {
    Registry& self = *current_;
    const Range range = range_of(block);
    if (const std::optional<CallStack> stack = self.stack_if_watched(range)) {
      const std::scoped_lock lock(self.mutex_);
      self.mark_freed(range, *stack);
    }
    __libc_free(block);
  }

  static void* on_realloc(void* block, std::size_t size) noexcept {
    Registry& self = *current_;
    const Range before = range_of(block);
    const std::optional<CallStack> stack = self.stack_if_watched(before);
    if (!stack) return __libc_realloc(block, size);
    // Locked first, or another thread could get the old bytes and have them watched in between.
    const std::scoped_lock lock(self.mutex_);
    void* const result = __libc_realloc(block, size);
    if (result != nullptr || size == 0)
      self.mark_freed({result == block ? range_of(result).end : before.begin, before.end}, *stack);
    return result;
  }

  static inline std::atomic<Registry*> current_ = nullptr;

  const pid_t process_ = getpid();
  std::uint64_t modules_seen_ = 0;
  PageFilter filter_;
  std::recursive_mutex mutex_;  // recursive, because what holds it frees memory too
  std::multimap<std::uintptr_t, FreeWatch*> watches_;
};

FreeWatch::FreeWatch(const void* address) : registry_(Registry::of_this_process()) {
  registry_.add(*this, reinterpret_cast<std::uintptr_t>(address));
}

FreeWatch::~FreeWatch() { registry_.remove(*this); }

std::optional<CallStack> FreeWatch::take_free() { return registry_.take_free(*this); }

}  // namespace refcl::check
