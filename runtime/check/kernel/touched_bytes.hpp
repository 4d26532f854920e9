// Collects the bytes of a storage that the threads of a launch touch in one way.
#pragma once

#include <cstdint>

#include "runtime/check/byte_set.hpp"
#include "runtime/check/kernel/sparse_array.hpp"

namespace refcl::check::kernel {

class TouchedBytes {
 public:
  // One thread's latest stretch of bytes, which is added only when an access does not continue it.
  struct Run {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  explicit TouchedBytes(std::size_t storage_size) : words_(storage_size / kBits + 1) {}

  void add(Run& run, std::size_t begin, std::size_t end) {
    if (begin >= run.begin && begin <= run.end) {
      run.end = std::max(run.end, end);
    } else {
      add(run);
      run = {begin, end};
    }
  }
  void add(const Run& run);

  ByteSet to_set();

 private:
  static constexpr std::size_t kBits = 64;

  SparseArray<std::atomic<std::uint64_t>, 2048> words_;
};

}  // namespace refcl::check::kernel
