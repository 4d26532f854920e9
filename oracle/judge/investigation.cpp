// The order of the steps.
#include "oracle/judge/investigation.hpp"

#include <numeric>

#include "oracle/judge/rounding.hpp"
#include "oracle/trace/geometry.hpp"
#include "oracle/trace/options.hpp"

namespace refcl::oracle {
namespace {

using abi::variation::Operation;
using Bias = Variation::Bias;

// With fewer runs than this, what they share may be chance.
constexpr std::size_t kFewestOrders = 6;

void allow_rounded_colour(Comparison& comparison, const Outcome& outcome) {
  for (const bool is_up : {false, true}) {
    comparison.add_changed(Freedom::colour, [&](const Output& output, std::uint64_t index, std::uint64_t bits) {
      const ElementType& type = output.type;
      const std::uint64_t at = output.offset + index * type.size;
      const std::uint64_t rank = type.rank(bits);
      const bool is_rounded = trace::is_normalized(output.image) || output.image.channel_type == CL_HALF_FLOAT;
      if (!is_rounded || outcome.usage[output.block].written.touching(at, at + 1).empty() ||
          rank == (is_up ? type.highest_rank() : 0))
        return bits;
      return type.bits_of_rank(is_up ? rank + 1 : rank - 1);
    });
  }
}

void allow_either_zero(Comparison& comparison) {
  comparison.add_changed(Freedom::zero_sign, [](const Output& output, std::uint64_t /*index*/, std::uint64_t bits) {
    const std::uint64_t sign = output.type.highest_rank() / 2 + 1;
    const bool may_be_real = output.type.is_real() || (output.is_opaque && output.type.size == 4);
    return may_be_real && (bits & ~sign) == 0 ? bits ^ sign : bits;
  });
}

void excuse_marked(Comparison& comparison, const Outcome& outcome, abi::check::Marks mark, Excuse excuse) {
  if (!outcome.has_mark(mark)) return;
  comparison.excuse(excuse, [&](const Output& output, std::uint64_t index) {
    return ((outcome.marks_of(output, index) | outcome.steering[output.block]) & mark) != 0;
  });
}

// Those that stay the same when all errors are several times their bounds.
std::vector<bool> exact_blocks(Experiments& experiments, const Outcome& outcome) {
  std::vector<bool> is_exact(outcome.after.size(), true);
  const std::uint32_t operations = experiments.among(inexact_operations());
  if (operations == 0) return is_exact;
  const trace::Snapshot usual = experiments.run({}).results;
  for (const Bias bias : {Bias::up, Bias::down, Bias::by_place, Bias::by_value}) {
    const Trial trial =
        experiments.run({.operations = operations, .bias = bias, .magnification = 4, .is_lenient = true});
    for (std::size_t block = 0; block < usual.size(); ++block)
      is_exact[block] = is_exact[block] && trial.results[block] == usual[block];
  }
  return is_exact;
}

void study_orders(Experiments& experiments, Comparison& comparison, const Outcome& outcome) {
  std::size_t finished = 0;
  std::size_t abandoned = 0;
  for (const Order& order : experiments.orders()) {
    // A kernel whose groups wait for earlier ones ends only if they start in their order.
    Order tried = order;
    if (abandoned > 1) tried.groups = Order::Groups::ascending;
    Trial trial = experiments.run({}, tried);
    ++(trial.observations.is_abandoned ? abandoned : finished);
    if (!trial.observations.is_abandoned) comparison.keep_order(std::move(trial), true);
    if (abandoned == kFewestOrders) break;
  }
  if (finished < kFewestOrders) return excuse_marked(comparison, outcome, abi::check::kOrder, Excuse::order);

  if (comparison.has_moved() && experiments.has(Operation::accumulation)) {
    for (const Bias bias : {Bias::none, Bias::up, Bias::down, Bias::by_place, Bias::by_value}) {
      Trial trial = experiments.run({.operations = bit(Operation::accumulation), .bias = bias, .magnification = 4});
      if (trial.observations.is_abandoned) break;
      comparison.keep_order(std::move(trial), false);
    }
  }
  comparison.study_orders(exact_blocks(experiments, outcome));
}

void experiment(Experiments& experiments, Comparison& comparison, const Case& subject, const Outcome& outcome) {
  const trace::Program& program = outcome.executable->recipe;
  if (experiments.has(Operation::atomic)) study_orders(experiments, comparison, outcome);
  if (is_relaxed(program) || trace::has_option(program, "-cl-no-signed-zero")) allow_either_zero(comparison);
  try_legal_rounding(
      experiments, comparison,
      !subject.step.device.keeps_denormals || is_relaxed(program) || trace::has_option(program, "-cl-denorms"));
}

// Nothing if the experiments were narrowed, and the other elements could change the verdict: how many of those lie
// outside their ranges in a legal run tells how many the driver may have.
std::optional<Investigation> study(Reference& reference, const Case& subject, const Outcome& outcome,
                                   const Inquiry& inquiry, bool may_narrow) {
  const trace::Command& command = subject.step.command;
  Comparison comparison(subject, outcome, inquiry.tolerance, inquiry.is_exhaustive);
  if (command.type == CL_COMMAND_FILL_IMAGE) allow_rounded_colour(comparison, outcome);
  if (!command.is_launch() || !inquiry.may_experiment || !comparison.needs_explanation()) return comparison.conclude();

  Experiments experiments(reference, subject, outcome, may_narrow, inquiry.most_experiments.value_or(UINT64_MAX));
  experiment(experiments, comparison, subject, outcome);
  excuse_marked(comparison, outcome, abi::check::kUndefined,
                outcome.warnings.empty() ? Excuse::suppressed : Excuse::undefined);
  excuse_marked(comparison, outcome, abi::check::kUnspecified, Excuse::unspecified);
  if (!inquiry.open_to_layout.empty()) {
    comparison.excuse(Excuse::layout, [&](const Output& output, std::uint64_t index) {
      const std::uint64_t at = output.offset + index * output.type.size;
      return !inquiry.open_to_layout[output.block].touching(at, at + output.type.size).empty();
    });
  }
  try_doubtful_rounding(experiments, comparison);

  Investigation investigation = comparison.conclude(!experiments.is_narrowed());
  const bool has_fault = investigation.wrong() + investigation.count(Excuse::undefined) != 0;
  if (experiments.is_narrowed() && !investigation.allows_all() && (has_fault || !comparison.has_distant_element()))
    return std::nullopt;
  investigation.experiments = experiments.count();
  investigation.kernel = experiments.kernel();
  return investigation;
}

}  // namespace

void Expectation::widen(std::uint64_t index, Span span) {
  if (span.low > span.high) return;
  const bool is_empty = type.is_nan(type.bits_at(reference, index)) &&
                        type.bits_at(lowest, index) == type.bits_at(highest, index) &&
                        type.is_nan(type.bits_at(lowest, index));
  if (is_empty || span.low < type.rank(type.bits_at(lowest, index)))
    type.set_bits_at(lowest, index, type.bits_of_rank(span.low));
  if (is_empty || span.high > type.rank(type.bits_at(highest, index)))
    type.set_bits_at(highest, index, type.bits_of_rank(span.high));
}

std::uint64_t Investigation::not_judged() const {
  return std::accumulate(unexplained.begin(), unexplained.end(), std::uint64_t{0}) - wrong() - count(Excuse::undefined);
}

Investigation investigate(Reference& reference, const Case& subject, const Outcome& outcome, const Inquiry& inquiry) {
  std::optional<Investigation> narrowed =
      study(reference, subject, outcome, inquiry, !inquiry.is_exhaustive && !inquiry.most_experiments);
  return *(narrowed ? std::move(narrowed) : study(reference, subject, outcome, inquiry, false));
}

}  // namespace refcl::oracle
