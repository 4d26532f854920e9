// An order of [0, count) that a seed picks, the same on every machine, and that takes no memory.
#pragma once

#include <cstdint>
#include <numeric>

namespace refcl::abi {

class Permutation {
 public:
  // One seed in three reverses the order, which breaks every assumption of the usual one at once.
  Permutation(std::uint64_t count, std::uint64_t seed) : count_(count), first_(count - 1), stride_(count - 1) {
    if (seed % 3 == 0 || count < 2) return;
    first_ = seed / 3 % count;
    stride_ = (seed >> 32) % count;
    while (std::gcd(stride_, count) != 1) ++stride_;
  }

  std::uint64_t operator[](std::uint64_t index) const {
    return static_cast<std::uint64_t>((first_ + __uint128_t{stride_} * index) % count_);
  }

 private:
  std::uint64_t count_;
  std::uint64_t first_;
  std::uint64_t stride_;
};

}  // namespace refcl::abi
