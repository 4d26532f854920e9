// Collects the bytes of a storage that the threads of a launch touch in one way.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "runtime/check/footprint/byte_set.hpp"
#include "runtime/check/kernel/sparse_array.hpp"

namespace refcl::check::kernel {

class TouchedBytes {
 public:
  // One thread's latest stretch of bytes, which is added only when an access does not continue it.
  struct Run {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  explicit TouchedBytes(std::size_t storage_size)
      : shards_{Words(storage_size / kBits + 1), Words(storage_size / kBits + 1), Words(storage_size / kBits + 1),
                Words(storage_size / kBits + 1)} {}

  // Returns false if that would take more than continuing the run, or seeing that the bytes are there already.
  [[gnu::always_inline]] bool add_quickly(Run& run, std::size_t begin, std::size_t end) const {
    if (begin >= run.begin && begin <= run.end) {
      run.end = std::max(run.end, end);
      return true;
    }
    const std::atomic<std::uint64_t>* word =
        end - begin <= kBits - begin % kBits ? shards_[own_shard()].find(begin / kBits) : nullptr;
    return word != nullptr && (~word->load(std::memory_order_relaxed) & bits_of(begin, end - begin)) == 0;
  }

  void add(Run& run, std::size_t begin, std::size_t end) {
    if (!add_quickly(run, begin, end)) add(std::exchange(run, {begin, end}));
  }
  void add(const Run& run);

  ByteSet to_set();

 private:
  using Words = SparseArray<std::atomic<std::uint64_t>, 2048>;
  static constexpr std::size_t kBits = 64;
  static constexpr std::size_t kShards = 4;

  // Within one word.
  static std::uint64_t bits_of(std::size_t begin, std::size_t count) {
    return ~std::uint64_t{0} >> (kBits - count) << (begin % kBits);
  }

  // Threads that scatter bits over one bitmap spend their time taking its cache lines from each other.
  static std::size_t own_shard() {
    static std::atomic<std::size_t> threads = 0;
    thread_local std::size_t number = 0;
    if (number == 0) number = ++threads;
    return number % kShards;
  }

  std::array<Words, kShards> shards_;
};

}  // namespace refcl::check::kernel
