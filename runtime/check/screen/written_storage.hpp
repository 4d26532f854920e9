// A storage that a screened launch may write: how the launch's groups have used each cell, and what it held before.
#pragma once

#include <atomic>
#include <bit>

#include "runtime/check/screen/backup.hpp"
#include "runtime/check/screen/line.hpp"

namespace refcl::check::screen {

// Thread-safe. Any function may throw std::bad_alloc.
class WrittenStorage {
 public:
  // Each of a launch has another number.
  WrittenStorage(const Storage& storage, unsigned cell_shift, std::uint16_t number)
      : backup(storage),
        first_key_(std::uint64_t{number} << 48),
        uses_((storage.size() >> cell_shift) / kLineSize + 1) {}

  // Differs from that of any other line of the launch.
  std::uint64_t key_of(std::uint64_t line) const { return first_key_ + line; }

  // Adds one group's uses of the line, of which it has added `earlier` before. Returns the uses by all groups.
  Uses claim(std::uint64_t line, const Uses& uses, const Uses& earlier) {
    std::atomic<std::uint64_t>& word = uses_[line];
    for (std::uint64_t old = word.load(std::memory_order_relaxed);;) {
      const Uses more{.shared = static_cast<Cells>(uses.any() & ~earlier.any() & std::bit_cast<Uses>(old).any())};
      const std::uint64_t all = old | std::bit_cast<std::uint64_t>(uses) | std::bit_cast<std::uint64_t>(more);
      if (all == old || word.compare_exchange_weak(old, all, std::memory_order_relaxed))
        return std::bit_cast<Uses>(all);
    }
  }

  Backup backup;

 private:
  const std::uint64_t first_key_;
  kernel::SparseArray<std::atomic<std::uint64_t>, 1024> uses_;  // by line
};

}  // namespace refcl::check::screen
