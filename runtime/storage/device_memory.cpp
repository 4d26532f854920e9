#include "runtime/storage/device_memory.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "runtime/storage/protected_memory.hpp"
#include "runtime/storage/quarantine.hpp"
#include "support/immortal.hpp"
#include "support/sanitizers.hpp"

namespace refcl {
namespace {

constexpr std::size_t kPage = 4096;
constexpr std::size_t kMargin = DeviceMemory::kMargin;

constexpr std::uintptr_t kFirstAddress = 0x2b5d'a700'0000;
constexpr std::uintptr_t kSpan = std::uintptr_t{1} << 44;
std::atomic<std::uintptr_t> used = 0;  // of the addresses, which start anew after kSpan

std::size_t round_up(std::size_t size, std::size_t step) { return (size + step - 1) / step * step; }

// Linux puts the executable and the heap above 0x5500'0000'0000, or near 0, and all else at the top. The address is
// only a hint, so it reserves nothing, and where it is taken the system chooses another.
std::byte* map_pages(std::size_t size) {
  if (size > kSpan) return nullptr;
  const std::size_t total = round_up(size, kPage) + 2 * kMargin;
  void* const hint = reinterpret_cast<void*>(kFirstAddress + used.fetch_add(total) % kSpan);
  void* const pages = mmap(hint, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return pages != MAP_FAILED ? static_cast<std::byte*>(pages) + kMargin : nullptr;
}

void unmap_pages(std::byte* start, std::size_t size) { munmap(start - kMargin, round_up(size, kPage) + 2 * kMargin); }

}  // namespace

// Pages that are cut into blocks of one size.
struct DeviceMemory::Slab {
  static constexpr std::size_t kLeastBytes = std::size_t{1} << 20;
  static constexpr std::size_t kLeastBlocks = 4;

  explicit Slab(std::size_t block_size) : block_size(block_size) {
    returned.reserve(capacity);
    start = map_pages(size());
    if (start == nullptr) return;
    sanitizers::set_leak_root(start, size(), true);
    sanitizers::set_addressable(start, size(), false);
  }
  ~Slab() {
    if (start == nullptr) return;
    sanitizers::set_addressable(start, size(), true);
    sanitizers::set_leak_root(start, size(), false);
    unmap_pages(start, size());
  }
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;

  std::size_t size() const { return capacity * block_size; }
  bool is_full() const { return ever_used == capacity && returned.empty(); }
  bool is_empty() const { return returned.size() == ever_used; }

  const std::size_t block_size;
  const std::size_t capacity = std::max(kLeastBytes / block_size, kLeastBlocks);
  std::byte* start = nullptr;
  std::size_t ever_used = 0;  // the blocks from the start that have been handed out
  std::vector<std::byte*> returned;
};

class DeviceMemory::Pool {
 public:
  static Pool& instance() {
    static Immortal<Pool> pool;
    return *pool;
  }

  Pool() {
    const auto unlock = [] { instance().mutex_.unlock(); };
    pthread_atfork([] { instance().mutex_.lock(); }, unlock, unlock);
  }

  // Returns whether the block has been used before.
  bool take(DeviceMemory& block) {
    // Four sizes to each power of two.
    const std::size_t block_size = round_up(block.size_, std::max<std::size_t>(std::bit_floor(block.size_) / 4, 64));
    const std::scoped_lock lock(mutex_);
    std::list<Slab>& slabs = with_room_[block_size];
    if (slabs.empty() && slabs.emplace_front(block_size).start == nullptr) {
      slabs.clear();
      return false;
    }
    Slab& slab = *(block.slab_ = slabs.begin());
    const bool is_reused = !slab.returned.empty();
    block.start_ = is_reused ? slab.returned.back() : slab.start + slab.ever_used++ * block_size;
    if (is_reused) slab.returned.pop_back();
    if (slab.is_full()) full_.splice(full_.end(), slabs, block.slab_);
    return is_reused;
  }

  // Each size keeps its last slab, so that a loop which makes and releases a buffer makes no system call.
  void give_back(const DeviceMemory& block) noexcept {
    std::list<Slab> unneeded;
    const std::scoped_lock lock(mutex_);
    const auto due = quarantine_.pass({block.slab_, block.start_});
    if (!due) return;
    const auto [slab, start] = *due;
    std::list<Slab>& slabs = with_room_.find(slab->block_size)->second;
    if (slab->is_full()) slabs.splice(slabs.begin(), full_, slab);
    slab->returned.push_back(start);
    if (slab->is_empty() && slabs.size() > 1) unneeded.splice(unneeded.end(), slabs, slab);
  }

 private:
  std::mutex mutex_;
  std::map<std::size_t, std::list<Slab>> with_room_;  // by the size of their blocks
  std::list<Slab> full_;
  Quarantine<std::pair<std::list<Slab>::iterator, std::byte*>> quarantine_;
};

DeviceMemory::DeviceMemory(std::size_t size) : size_(size) {
  if (size >= kSmallestMapping) {
    start_ = map_pages(size);
    return;
  }
  const bool is_reused = Pool::instance().take(*this);
  if (start_ != nullptr) sanitizers::set_addressable(start_, size, true);
  if (is_reused) std::memset(start_, 0, size);
}

bool DeviceMemory::is_in_range(const void* address) noexcept {
  return reinterpret_cast<std::uintptr_t>(address) - kFirstAddress < std::min(used.load(), kSpan) ||
         ProtectedMemory::is_in_range(address);
}

DeviceMemory::~DeviceMemory() {
  if (start_ == nullptr) return;
  if (size_ >= kSmallestMapping) {
    unmap_pages(start_, size_);
    return;
  }
  sanitizers::set_addressable(start_, size_, false);
  Pool::instance().give_back(*this);
}

}  // namespace refcl
