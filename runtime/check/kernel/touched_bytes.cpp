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
  std::size_t first = SIZE_MAX;
  std::size_t end = 0;
  for (Words& shard : shards_) {
    shard.for_each_block([&](std::size_t start, auto block) {
      first = std::min(first, start);
      end = std::max(end, start + block.size());
    });
  }
  if (end == 0) return {};
  std::vector<std::uint64_t> words(end - first);
  for (Words& shard : shards_) {
    shard.for_each_block([&](std::size_t start, auto block) {
      for (const auto& word : block) words[start++ - first] |= word.load(std::memory_order_relaxed);
    });
  }
  return {first, std::move(words)};
}

}  // namespace refcl::check::kernel
