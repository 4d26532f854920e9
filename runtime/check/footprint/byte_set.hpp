// A set of the bytes of one storage, by offset: a bitmap that is kept as runs of equal words. A long stretch costs no
// more than a short one, and the gaps cost nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace refcl::check {

class ByteSet {
 public:
  struct Summary {
    std::size_t first;
    std::size_t last;
    std::size_t count;
  };

  static constexpr std::size_t kWordSize = 64;  // bit b of word w stands for byte 64 * w + b

  bool empty() const { return runs_.empty(); }
  std::optional<Summary> summary() const;
  std::size_t cost() const { return runs_.size() * sizeof(Run); }  // in bytes of memory

  // Adds `count` words that are all `bits`, and that come after every word of the set.
  void append(std::size_t first_word, std::size_t count, std::uint64_t bits);

  void add(std::size_t begin, std::size_t end);
  void add(const ByteSet& other);
  void remove(const ByteSet& other);
  bool contains(std::size_t offset) const;
  ByteSet common_with(const ByteSet& other) const;

  // In ascending order. A run may begin where the one before it ends.
  void for_each_run(const std::function<void(std::size_t begin, std::size_t end)>& visit) const;

 private:
  struct Run {
    std::size_t first;  // words
    std::size_t end;
    std::uint64_t bits;  // not zero
  };
  using Runs = std::span<const Run>;
  using Operator = std::uint64_t (*)(std::uint64_t, std::uint64_t);

  static ByteSet combine(Runs one, Runs other, Operator apply);

  // Those that overlap or touch the stretch from the other set's first word to its last.
  Runs runs_near(const ByteSet& other) const;
  void update(const ByteSet& other, Operator apply);

  std::vector<Run> runs_;
};

}  // namespace refcl::check
