// Keeps freed blocks from being used again at once, so that the checker can tell a stale pointer from a new one.
#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <utility>

namespace refcl {

inline std::atomic<bool> quarantines_freed_memory = false;

template <class Block>
class Quarantine {
 public:
  // Returns the block that may be used again now, if any.
  std::optional<Block> pass(Block freed) noexcept {
    if (!quarantines_freed_memory) return freed;
    next_ = (next_ + 1) % blocks_.size();
    return std::exchange(blocks_[next_], freed);
  }

 private:
  std::array<std::optional<Block>, 64> blocks_;
  std::size_t next_ = 0;
};

}  // namespace refcl
