// The lowest and the highest value that each element of an output has had in a series of experiments.
#pragma once

#include <deque>
#include <vector>

#include "oracle/replay/elements.hpp"

namespace refcl::oracle {

// Of ranks, with both ends.
struct Span {
  std::uint64_t low;
  std::uint64_t high;

  bool contains(std::uint64_t rank) const { return low <= rank && rank <= high; }
};

// Experiments that lean all errors one way give the true range of a result that rises or falls with each of them. For
// other results, random experiments find ever more values. Their own latest outliers then tell how many a driver may
// have, whose run is one more such experiment.
class Ranges {
 public:
  struct Outliers {
    std::uint64_t count = 0;
    std::uint64_t far_count = 0;  // of those, the ones beyond the margin too
    long double distance = 0;     // the largest of the far ones, from the reference
  };

  // The reference must outlive it. Bytes beyond the last whole element are ignored.
  Ranges(ElementType type, bool is_guess, std::string_view reference);

  void add(std::string_view bytes, bool is_random);

  // A NaN lies in no span. An element that has had no other value has an empty one.
  Span span(std::uint64_t index) const {
    const std::uint64_t low = type_.bits_at(lowest_, index);
    if (type_.is_nan(low)) return {type_.highest_rank(), 0};
    return {type_.rank(low), type_.rank(type_.bits_at(highest_, index))};
  }
  // With half of its width on each side, and at least one step.
  Span span_with_margin(std::uint64_t index) const;
  long double width(std::uint64_t index) const;
  bool contains(std::uint64_t index, std::uint64_t bits, bool with_margin = false) const;
  long double distance(std::uint64_t index, std::uint64_t bits) const;

  // Whether a random experiment has widened any range.
  bool is_sampled() const { return is_sampled_; }
  // For a series of another kind that goes on from these ranges.
  void forget_outliers() {
    random_samples_ = 0;
    latest_.clear();
  }
  // Twice the most that the latest random experiments had. Zero while those are few.
  Outliers allowance() const;

 private:
  // Integers that are read as floats are often NaNs, but seldom those that an invalid operation gives.
  bool counts_as_nan(std::uint64_t bits) const;

  ElementType type_;
  bool is_guess_;
  std::string_view reference_;
  std::string lowest_;
  std::string highest_;
  std::vector<bool> has_been_nan_;
  bool is_sampled_ = false;
  std::uint64_t random_samples_ = 0;
  std::deque<Outliers> latest_;
};

}  // namespace refcl::oracle
