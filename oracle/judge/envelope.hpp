// The values that each element of an output may have, as experiments show them.
//
// An element may lie between the lowest and the highest value that it has had, and beyond each by half their distance.
// Some kernels amplify rounding, so that every further experiment still puts a few elements outside. A driver is then
// granted as many such outliers as refcl has itself, and as far out.
#pragma once

#include <deque>
#include <vector>

#include "oracle/replay/elements.hpp"

namespace refcl::oracle {

// What the user grants on top.
struct Tolerance {
  std::uint64_t ulps = 0;
  double absolute = 0;
  double relative = 0;
};

class Envelope {
 public:
  enum class Sample {
    extreme,     // one freedom, used to its end
    reordering,  // an element that moves by more than rounding may be anything
    random,      // all freedoms by chance
  };

  struct Outliers {
    std::uint64_t count = 0;
    long double distance = 0;  // the largest, from the reference
  };

  // The reference must outlive it. Bytes beyond the last whole element are ignored.
  // If the type is a guess, a change that spares an element's lowest byte is taken to be that of a narrower neighbour.
  Envelope(ElementType type, bool is_guess, std::string_view reference, const Tolerance& tolerance);

  const ElementType& type() const { return type_; }
  std::uint64_t count() const { return reference_.size() / type_.size; }

  void add(std::string_view bytes, Sample sample);
  void set_free(std::uint64_t index) { is_free_[index] = true; }
  void widen(std::uint64_t index, std::uint64_t bits);

  // As ranks, with the margin and the tolerance.
  std::pair<std::uint64_t, std::uint64_t> bounds(std::uint64_t index) const;
  bool admits(std::uint64_t index, std::uint64_t bits) const;

  long double distance(std::uint64_t index, std::uint64_t bits) const;
  // Zero while the random samples are few, and when the latest of them had none.
  Outliers allowance() const;

 private:
  const ElementType type_;
  const bool is_guess_;
  const std::string_view reference_;
  const Tolerance tolerance_;
  std::string lowest_;
  std::string highest_;
  std::vector<bool> is_free_;
  std::uint64_t random_samples_ = 0;
  std::deque<Outliers> latest_;
};

}  // namespace refcl::oracle
