#include "runtime/storage/storage.hpp"

#include <sys/mman.h>

#include <atomic>

namespace refcl {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

// A kernel that strays just outside a buffer damages no other.
constexpr std::size_t kMargin = 128;

// Large blocks all start at the same place in a page, and so would element i of each of a kernel's buffers. They would
// compete for one set of each cache, and a load would wait for a store to another buffer 4 KiB away. So each starts a
// little later than the one before.
std::size_t next_stagger(std::size_t size) {
  constexpr std::size_t kSmallestStaggered = std::size_t{64} << 10;
  constexpr std::size_t kPage = 4096;
  constexpr std::size_t kStep = kPage + 9 * 128;
  constexpr std::size_t kPositions = 32;
  static std::atomic<std::size_t> count = 0;
  if (size < kSmallestStaggered) return 0;
  const std::size_t stagger = count++ % kPositions * kStep;
  return size < kHugePage ? stagger % kPage : stagger;
}

}  // namespace

Ref<Storage> Storage::allocate(std::size_t size, std::size_t alignment) {
  const bool has_huge_pages = size >= kHugePage;
  const std::size_t boundary = has_huge_pages ? kHugePage : 1;
  const std::size_t stagger = next_stagger(size);
  std::size_t total = 0;
  if (__builtin_add_overflow(size, boundary + stagger + alignment + 2 * kMargin, &total)) return nullptr;

  auto storage = Ref<Storage>::adopt(new Storage(size));
  std::byte* const block = storage->memory_.emplace(total).start();
  if (block == nullptr) return nullptr;
  std::byte* start = align_up(block + kMargin, boundary);
  storage->data_ = align_up(start + stagger, alignment);
  // Only an aligned stretch of its whole size becomes a huge page, so the last bytes waste none.
  if (has_huge_pages) madvise(start, static_cast<std::size_t>(storage->data_ + size - start), MADV_HUGEPAGE);
  return storage;
}

// ProtectedMemory has the same margins.
bool Storage::is_near(const void* address) const {
  const std::size_t margin = size_ >= DeviceMemory::kSmallestMapping ? DeviceMemory::kMargin : kMargin;
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(data_) + margin <
         size_ + 2 * margin;
}

Ref<Storage> Storage::borrow(void* data, std::size_t size) {
  auto storage = Ref<Storage>::adopt(new Storage(size));
  storage->data_ = static_cast<std::byte*>(data);
  return storage;
}

}  // namespace refcl
