// Keeps the smallest launch that has shown a fault, and tries others against it.
#pragma once

#include "cli/reduce/result_folder.hpp"
#include "cli/reduce/trial.hpp"
#include "oracle/reduce/reduction.hpp"

namespace refcl::cli {

class Deadline {
 public:
  explicit Deadline(Seconds from_now) : length_(from_now) {}

  Seconds left() const { return length_ - (std::chrono::steady_clock::now() - start_); }
  bool is_over() const { return left() <= Seconds(0); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Seconds length_;
};

struct OutOfTime : std::exception {};

class Reducer {
 public:
  // `first` is the trial of `start`, and shows a fault. `scratch` is made, and is the reducer's own.
  Reducer(const Trials& trials, std::filesystem::path scratch, oracle::Candidate start, const Trial& first,
          unsigned jobs, Deadline deadline);

  // Keeps the candidate if it has the same symptom. This and `run` throw OutOfTime and Interrupted.
  bool take(const oracle::Candidate& candidate);
  // Until no edit is left that keeps the fault.
  void run(const std::function<void()>& after_each_try = [] {});

  // Does nothing, and returns false, if the best launch has been saved already.
  bool save(ResultFolder& result);

  const oracle::Candidate& best() const { return best_; }
  const Trial& trial() const { return trial_; }
  std::uint64_t tries() const { return tries_; }

 private:
  std::optional<oracle::Reduction::Success> take_first(std::span<const oracle::Candidate> candidates);
  void keep(const Trial& trial, bool is_new_source);

  const Trials& trials_;
  const std::filesystem::path scratch_;
  const unsigned jobs_;
  const Deadline deadline_;
  StepTimes patience_ = {};
  std::uint64_t tries_ = 1;

  oracle::Candidate best_;
  Trial trial_;
  bool is_saved_ = false;
};

}  // namespace refcl::cli
