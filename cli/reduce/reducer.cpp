#include "cli/reduce/reducer.hpp"

#include "cli/support/parallel.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;
using oracle::Candidate;

// A step may take this much longer than it did for the best launch before it counts as endless.
constexpr double kPatience = 3;
constexpr Seconds kLeastPatience(2);
// A variant counts as hanging this soon. So the result needs a longer run, to be sure.
constexpr Seconds kHangWhileReducing(3);

}  // namespace

Reducer::Reducer(const Trials& trials, fs::path scratch, Candidate start, const Trial& first, unsigned jobs,
                 Deadline deadline)
    : trials_(trials), scratch_(std::move(scratch)), jobs_(jobs), deadline_(deadline), best_(std::move(start)) {
  fs::create_directories(scratch_);
  keep(first, true);
}

bool Reducer::take(const Candidate& candidate) { return take_first({&candidate, 1}).has_value(); }

void Reducer::run(const std::function<void()>& after_each_try) {
  oracle::Reduction(best_, trial_.survey, jobs_, [&](std::span<const Candidate> candidates) {
    auto success = take_first(candidates);
    after_each_try();
    return success;
  }).run();
}

std::optional<oracle::Reduction::Success> Reducer::take_first(std::span<const Candidate> candidates) {
  if (deadline_.is_over()) throw OutOfTime();
  std::vector<Trial> trials;
  for_each_in_order(
      candidates.size(), jobs_,
      [&](std::size_t job) {
        return trials_.run(candidates[job], &trial_.survey, scratch_ / std::to_string(job), patience_);
      },
      [&](Trial trial) { trials.push_back(std::move(trial)); });
  tries_ += trials.size();
  const auto found = std::ranges::find(trials, trial_.symptom, &Trial::symptom);
  if (found == trials.end()) return std::nullopt;
  const auto index = static_cast<std::size_t>(found - trials.begin());
  keep(*found, candidates[index].source() != best_.source());
  best_ = candidates[index];
  return oracle::Reduction::Success{index, found->survey};
}

void Reducer::keep(const Trial& trial, bool is_new_source) {
  trial_ = trial;
  trial_.trace = scratch_ / "best.trace";
  fs::copy_file(trial.trace, trial_.trace, fs::copy_options::overwrite_existing);
  // Caches serve a launch whose source has not changed, so its times say little.
  for (std::size_t step = 0; step < patience_.size(); ++step)
    patience_[step] =
        std::max(kLeastPatience + kPatience * trial.times[step], is_new_source ? Seconds() : patience_[step]);
  if (trial.symptom.kind == Symptom::Kind::hang) patience_[1] = kHangWhileReducing;
  is_saved_ = false;
}

bool Reducer::save(ResultFolder& result) {
  if (std::exchange(is_saved_, true)) return false;
  const fs::path program = scratch_ / "program";
  fs::remove_all(program);
  trials_.extract(trial_, program);
  result.replace(best_, program);
  return true;
}

}  // namespace refcl::cli
