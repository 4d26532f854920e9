// Says of each element in which the driver differs from one run of refcl whether it is allowed, wrong, or neither.
#pragma once

#include "oracle/judge/envelope.hpp"
#include "oracle/judge/reasons.hpp"
#include "oracle/judge/reference.hpp"
#include "oracle/replay/difference.hpp"

namespace refcl::oracle {

// What an output must hold after its command, for a program that checks it.
struct Expectation {
  Expectation(Output output, ElementType type, std::string_view reference)
      : output(std::move(output)), type(type), reference(reference), lowest(reference), highest(reference) {}

  // An empty span changes nothing.
  void widen(std::uint64_t index, Span span);

  Output output;
  ElementType type;  // of the two bounds, which are both the reference where there is no freedom
  std::string reference;
  std::string lowest;
  std::string highest;
  std::uint64_t outliers = 0;  // the elements that may lie outside
};

struct Investigation {
  std::uint64_t count(Excuse excuse) const { return unexplained[static_cast<std::size_t>(excuse)]; }
  std::uint64_t wrong() const { return count(Excuse::none); }
  std::uint64_t not_judged() const;
  bool allows_all() const { return wrong() + count(Excuse::undefined) + not_judged() == 0; }

  std::vector<Difference> differences = {};                         // the gravest first
  std::vector<Freedom> reasons = {};                                // for the elements that are allowed
  std::array<std::uint64_t, kExcuseTexts.size()> unexplained = {};  // the other elements, by their Excuse
  std::vector<Runs> undefined = {};                                 // by block: those with Excuse::undefined
  bool is_reordered = false;  // the differences show the driver's records in refcl's order
  std::vector<Expectation> expectations = {};

  std::uint64_t experiments = 0;
  Observations kernel = {};  // if there were any
};

struct Inquiry {
  Tolerance tolerance;
  bool may_experiment = true;
  bool is_exhaustive = false;  // all outputs get all experiments, and an expectation
  // If it is set, the outcome has no marks and no atomics, and the answer counts only if it allows all.
  std::optional<std::uint64_t> most_experiments = std::nullopt;
  // By block: the bytes that an untried layout may change. Empty if there is none.
  std::vector<Runs> open_to_layout = {};
};

// `outcome` is the check of the case, without an error. It gives the layout of all experiments.
Investigation investigate(Reference& reference, const Case& subject, const Outcome& outcome, const Inquiry& inquiry);

}  // namespace refcl::oracle
