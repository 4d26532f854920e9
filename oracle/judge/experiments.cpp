#include "oracle/judge/experiments.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "compiler/abi/variation.hpp"
#include "oracle/trace/geometry.hpp"
#include "oracle/trace/options.hpp"

namespace refcl::oracle {
namespace {

using abi::variation::Operation;
using Bias = Variation::Bias;
using Sample = Envelope::Sample;
using enum ElementType::Kind;

constexpr std::string_view kContraction = "multiply-adds that are fused or not";
constexpr std::uint64_t kOrders = 6;
constexpr std::uint64_t kDrifts = 10;
constexpr std::size_t kMostLocalSizes = 48;
constexpr std::uint64_t kMostRandomSamples = 48;
// With this many elements, a few experiments without an outlier show that more would change nothing.
constexpr std::uint64_t kManyElements = 1024;
constexpr std::uint64_t kEnoughRandomSamples = 16;

// Kernels cast pointers to bytes, structures hold anything, and atomics on floats go through integers.
std::vector<ElementType> possible_types(const Output& output) {
  std::vector<ElementType> types = {output.type};
  if (output.is_opaque) {
    for (const ElementType type : {ElementType{real, 4}, {real, 8}, {signed_integer, 2}, {unsigned_integer, 1}}) {
      if (type != output.type) types.push_back(type);
    }
  } else if (!output.type.is_real() && output.type.size > 1 && output.argument && output.image.type == 0) {
    types.push_back({real, output.type.size});
  }
  return types;
}

// OpenCL C, "Conversion Rules": a write may be off by 0.6 of a step, of which rounding takes 0.5.
Variation limits_of(const trace::Command& command, const trace::Program& program) {
  Variation limits = {
      .divides_exactly = trace::has_option(program, "-cl-fp32-correctly-rounded") && !is_relaxed(program),
      .shortest_side = 1 << 16};
  for (const trace::Operand& operand : command.operands) {
    const trace::Image& image = operand.image;
    if (image.type == 0) continue;
    for (const std::uint64_t side : image.extent) {
      if (side > 1) limits.shortest_side = std::min(limits.shortest_side, static_cast<double>(side));
    }
    limits.writes_half_pixels |= image.channel_type == CL_HALF_FLOAT;
    if (!trace::is_normalized(image)) continue;
    const bool is_packed = trace::channel_size(image) == trace::pixel_size(image) && image.order == CL_RGB;
    const double steps = is_packed ? 31
                         : image.channel_type == CL_UNORM_INT_101010_2
                             ? 3
                             : std::ldexp(0.5, 8 * static_cast<int>(trace::channel_size(image)));
    limits.pixel_write_error = std::max(limits.pixel_write_error, (trace::is_srgb(image) ? 0.25 : 0.1) / steps);
    limits.pixel_read_error = std::max(limits.pixel_read_error, trace::is_srgb(image) ? 0x1p-7 : 0x3p-23);
  }
  return limits;
}

// Drivers like powers of two and large groups, so those come first.
std::vector<trace::Sizes> local_sizes(const trace::Launch& launch) {
  const std::uint64_t room = std::clamp<std::uint64_t>(launch.max_group_size, 1, 8192);
  std::vector<trace::Sizes> sizes = {{1, 1, 1}};
  for (cl_uint d = 0; d < launch.dimensions; ++d) {
    for (std::size_t known = sizes.size(), index = 0; index < known; ++index) {
      trace::Sizes size = sizes[index];
      for (size[d] = 2; size[0] * size[1] * size[2] <= room && size[d] <= launch.global[d]; ++size[d]) {
        if (launch.global[d] % size[d] == 0) sizes.push_back(size);
      }
    }
  }
  std::ranges::sort(sizes, std::greater(), [](const trace::Sizes& size) {
    const std::uint64_t items = size[0] * size[1] * size[2];
    return std::tuple(items == 1, std::has_single_bit(items), items, size);
  });
  sizes.resize(std::min(sizes.size(), kMostLocalSizes));
  return sizes;
}

class Investigator {
 public:
  Investigator(Reference& reference, const Case& subject, const Outcome& outcome, bool is_exhaustive,
               Investigation& result)
      : reference_(reference), subject_(subject), outcome_(outcome), is_exhaustive_(is_exhaustive), result_(result) {}

  // Runs `step` unless all is explained, and gives it the credit for what it explains.
  void attempt(std::string_view reason, const std::function<void(AllowedValues&)>& step) {
    const std::uint64_t before = unexplained();
    if (is_done()) return;
    std::ranges::for_each(result_.allowed_values, step);
    if (unexplained() < before && std::ranges::count(result_.reasons, reason) == 0)
      result_.reasons.emplace_back(reason);
  }

  void use_options() {
    const trace::Program& program = outcome_.executable->recipe;
    const bool is_finite =
        trace::has_option(program, "-cl-finite-math") || trace::has_option(program, "-cl-fast-relaxed");
    const bool is_signless = is_relaxed(program) || trace::has_option(program, "-cl-no-signed-zero");
    if (!is_finite && !is_signless) return;
    attempt("the program's options about infinities, NaNs and zeros", [&](AllowedValues& allowed) {
      const std::string_view bytes = allowed.output().in(outcome_.after);
      allowed.for_each_envelope([&](Envelope& envelope) {
        const ElementType& type = envelope.type();
        for (std::uint64_t index = 0; type == allowed.output().type && type.is_real() && index < envelope.count();
             ++index) {
          const long double value = type.value(type.bits_at(bytes, index));
          if (is_finite && !std::isfinite(value)) envelope.set_free(index);
          if (is_signless && value == 0) envelope.widen(index, type.bits_of(-value));
        }
      });
    });
  }

  void experiment() {
    const trace::Step& step = subject_.step;
    const trace::Program& program = outcome_.executable->recipe;
    const Variation limits = limits_of(step.command, program);
    const auto with = [&]<class T>(T Variation::* field, T value, std::uint64_t seed = 0) {
      Experiment experiment = {limits};
      experiment.variation.*field = value;
      experiment.variation.seed = seed;
      return experiment;
    };
    if (is_done()) return;
    // The first run also shows which freedoms the kernel has.
    trace::Snapshot unfused = results_of(with(&Variation::contraction, Bias::down));
    const std::uint32_t operations = varied_operations();
    const auto has = [&](auto... wanted) { return (operations & (bit(wanted) | ...)) != 0; };
    using enum Operation;
    const bool contracts = has(multiply_add, product, sum);
    const bool approximates = has(reordered, division, function, extremum, coordinate, pixel_read, pixel_write);
    const bool flushes =
        !step.device.keeps_denormals || is_relaxed(program) || trace::has_option(program, "-cl-denorms");

    for (std::uint64_t seed = 1; has(atomic) && seed <= kOrders; ++seed)
      run(kOrderOfAtomics, {limits, chance_()}, Sample::reordering);
    attempt(kContraction, [&](AllowedValues& allowed) { allowed.add(unfused, Sample::extreme); });
    unfused.clear();
    if (has(product, sum)) run(kContraction, with(&Variation::contraction, Bias::up), Sample::extreme);
    const std::string_view inexact = is_relaxed(program) ? "the program's relaxed maths"
                                     : has(coordinate, pixel_read, pixel_write)
                                         ? "the accuracy of images and built-ins"
                                         : "the accuracy of built-ins and division";
    for (const Bias bias : {Bias::up, Bias::down, Bias::outward, Bias::inward}) {
      if (approximates) run(inexact, with(&Variation::accuracy, bias), Sample::extreme);
    }
    if (flushes) run("denormals that are flushed", with(&Variation::flushes_denormals, true), Sample::extreme);
    for (std::uint64_t seed = 1; has(unspecified, extremum) && seed <= 4; ++seed)
      run("unspecified bits, as of padding, x / 0, or min and max of a NaN",
          with(&Variation::scrambles_unspecified, true, seed), Sample::reordering);
    if (outcome_.may_choose_groups) {
      for (const trace::Sizes& local : local_sizes(step.command.launch))
        run("the local size, which is the driver's to choose", {limits, 0, local}, Sample::reordering);
    }

    for (std::uint64_t seed = 1; (contracts || approximates || has(atomic)) && seed <= kMostRandomSamples; ++seed) {
      if (seed > kEnoughRandomSamples && std::ranges::none_of(result_.allowed_values, wants_more)) break;
      Experiment mixed = with(&Variation::flushes_denormals, flushes && seed % 4 < 2, seed);
      mixed.variation.contraction = mixed.variation.accuracy = seed % 2 == 0 ? Bias::by_place : Bias::by_value;
      if (has(atomic)) mixed.order_seed = chance_();
      run("a mix of the driver's freedoms", mixed, Sample::random);
    }
    for (std::uint64_t seed = 0; approximates && seed < kDrifts; ++seed)
      run(inexact, with(&Variation::accuracy, Bias::drifting, seed), Sample::extreme);
    attempt("a kernel that amplifies rounding, on refcl too", &AllowedValues::grant_outliers);
  }

 private:
  static bool wants_more(const AllowedValues& allowed) {
    return allowed.output().count() < kManyElements || allowed.is_unsettled();
  }

  std::uint64_t unexplained() const {
    std::uint64_t total = 0;
    for (const AllowedValues& allowed : result_.allowed_values) total += allowed.unexplained();
    return total;
  }

  bool is_done() const { return !is_exhaustive_ && unexplained() == 0; }

  trace::Snapshot results_of(const Experiment& experiment) {
    ++result_.experiments;
    return reference_.run(subject_, outcome_, experiment);
  }

  void run(std::string_view reason, const Experiment& experiment, Sample sample) {
    if (is_done()) return;
    const trace::Snapshot results = results_of(experiment);
    attempt(reason, [&](AllowedValues& allowed) { allowed.add(results, sample); });
  }

  Reference& reference_;
  const Case& subject_;
  const Outcome& outcome_;
  const bool is_exhaustive_;
  Investigation& result_;
  std::mt19937_64 chance_;
};

// Only the rounding of a colour is free.
void allow_rounded_colour(AllowedValues& allowed, const Outcome& outcome) {
  const Output& output = allowed.output();
  if (!trace::is_normalized(output.image) && output.image.channel_type != CL_HALF_FLOAT) return;
  allowed.for_each_envelope([&](Envelope& envelope) {
    const ElementType& type = envelope.type();
    const Runs filled = outcome.usage[output.block].written & Runs(output.offset, output.offset + output.size);
    for (const auto [begin, end] : filled.runs()) {
      for (std::uint64_t index = (begin - output.offset) / type.size; index < (end - output.offset) / type.size;
           ++index) {
        const std::uint64_t rank = type.rank(type.bits_at(output.in(outcome.after), index));
        if (rank != 0) envelope.widen(index, type.bits_of_rank(rank - 1));
        if (rank != type.highest_rank()) envelope.widen(index, type.bits_of_rank(rank + 1));
      }
    }
  });
}

}  // namespace

AllowedValues::AllowedValues(Output output, std::string_view reference, std::string_view found,
                             const Tolerance& tolerance)
    : output_(std::move(output)), found_(found) {
  for (const ElementType& type : possible_types(output_))
    envelopes_.emplace_back(type, type != output_.type, reference,
                            type == output_.type || output_.is_opaque ? tolerance : Tolerance());
  const ElementType& type = output_.type;
  for (std::uint64_t index = 0; index < output_.count(); ++index) {
    if (!output_.is_padding(index) && type.bits_at(found, index) != type.bits_at(reference, index))
      unexplained_.push_back(index);
  }
}

void AllowedValues::add(const trace::Snapshot& results, Sample sample) {
  for_each_envelope([&](Envelope& envelope) { envelope.add(output_.in(results), sample); });
}

void AllowedValues::for_each_envelope(const std::function<void(Envelope&)>& change) {
  std::ranges::for_each(envelopes_, change);
  look_again();
}

void AllowedValues::look_again() {
  const unsigned size = output_.type.size;
  std::erase_if(unexplained_, [&](std::uint64_t index) {
    return std::ranges::any_of(envelopes_, [&](const Envelope& envelope) {
      const ElementType& type = envelope.type();
      for (std::uint64_t own = index * size / type.size; own * type.size < (index + 1) * size; ++own) {
        if (own >= envelope.count() || !envelope.admits(own, type.bits_at(found_, own))) return false;
      }
      return true;
    });
  });
}

const Envelope& AllowedValues::steadiest() const {
  // A guess must be clearly better than the declared type.
  return *std::ranges::min_element(envelopes_, {}, [&](const Envelope& envelope) {
    return envelope.allowance().count * (envelope.type() == output_.type ? 1 : 4);
  });
}

void AllowedValues::grant_outliers() {
  const Envelope& envelope = steadiest();
  const ElementType& type = envelope.type();
  const Envelope::Outliers allowance = envelope.allowance();
  if (unexplained_.size() * output_.type.size > allowance.count * std::max(type.size, output_.type.size)) return;
  std::erase_if(unexplained_, [&](std::uint64_t index) {
    const std::uint64_t own = index * output_.type.size / type.size;
    return own < envelope.count() && envelope.distance(own, type.bits_at(found_, own)) <= allowance.distance;
  });
}

Investigation investigate(Reference& reference, const Case& subject, const Outcome& outcome,
                          const trace::Snapshot& found, const Tolerance& tolerance, bool is_exhaustive) {
  const trace::Command& command = subject.step.command;
  Investigation result;
  for (const Output& output : outputs_of(command, outcome.parameters)) {
    const std::string_view expected = output.in(outcome.after);
    const std::string_view given = found[output.block].empty() ? expected : output.in(found);
    if (is_exhaustive || given != expected)
      result.allowed_values.emplace_back(output, expected, given, command.is_launch() ? tolerance : Tolerance());
  }

  Investigator investigator(reference, subject, outcome, is_exhaustive, result);
  if (command.type == CL_COMMAND_FILL_IMAGE)
    investigator.attempt("the rounding of the colour",
                         [&](AllowedValues& allowed) { allow_rounded_colour(allowed, outcome); });
  if (!command.is_launch()) return result;
  const bool has_tolerance = tolerance.ulps != 0 || tolerance.absolute != 0 || tolerance.relative != 0;
  investigator.attempt(has_tolerance ? "the tolerance" : "the sign and payload of a NaN",
                       [](AllowedValues& allowed) { allowed.for_each_envelope([](Envelope&) {}); });
  investigator.use_options();
  investigator.experiment();
  return result;
}

}  // namespace refcl::oracle
