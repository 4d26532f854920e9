// What a storage held before a launch wrote to it, for the blocks that the launch has written.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "runtime/check/footprint/byte_set.hpp"
#include "runtime/check/kernel/sparse_array.hpp"
#include "runtime/storage/storage.hpp"
#include "support/guarded.hpp"

namespace refcl::check::screen {

// Thread-safe. The storage must outlive it.
class Backup {
 public:
  static constexpr std::size_t kBlockSize = 2048;

  // What is left of a chunk of memory that one thread fills with copies.
  using Room = std::span<std::byte>;

  explicit Backup(const Storage& storage);
  Backup(const Backup&) = delete;
  Backup& operator=(const Backup&) = delete;
  ~Backup();

  // Before any write to the block that has this byte. Throws std::bad_alloc.
  void save(std::size_t offset, Room& room) {
    const Copy& copy = copies_[offset / kBlockSize];
    if (!copy.is_complete.load(std::memory_order_acquire)) save_block(offset / kBlockSize, room);
  }

  // Once no group runs any more. The bytes must have been saved.
  void restore(const ByteSet& bytes);

 private:
  struct Copy {
    std::atomic<std::byte*> bytes;  // set by the thread that makes it
    std::atomic<bool> is_complete;
  };

  void save_block(std::size_t block, Room& room);

  const Storage& storage_;
  kernel::SparseArray<Copy, 256> copies_;  // by block
  Guarded<std::vector<Ref<Storage>>> chunks_;
};

}  // namespace refcl::check::screen
