// What is known about each element of one output in which the driver's result differs from refcl's.
#pragma once

#include <list>

#include "oracle/judge/envelope.hpp"
#include "oracle/judge/reasons.hpp"
#include "oracle/judge/runs.hpp"
#include "oracle/replay/outputs.hpp"

namespace refcl::oracle {

class Evidence {
 public:
  // Both views must outlive it.
  Evidence(Output output, std::string_view reference, std::string_view found, const Tolerance& tolerance);

  const Output& output() const { return output_; }

  // `freedom` is the one that the experiment used, if it used only one.
  void add(std::string_view bytes, Sample sample, std::optional<Freedom> freedom = std::nullopt);

  // For an element that cannot be held against the driver, whatever its value. The first excuse stays.
  void excuse(std::uint64_t index, Excuse excuse);
  Excuse excuse_of(std::uint64_t index) const { return excuses_.empty() ? Excuse::none : excuses_[index]; }

  // The elements that differ and have not been shown to be allowed, in ascending order.
  const std::vector<std::uint64_t>& unexplained() const { return unexplained_; }
  Runs unexplained_bytes() const;  // in the block
  bool has_unexcused() const;
  bool has_distant_element() const;
  std::uint64_t differing() const { return differing_.size(); }

  // Whether random experiments have found values that the others did not, and whether the latest still did.
  bool is_sampled() const;
  bool is_unsettled() const;

  // After the last experiment. Allows the elements just outside their ranges if legal runs have as many, and excuses
  // those that nothing proves wrong.
  void weigh_outliers(bool counts_outliers);

  // For each allowed element that differs, a bit for each Freedom that alone has moved it.
  std::vector<std::uint32_t> movers() const;

  // Of the types that the output may really have, that in which the experiments have moved it least.
  const Envelope& steadiest() const;

 private:
  using Test = bool (Envelope::*)(std::uint64_t) const;

  // Whether the test holds for an element's bytes when they are read as a type that they may well have.
  bool holds(Test test, std::uint64_t index, bool is_of_legal_runs) const;
  void note_neighbours(std::string_view bytes, std::uint64_t index);

  const Output output_;
  const std::string_view reference_;
  std::list<Envelope> envelopes_;
  std::vector<std::uint64_t> differing_;
  std::vector<std::uint32_t> movers_;  // of each of those
  std::vector<std::uint64_t> unexplained_;
  std::vector<Excuse> excuses_;  // by element, once there is any
};

}  // namespace refcl::oracle
