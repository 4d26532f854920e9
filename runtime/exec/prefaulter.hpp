// Has the system back new storage with pages while the application goes on to build its kernels and prepare its data.
// Otherwise the first launch on a buffer takes the page faults, which often cost more than the kernel.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "runtime/exec/dispatcher.hpp"
#include "runtime/storage/storage.hpp"

namespace refcl {

// Like a dispatcher, it is never destroyed.
class Prefaulter {
 public:
  // Smaller storage has too few pages to matter. Larger storage may well be a pool, most of which is never used.
  static constexpr std::size_t kSmallest = std::size_t{128} << 10;
  static constexpr std::size_t kLargest = std::size_t{256} << 20;

  // It takes no more storage while `budget` bytes of what it has taken are alive, since they may never be used.
  explicit Prefaulter(std::uint64_t budget) : budget_(budget) {}

  // Returns whether it has taken the storage. That changes no byte, and does not keep the storage alive.
  bool add(const Storage& storage);

 private:
  const std::uint64_t budget_;
  std::atomic<std::uint64_t> taken_ = 0;
  Dispatcher thread_{"refcl-prefault"};
};

}  // namespace refcl
