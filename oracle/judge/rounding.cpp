#include "oracle/judge/rounding.hpp"

#include <algorithm>
#include <cmath>

namespace refcl::oracle {
namespace {

using abi::variation::OpenBits;
using abi::variation::Operation;
using Bias = Variation::Bias;
using Fusion = Variation::Fusion;
using enum Sample::Kind;

constexpr std::array kLeanings = {Bias::up, Bias::down, Bias::outward, Bias::inward};
constexpr std::uint64_t kDrifts = 10;
constexpr std::uint64_t kEarlyRandomSamples = 4;
constexpr std::uint64_t kEnoughRandomSamples = 16;  // to believe that more would change nothing
constexpr std::uint64_t kMostRandomSamples = 48;
constexpr std::uint64_t kDoubtfulRandomSamples = 16;
constexpr double kMagnification = 64;

// refcl's own result may be as far from the exact one as the driver's, on the other side.
constexpr double kDoubt = 2;
// A few random experiments with errors this large reach further than any number with legal ones is likely to.
constexpr double kRandomDoubt = 4;

struct Group {
  Freedom freedom;
  std::uint32_t operations;
};

constexpr std::uint32_t bits(auto... operations) { return (bit(operations) | ...); }

constexpr auto kGroups = std::to_array<Group>({
    {Freedom::reductions, bits(Operation::reduction)},
    {Freedom::accuracy, bits(Operation::division, Operation::function, Operation::half_function)},
    {Freedom::images, bits(Operation::coordinate, Operation::pixel_read, Operation::pixel_write)},
    {Freedom::native_functions, bits(Operation::native_function)},
    {Freedom::relaxed_maths, bits(Operation::reordered, Operation::relaxed_function)},
    {Freedom::contraction, kContractions},
    {Freedom::zero_sign, bits(Operation::extremum)},
});

class Series {
 public:
  Series(Experiments& experiments, Comparison& comparison)
      : experiments_(experiments), comparison_(comparison), inexact_(experiments.among(inexact_operations())) {
    if (inexact_ != 0) operation_sets_.push_back(inexact_);
    if (comparison.has_sums() && experiments.has(Operation::accumulation))
      operation_sets_.push_back(inexact_ | bit(Operation::accumulation));
  }

  void try_legal(bool may_flush) {
    try_contraction();
    if (may_flush) run({.flushes_denormals = true}, {}, Freedom::denormals);
    for (const OpenBits choice : {OpenBits::other_sign, OpenBits::all_set}) {
      if (experiments_.has(Operation::open_bits)) run({.open_bits = choice}, {}, Freedom::open_bits);
    }
    try_each_freedom();
    for (const Bias bias : {Bias::up, Bias::down}) {
      if (may_flush && inexact_ != 0) run({.operations = inexact_, .bias = bias, .flushes_denormals = true}, {});
    }
    if (operation_sets_.empty()) return;

    for (std::uint64_t seed = 1; seed <= kEarlyRandomSamples; ++seed) try_random(seed, may_flush);
    try_magnified();
    try_approximations();
    for (std::uint64_t seed = kEarlyRandomSamples + 1; seed <= kMostRandomSamples; ++seed) {
      if (seed > kEnoughRandomSamples && !experiments_.is_narrowed() && !comparison_.wants_more_samples()) break;
      try_random(seed, may_flush);
    }
  }

  void try_doubtful() {
    if (experiments_.has_left_a_range()) try_results_out_of_range();
    for (const std::uint32_t operations : operation_sets_) {
      const bool is_accumulating = (operations & bit(Operation::accumulation)) != 0;
      for (const Bias bias : kLeanings)
        run({.operations = operations, .bias = bias, .magnification = kDoubt, .is_lenient = true}, {doubtful});
      const double magnification = comparison_.is_sampled() || is_accumulating ? kRandomDoubt : kDoubt;
      for (std::uint64_t seed = 1; seed <= kDoubtfulRandomSamples; ++seed) {
        run({.operations = operations,
             .bias = seed % 2 == 0 ? Bias::by_place : Bias::by_value,
             .seed = kMostRandomSamples + seed,
             .magnification = magnification,
             .is_lenient = true},
            {doubtful, true});
      }
    }
  }

 private:
  void run(const Variation& variation, Sample sample, std::optional<Freedom> freedom = std::nullopt) {
    if (sample.kind == doubtful ? !comparison_.needs_proof() : !comparison_.needs_explanation()) return;
    if (experiments_.is_spent()) return;
    narrow();
    Trial trial = experiments_.run(variation);
    if (!trial.observations.is_abandoned) {
      const bool is_of_sums = (variation.operations & bit(Operation::accumulation)) != 0;
      comparison_.add(std::move(trial.results), sample, is_of_sums ? Freedom::order : freedom, is_of_sums);
    } else if (sample.kind == doubtful) {
      comparison_.excuse_written(Excuse::rounding);
    }
  }

  void narrow() {
    const std::uint64_t left = comparison_.count_unexplained();
    if (!experiments_.is_worth_narrowing() || left > left_when_narrowed_ - left_when_narrowed_ / 8 - 1) return;
    left_when_narrowed_ = left;
    experiments_.narrow(comparison_.unexplained_bytes());
  }

  // These two are what most drivers do, so they often give the very bits.
  void try_contraction() {
    if (experiments_.among(kContractions) == 0) return;
    if (!experiments_.unfused().empty()) {
      comparison_.add(experiments_.unfused(), {}, Freedom::contraction);
    } else {
      run({.operations = kContractions, .fusion = Fusion::never}, {}, Freedom::contraction);
    }
    if (experiments_.among(bits(Operation::product, Operation::sum)) != 0)
      run({.operations = kContractions, .fusion = Fusion::always}, {}, Freedom::contraction);
  }

  void try_each_freedom() {
    std::vector<Group> groups;
    for (auto [freedom, operations] : kGroups) {
      if (freedom == Freedom::accuracy && experiments_.limits().is_relaxed) freedom = Freedom::relaxed_maths;
      if (experiments_.among(operations) != 0) groups.push_back({freedom, operations});
    }
    for (const auto [freedom, operations] : groups) {
      for (const Bias bias : kLeanings) run({.operations = operations, .bias = bias}, {}, freedom);
    }
    if (groups.size() == 1) only_freedom_ = groups.front().freedom;
    for (const Bias bias : kLeanings) {
      if (groups.size() > 1) run({.operations = inexact_, .bias = bias}, {});
    }
  }

  // The errors of another order of additions do not lean one way, so they get no bias by place.
  void try_random(std::uint64_t seed, bool may_flush) {
    for (const std::uint32_t operations : operation_sets_) {
      const bool is_by_place = seed % 2 == 0 && operations == inexact_;
      run({.operations = operations,
           .bias = is_by_place ? Bias::by_place : Bias::by_value,
           .fusion = seed % 4 == 0 ? Fusion::by_place : Fusion::by_bias,
           .seed = seed,
           .flushes_denormals = may_flush && seed % 3 == 0},
          {legal, true}, may_flush ? std::nullopt : only_freedom_);
    }
  }

  void try_magnified() {
    for (const std::uint32_t operations : operation_sets_) {
      for (const Bias bias : {Bias::up, Bias::down})
        run({.operations = operations, .bias = bias, .magnification = kMagnification}, {magnified});
      for (std::uint64_t seed = 1; seed <= 6; ++seed) {
        const Bias bias = seed % 2 == 0 ? Bias::by_place : Bias::by_value;
        run({.operations = operations, .bias = bias, .seed = seed, .magnification = kMagnification}, {magnified});
      }
    }
  }

  // Drivers stay far within most bounds, where even a kernel with jumps may give their very bits. Their errors also
  // drift.
  void try_approximations() {
    const std::uint32_t operations = inexact_ & ~(kContractions | bit(Operation::extremum));
    if (operations == 0) return;
    for (const double ulps : {1, 2, 64}) {
      for (const Bias bias : {Bias::up, Bias::down})
        run({.operations = operations, .bias = bias, .most_ulps = ulps}, {}, only_freedom_);
      for (std::uint64_t seed = 1; seed <= 4; ++seed)
        run({.operations = inexact_, .bias = Bias::by_value, .seed = seed, .most_ulps = ulps}, {}, only_freedom_);
    }
    for (std::uint64_t seed = 0; seed < kDrifts; ++seed)
      run({.operations = operations, .bias = Bias::drifting, .seed = seed}, {}, only_freedom_);
  }

  // A NaN spreads through arithmetic, and the others through comparisons and conversions.
  void try_results_out_of_range() {
    if (!comparison_.needs_proof() || experiments_.is_spent()) return;
    Trial usual = experiments_.run({});
    for (const double result : {double{NAN}, 0.0, 0x1p60, -0x1p60}) {
      Trial trial = experiments_.run({.operations = inexact_, .out_of_range = result});
      if (trial.observations.is_abandoned) return comparison_.excuse_written(Excuse::out_of_range);
      comparison_.excuse_changes(usual.results, std::move(trial.results), Excuse::out_of_range);
    }
  }

  Experiments& experiments_;
  Comparison& comparison_;
  const std::uint32_t inexact_;
  std::vector<std::uint32_t> operation_sets_;  // without the additions that atomics put in order, and with them
  std::optional<Freedom> only_freedom_;
  std::uint64_t left_when_narrowed_ = UINT64_MAX;
};

}  // namespace

std::uint32_t inexact_operations() {
  std::uint32_t operations = 0;
  for (const Group& group : kGroups) operations |= group.operations;
  return operations;
}

void try_legal_rounding(Experiments& experiments, Comparison& comparison, bool may_flush_denormals) {
  Series(experiments, comparison).try_legal(may_flush_denormals);
}

void try_doubtful_rounding(Experiments& experiments, Comparison& comparison) {
  Series(experiments, comparison).try_doubtful();
}

}  // namespace refcl::oracle
