// Seeded choices. The standard library's distributions differ between its versions, so none is used.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <numeric>
#include <random>
#include <vector>

namespace refcl::fuzz {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  int below(std::size_t limit) { return static_cast<int>(bits() % limit); }
  int between(int least, int most) { return least + below(most - least + 1); }
  double fraction() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  bool chance(double probability) { return fraction() < probability; }

  template <class Range>
  auto among(const Range& range) {
    return *std::next(std::begin(range), below(std::size(range)));
  }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return among(choices);
  }

  // `count` different numbers below `limit`, in any order.
  std::vector<int> sample(int limit, int count) {
    std::vector<int> numbers(limit);
    std::iota(numbers.begin(), numbers.end(), 0);
    for (int at = 0; at < count; ++at) std::swap(numbers[at], numbers[between(at, limit - 1)]);
    numbers.resize(count);
    return numbers;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace refcl::fuzz
