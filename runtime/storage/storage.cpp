#include "runtime/storage/storage.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>

namespace refcl {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

// From this size on, fresh pages from the kernel are cheaper than clearing the heap's, and cost nothing if unused.
constexpr std::size_t kSmallestMapping = kHugePage;

// Kernels that stray just outside a buffer pass on GPUs, whose allocations are coarse. The margin keeps them off
// the allocator's records and off unmapped pages.
constexpr std::size_t kHeapMargin = 128;
constexpr std::size_t kMappingMargin = std::size_t{64} << 10;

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
  return size < kSmallestMapping ? stagger % kPage : stagger;
}

}  // namespace

Ref<Storage> Storage::allocate(std::size_t size, std::size_t alignment) {
  const bool mapped = size >= kSmallestMapping;
  const std::size_t margin = mapped ? kMappingMargin : kHeapMargin;
  const std::size_t boundary = mapped ? kHugePage : 1;
  const std::size_t stagger = next_stagger(size);
  std::size_t total = 0;
  if (__builtin_add_overflow(size, boundary + stagger + alignment + 2 * margin, &total)) return nullptr;

  auto storage = Ref<Storage>::adopt(new Storage(size));
  void* block = mapped
                    ? mmap(nullptr, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                    : std::calloc(total, 1);
  if (block == MAP_FAILED || block == nullptr) return nullptr;
  storage->block_ = block;
  storage->mapped_size_ = mapped ? total : 0;
  std::byte* start = align_up(static_cast<std::byte*>(block) + margin, boundary);
  storage->data_ = align_up(start + stagger, alignment);
  // Only an aligned stretch of its whole size becomes a huge page, so the last bytes waste none.
  if (mapped) madvise(start, static_cast<std::size_t>(storage->data_ + size - start), MADV_HUGEPAGE);
  return storage;
}

Ref<Storage> Storage::borrow(void* data, std::size_t size) {
  auto storage = Ref<Storage>::adopt(new Storage(size));
  storage->data_ = static_cast<std::byte*>(data);
  return storage;
}

Storage::~Storage() {
  if (mapped_size_ != 0) {
    munmap(block_, mapped_size_);
  } else {
    std::free(block_);
  }
}

}  // namespace refcl
