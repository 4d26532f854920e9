// The search for a smaller launch that still shows a driver's fault.
#pragma once

#include <functional>
#include <set>

#include "oracle/reduce/candidate.hpp"
#include "oracle/reduce/survey.hpp"

namespace refcl::oracle {

class Reduction {
 public:
  struct Success {
    std::size_t index;
    Survey survey;
  };
  // Returns the first candidate that may follow the best, and still shows the fault. It may throw to end the search.
  using Try = std::function<std::optional<Success>(std::span<const Candidate>)>;

  // At most `jobs` candidates are tried at once. Their number does not change the result.
  Reduction(Candidate start, Survey survey, unsigned jobs, Try attempt)
      : best_(std::move(start)), survey_(std::move(survey)), jobs_(jobs), try_(std::move(attempt)) {}

  // Until no change is left that keeps the fault.
  void run();

 private:
  using Kind = compiler::Edit::Kind;

  // `make` gives each of `count` candidates. Returns the number of the one that was taken.
  std::optional<std::size_t> take_first(std::size_t count, const std::function<Candidate(std::size_t)>& make);
  bool take_any(const std::vector<Candidate>& candidates);

  bool shrink_sizes();
  bool simplify_data();
  std::vector<compiler::Edit> edits_of(Kind kind, bool is_backwards) const;
  bool apply_in_chunks(Kind kind, std::size_t chunk, bool is_backwards);
  bool apply_each(Kind kind) { return apply_in_chunks(kind, 1, false); }
  bool apply_all(Kind kind);
  bool apply_most(Kind kind);
  bool remove_unused();

  Candidate best_;
  Survey survey_;
  const unsigned jobs_;
  const Try try_;
  std::set<std::size_t> tried_;
};

}  // namespace refcl::oracle
