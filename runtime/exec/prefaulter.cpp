#include "runtime/exec/prefaulter.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <system_error>

namespace refcl {
namespace {

// Backwards, away from a transfer that has begun at the start. Each step is a huge page at most, because the process
// can map nothing meanwhile. The storage may end during a step; its addresses then belong to no mapping, or to a slab.
void populate(std::uintptr_t start, std::uintptr_t end, const std::weak_ptr<void>& while_alive) {
  constexpr std::uintptr_t kPage = 4096;
  constexpr std::uintptr_t kStep = std::uintptr_t{2} << 20;
  while (end > start && !while_alive.expired()) {
    const std::uintptr_t first = std::max(start / kPage * kPage, (end - 1) / kStep * kStep);
    if (madvise(reinterpret_cast<void*>(first), end - first, MADV_POPULATE_WRITE) != 0) return;
    end = first;
  }
}

// A storage's part of the budget, which ends with the storage.
class Share {
 public:
  Share(std::atomic<std::uint64_t>& taken, std::size_t size) : taken_(taken), size_(size) { taken_ += size_; }
  ~Share() { taken_ -= size_; }
  Share(const Share&) = delete;
  Share& operator=(const Share&) = delete;

 private:
  std::atomic<std::uint64_t>& taken_;
  const std::size_t size_;
};

}  // namespace

bool Prefaulter::add(const Storage& storage) {
  if (storage.size() < kSmallest || storage.size() > kLargest || !DeviceMemory::is_in_range(storage.data()))
    return false;
  const auto share = std::make_shared<Share>(taken_, storage.size());
  if (taken_ > budget_) return false;
  try {
    thread_.start();
  } catch (const std::system_error&) {
    return false;
  }
  storage.attachments().get<std::shared_ptr<Share>>(share);
  const auto start = reinterpret_cast<std::uintptr_t>(storage.data());
  thread_.post(std::bind_front(populate, start, start + storage.size(), std::weak_ptr<void>(share)));
  return true;
}

}  // namespace refcl
