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
  WrittenStorage(Ref<Storage> storage, unsigned cell_shift);
  WrittenStorage(const WrittenStorage&) = delete;
  WrittenStorage& operator=(const WrittenStorage&) = delete;
  ~WrittenStorage();

  // For a group's first use of these cells in this way. `unused` are those that it has not used in any way.
  // Returns the uses by all groups. From then on, `restore` can take back a write of the cells.
  Uses claim(std::uint64_t line, Use use, Cells cells, Cells unused);

  // Once no group runs any more. The bytes must have been claimed for writing.
  void restore(const ByteSet& bytes) const;

 private:
  static constexpr std::size_t kBlockSize = 1024;  // no line is longer
  enum class Saving : std::uint8_t { not_begun, begun, done };

  void save(std::size_t block);

  const Ref<Storage> storage_;
  const unsigned cell_shift_;
  kernel::SparseArray<std::atomic<std::uint64_t>, 1024> uses_;  // by line
  kernel::SparseArray<std::atomic<Saving>, 1024> savings_;      // by block
  Ref<Storage> backup_;
};

}  // namespace refcl::check::screen
