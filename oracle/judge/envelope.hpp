// Places the driver's value of each element, read as one type, among the values that experiments gave it.
#pragma once

#include <optional>

#include "oracle/judge/ranges.hpp"

namespace refcl::oracle {

// What the user grants on top.
struct Tolerance {
  std::uint64_t ulps = 0;
  double absolute = 0;
  double relative = 0;
};

struct Sample {
  enum class Kind {
    legal,      // a driver may give it
    magnified,  // with errors many times their bounds, to show which elements follow them
    doubtful,   // with errors somewhat beyond their bounds: what it reaches is not proof of a fault
  };

  Kind kind = Kind::legal;
  bool is_random = false;
};

class Envelope {
 public:
  // Both views must outlive it.
  Envelope(ElementType type, bool is_guess, std::string_view reference, std::string_view found,
           const Tolerance& tolerance);

  const ElementType& type() const { return type_; }
  std::uint64_t count() const { return found_.size() >> std::countr_zero(type_.size); }

  // Legal samples come first.
  void add(std::string_view bytes, Sample sample);
  // After each legal one, for the elements of which is_allowed is still to be asked.
  void note_neighbour(std::string_view bytes, std::uint64_t index);

  const Ranges& legal() const { return legal_; }
  const Ranges& widest() const { return doubtful_ ? *doubtful_ : legal_; }

  // A legal run gave the value, or gave values on both sides of it while the element follows the errors steadily.
  bool is_allowed(std::uint64_t index) const;
  // It is just outside its range, as a legal run that has not been tried may be.
  bool is_near(std::uint64_t index) const;
  // Nothing proves it wrong.
  bool is_possible(std::uint64_t index) const;
  // The ranks of the values of which that holds.
  Span possible_span(std::uint64_t index) const;

  long double distance(std::uint64_t index) const { return legal_.distance(index, type_.bits_at(found_, index)); }

 private:
  bool is_narrow(Span span) const;
  bool follows_errors(std::uint64_t index) const;
  Span tolerated(Span span) const;

  const ElementType type_;
  const bool is_guess_;
  const std::string_view reference_;
  const std::string_view found_;
  const Tolerance tolerance_;
  Ranges legal_;
  std::optional<Ranges> magnified_;
  std::optional<Ranges> doubtful_;
  // The legal values that are nearest to the found one, on each side that has any.
  std::string below_;
  std::string above_;
};

}  // namespace refcl::oracle
