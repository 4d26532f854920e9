// A set of the bytes of one storage, by offset: a bitmap of the stretch between its lowest and its highest member.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace refcl::check {

class ByteSet {
 public:
  struct Summary {
    std::size_t first;
    std::size_t last;
    std::size_t count;
  };

  ByteSet() = default;
  // Bit b of words[w] stands for byte 64 * (first_word + w) + b.
  ByteSet(std::size_t first_word, std::vector<std::uint64_t> words);

  bool empty() const { return words_.empty(); }
  std::optional<Summary> summary() const;
  std::size_t cost() const { return words_.size() * sizeof(std::uint64_t); }  // in bytes of memory

  void add(std::size_t begin, std::size_t end);
  void add(const ByteSet& other);
  void remove(const ByteSet& other);
  bool contains(std::size_t offset) const;
  ByteSet common_with(const ByteSet& other) const;

  // In ascending order. A run may begin where the one before it ends.
  void for_each_run(const std::function<void(std::size_t begin, std::size_t end)>& visit) const;

 private:
  std::size_t end_word() const { return first_word_ + words_.size(); }
  void cover(std::size_t first_word, std::size_t end_word);
  void trim();

  std::size_t first_word_ = 0;
  std::vector<std::uint64_t> words_;  // neither the first nor the last is zero
};

}  // namespace refcl::check
