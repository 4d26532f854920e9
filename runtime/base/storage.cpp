#include "runtime/base/storage.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <memory>

namespace refcl {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

// From this size on, fresh pages from the kernel are cheaper than clearing the heap's, and cost nothing if unused.
constexpr std::size_t kSmallestMapping = kHugePage;

// Kernels that stray just outside a buffer pass on GPUs, whose allocations are coarse. The margin keeps them off
// the allocator's records and off unmapped pages.
constexpr std::size_t kHeapMargin = 128;
constexpr std::size_t kMappingMargin = std::size_t{64} << 10;

}  // namespace

Ref<Storage> Storage::allocate(std::size_t size, std::size_t alignment) {
  const bool mapped = size >= kSmallestMapping;
  const std::size_t margin = mapped ? kMappingMargin : kHeapMargin;
  std::size_t total = 0;
  if (__builtin_add_overflow(size, alignment + 2 * margin, &total)) return nullptr;

  auto storage = Ref<Storage>::adopt(new Storage(size));
  if (mapped) {
    void* block = mmap(nullptr, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block == MAP_FAILED) return nullptr;
    madvise(block, total, MADV_HUGEPAGE);
    storage->block_ = block;
    storage->mapped_size_ = total;
  } else {
    storage->block_ = std::calloc(total, 1);
    if (storage->block_ == nullptr) return nullptr;
  }
  void* start = static_cast<std::byte*>(storage->block_) + margin;
  std::size_t space = total - margin;
  storage->data_ = static_cast<std::byte*>(std::align(alignment, size, start, space));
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
