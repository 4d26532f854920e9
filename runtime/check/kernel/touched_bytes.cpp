#include "runtime/check/kernel/touched_bytes.hpp"

namespace refcl::check::kernel {

void TouchedBytes::add(const Run& run) {
  Words& words = shards_[own_shard()];
  for (std::size_t at = run.begin; at < run.end;) {
    const std::size_t count = std::min(run.end - at, kBits - at % kBits);
    const std::uint64_t bits = bits_of(at, count);
    std::atomic<std::uint64_t>& word = words[at / kBits];
    if ((word.load(std::memory_order_relaxed) & bits) != bits) word.fetch_or(bits, std::memory_order_relaxed);
    at += count;
  }
}

ByteSet TouchedBytes::to_set() {
  ByteSet all;
  for (Words& shard : shards_) {
    ByteSet bytes;
    shard.for_each_block([&](std::size_t start, auto block) {
      for (const auto& word : block) bytes.append(start++, 1, word.load(std::memory_order_relaxed));
    });
    all.add(bytes);
  }
  return all;
}

}  // namespace refcl::check::kernel
