// Finds out, by running a command again in other legal ways, which differences the specification allows.
#pragma once

#include <list>

#include "oracle/judge/envelope.hpp"
#include "oracle/judge/reference.hpp"

namespace refcl::oracle {

// What is allowed in one output.
class AllowedValues {
 public:
  AllowedValues(Output output, std::string_view reference, std::string_view found, const Tolerance& tolerance);

  const Output& output() const { return output_; }

  void add(const trace::Snapshot& results, Envelope::Sample sample);
  void for_each_envelope(const std::function<void(Envelope&)>& change);

  // These are of the elements that were found, by their index in the output's type.
  bool explains(std::uint64_t index) const { return !std::ranges::binary_search(unexplained_, index); }
  std::uint64_t unexplained() const { return unexplained_.size(); }

  // Whether the latest experiments still had outliers of their own.
  bool is_unsettled() const { return steadiest().allowance().count != 0; }
  void grant_outliers();

  // Of the types that the output may really have, that in which the experiments have moved it least.
  const Envelope& steadiest() const;

 private:
  void look_again();

  const Output output_;
  const std::string_view found_;
  std::list<Envelope> envelopes_;
  std::vector<std::uint64_t> unexplained_;
};

inline constexpr std::string_view kOrderOfAtomics = "the order of atomics";

struct Investigation {
  std::list<AllowedValues> allowed_values;
  std::vector<std::string> reasons;  // the freedoms that explained something
  std::uint64_t experiments = 0;
};

// With `is_exhaustive`, all outputs get all experiments. Otherwise it ends as soon as all of `found` is explained.
// A block that is empty in `found` is taken to be as in the outcome. Both must outlive the result.
Investigation investigate(Reference& reference, const Case& subject, const Outcome& outcome,
                          const trace::Snapshot& found, const Tolerance& tolerance, bool is_exhaustive);

}  // namespace refcl::oracle
