#include "runtime/storage/protected_memory.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <new>

#include "runtime/storage/quarantine.hpp"
#include "runtime/storage/storage.hpp"
#include "support/immortal.hpp"

namespace refcl {
namespace {

constexpr std::size_t kPage = 4096;
constexpr std::size_t kMargin = DeviceMemory::kMargin;  // at both ends, of the range and of each large block
constexpr std::size_t kLargestRange = std::size_t{256} << 30;
constexpr std::size_t kSmallestRange = std::size_t{16} << 20;
// A block of less than this part of the range goes through quarantine, which then cannot use the range up.
constexpr std::size_t kSmallPart = 1024;

std::atomic<std::uintptr_t> range_start = 0;
std::atomic<std::size_t> range_size = 0;

std::size_t margin_for(std::size_t size) { return size >= DeviceMemory::kSmallestMapping ? kMargin : 0; }

// There are four sizes to each power of two, and a gap follows each block.
std::size_t room_for(std::size_t size) {
  constexpr std::size_t kGap = 256;
  const std::size_t step = std::max(std::bit_floor(size) / 4, kPage);
  return (size + margin_for(size) + kGap + step - 1) / step * step;
}

class Range {
 public:
  static Range& instance() {
    static Immortal<Range> range;
    return *range;
  }

  // A limit on the address space makes the range smaller.
  Range() {
    for (std::size_t size = kLargestRange; start_ == nullptr && size >= kSmallestRange; size /= 4) {
      void* const pages = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (pages == MAP_FAILED) continue;
      madvise(pages, size, MADV_HUGEPAGE);  // opening takes time for each page
      start_ = static_cast<std::byte*>(pages);
      range_start = reinterpret_cast<std::uintptr_t>(pages);
      range_size = size;
    }
    const auto unlock = [] { instance().mutex_.unlock(); };
    pthread_atfork([] { instance().mutex_.lock(); }, unlock, unlock);
  }

  std::byte* take(std::size_t size, std::size_t alignment) {
    if (size >= range_size) return nullptr;
    const std::size_t room = room_for(size);
    const std::scoped_lock lock(mutex_);
    const auto returned = returned_.lower_bound(room);
    if (returned != returned_.end() && returned->first == room &&
        align_up(returned->second, alignment) == returned->second) {
      std::byte* const block = returned->second;
      blocks_.emplace(block, size);
      returned_.erase(returned);
      madvise(block, room, MADV_DONTNEED);  // a kernel may have written it since
      return block;
    }
    std::byte* const block = align_up(start_ + used_ + margin_for(size), alignment);
    const std::size_t end = static_cast<std::size_t>(block - start_) + room;
    if (end + kMargin > range_size || (users_ != 0 && !protect(end, PROT_READ | PROT_WRITE))) return nullptr;
    blocks_.emplace(block, size);
    used_ = end;
    return block;
  }

  void give_back(std::byte* block) noexcept {
    const std::scoped_lock lock(mutex_);
    const std::size_t room = room_for(blocks_.extract(block).mapped());
    madvise(block, room, MADV_DONTNEED);
    const bool is_small = room < range_size / kSmallPart;
    const auto due = is_small ? quarantine_.pass({room, block}) : std::pair(room, block);
    try {
      if (due) returned_.insert(*due);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): only addresses are lost
    }
  }

  void open() {
    const std::scoped_lock lock(mutex_);
    if (users_ == 0 && !protect(used_, PROT_READ | PROT_WRITE)) throw std::bad_alloc();
    ++users_;
  }

  void close() noexcept {
    const std::scoped_lock lock(mutex_);
    if (--users_ == 0) protect(used_, PROT_NONE);
  }

  std::optional<Region> block_at(const void* address) {
    const std::scoped_lock lock(mutex_);
    const auto below = blocks_.lower_bound(static_cast<const std::byte*>(address));
    if (below == blocks_.end() || address >= below->first + below->second) return std::nullopt;
    return Region::linear(below->first, below->second);
  }

 private:
  bool protect(std::size_t used, int protection) const { return mprotect(start_, used + kMargin, protection) == 0; }

  std::byte* start_ = nullptr;
  std::mutex mutex_;
  Quarantine<std::pair<std::size_t, std::byte*>> quarantine_;
  std::size_t used_ = kMargin;
  std::size_t users_ = 0;
  std::map<const std::byte*, std::size_t, std::greater<>> blocks_;  // their sizes
  std::multimap<std::size_t, std::byte*> returned_;                 // by their room, the oldest first
};

}  // namespace

ProtectedMemory::Access::Access() { Range::instance().open(); }
ProtectedMemory::Access::~Access() { Range::instance().close(); }

ProtectedMemory::ProtectedMemory(std::size_t size, std::size_t alignment)
    : start_(Range::instance().take(size, alignment)) {}

ProtectedMemory::~ProtectedMemory() {
  if (start_ != nullptr) Range::instance().give_back(start_);
}

bool ProtectedMemory::is_in_range(const void* address) noexcept {
  const std::size_t size = range_size;
  return reinterpret_cast<std::uintptr_t>(address) - range_start < size;
}

std::optional<Region> ProtectedMemory::block_at(const void* address) { return Range::instance().block_at(address); }

}  // namespace refcl
