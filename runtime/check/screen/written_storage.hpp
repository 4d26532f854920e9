// A storage that a screened launch may write: how the launch's groups have used each cell, and what it held before.
#pragma once

#include <atomic>

#include "runtime/check/footprint/byte_set.hpp"
#include "runtime/check/kernel/sparse_array.hpp"
#include "runtime/check/screen/line.hpp"
#include "runtime/storage/storage.hpp"

namespace refcl::check::screen {

// Thread-safe. Any function may throw std::bad_alloc.
class WrittenStorage {
 public:
  // Each of a launch has another number.
  WrittenStorage(Ref<Storage> storage, unsigned cell_shift, std::uint16_t number);
  WrittenStorage(const WrittenStorage&) = delete;
  WrittenStorage& operator=(const WrittenStorage&) = delete;
  ~WrittenStorage();

  // Differs from that of any other line of the launch.
  std::uint64_t key_of(std::uint64_t line) const { return first_key_ + line; }

  // Adds one group's uses of the line, of which it has added `earlier` before. Returns the uses by all groups.
  Uses claim(std::uint64_t line, const Uses& uses, const Uses& earlier);

  // Before a write, so that `restore` can take it back.
  void save(std::uint64_t line) {
    const std::size_t block = (line * kLineSize << cell_shift_) / kBlockSize;
    if (savings_[block].load(std::memory_order_acquire) != Saving::done) save_block(block);
  }

  // Once no group runs any more. The bytes must have been saved.
  void restore(const ByteSet& bytes) const;

 private:
  static constexpr std::size_t kBlockSize = 2048;  // no line is longer
  enum class Saving : std::uint8_t { not_begun, begun, done };

  void save_block(std::size_t block);

  const Ref<Storage> storage_;
  const unsigned cell_shift_;
  const std::uint64_t first_key_;
  kernel::SparseArray<std::atomic<std::uint64_t>, 1024> uses_;  // by line
  kernel::SparseArray<std::atomic<Saving>, 1024> savings_;      // by block
  Ref<Storage> backup_;
};

}  // namespace refcl::check::screen
