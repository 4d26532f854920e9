// Collects the bytes of a storage that the threads of a launch touch in one way.
#pragma once

#include <cstdint>
#include <utility>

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

  // Returns false if that would take more than continuing the run, or seeing that the bytes are there already.
  [[gnu::always_inline]] bool add_quickly(Run& run, std::size_t begin, std::size_t end) const {
    if (begin >= run.begin && begin <= run.end) {
      run.end = std::max(run.end, end);
      return true;
    }
    const std::atomic<std::uint64_t>* word =
        end - begin <= kBits - begin % kBits ? words_.find(begin / kBits) : nullptr;
    return word != nullptr && (~word->load(std::memory_order_relaxed) & bits_of(begin, end - begin)) == 0;
  }

  void add(Run& run, std::size_t begin, std::size_t end) {
    if (!add_quickly(run, begin, end)) add(std::exchange(run, {begin, end}));
  }
  void add(const Run& run);

  ByteSet to_set();

 private:
  static constexpr std::size_t kBits = 64;

  // Within one word.
  static std::uint64_t bits_of(std::size_t begin, std::size_t count) {
    return ~std::uint64_t{0} >> (kBits - count) << (begin % kBits);
  }

  SparseArray<std::atomic<std::uint64_t>, 2048> words_;
};

}  // namespace refcl::check::kernel
