#include "oracle/judge/error_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "compiler/abi/image.h"
#include "oracle/trace/geometry.hpp"
#include "oracle/trace/options.hpp"
#include "oracle/trace/spirv.hpp"

namespace refcl::oracle {
namespace {

using abi::variation::Family;
using abi::variation::Operation;
using std::numbers::pi;

// GPUs place a sample with 8 bits of fraction. The specification sets no bound.
constexpr double kSamplingError = 0x1p-8;

constexpr double kReducedUlps = 8192;
constexpr double kSineError = 0x1p-11;
constexpr double kLogarithmError = 0x1p-21;  // from 0.5 to 2
constexpr double kTolerableError = 0x1p-7;

// The instructions that GPUs have for sine and cosine take about this much.
constexpr double kLargestAngle = 100 * pi;

// As if `float` had the range of `double`.
double single_ulp(double value) { return binade(value) * 0x1p-23; }

ErrorBound without_bound(ErrorBound bound, double result) {
  bound.tolerable = std::max(16 * bound.allowed, kTolerableError * std::abs(result));
  return bound;
}

// The table bounds these from -pi to pi. Further out, reducing the angle loses a few of its ULPs.
ErrorBound trigonometric_bound(bool is_tangent, double result, double angle) {
  if (std::abs(angle) > 0x1p16) return {.is_out_of_range = true};
  ErrorBound bound = {.allowed = kSineError + (std::abs(angle) > pi ? 4 * single_ulp(angle) : 0),
                      .is_out_of_range = std::abs(angle) > kLargestAngle};
  if (is_tangent) {
    // It may be computed as a sine over a cosine, which near a pole has no correct digit.
    const double secant = std::hypot(1.0, result);
    if (bound.allowed * secant > 0.125) return {.is_out_of_range = true};
    bound.allowed = std::max(kReducedUlps * single_ulp(result), bound.allowed * secant * (1 + std::abs(result)));
  }
  return std::abs(angle) > pi ? without_bound(bound, result) : bound;
}

// Most functions may be within 8192 ULP, or derived from `exp` and `log` with the errors that those have.
ErrorBound relaxed_bound(Family family, double result, double x, double y) {
  const double unit = single_ulp(result);
  const double size = std::abs(x);
  const auto derived = [&](double error, bool is_out_of_range = false) -> ErrorBound {
    return {.allowed = std::max(kReducedUlps * unit, error), .is_out_of_range = is_out_of_range};
  };
  const auto exp_ulps = [](double exponent) { return 3 + std::floor(2 * std::abs(exponent)); };
  switch (family) {
    case Family::none:
    case Family::plain: break;
    case Family::arc: return {.allowed = 4096 * unit};
    case Family::sin: return trigonometric_bound(false, result, x);
    case Family::sinpi: return trigonometric_bound(false, result, pi * x);
    case Family::tan: return trigonometric_bound(true, result, x);
    case Family::tanpi: return trigonometric_bound(true, result, pi * x);
    case Family::exp: return {.allowed = (result == 0 ? 0 : exp_ulps(x)) * unit};
    case Family::expm1: return derived(exp_ulps(x) * single_ulp(result + 1) + single_ulp(1));
    case Family::hyperbolic: return derived(size > 0x1p-10 ? 4 * single_ulp(1) : 0, size > 88);
    case Family::log: return {.allowed = x >= 0.5 && x <= 2 ? kLogarithmError : 3 * unit};
    case Family::log1p: return derived(2 * kLogarithmError);
    case Family::acosh: return derived(kLogarithmError + single_ulp(2) / std::max(result, 0x1p-12), size > 0x1p62);
    case Family::asinh:
      if (x < -0x1p8 || x > 0x1p62) return derived(0, true);  // the sum under the logarithm cancels, or overflows
      return derived(kLogarithmError + 4 * single_ulp(std::max(size, 1.0)) * std::exp(-result));
    case Family::pow:
      return derived(std::abs(result * y) * kLogarithmError, (x == 0 && y == 0) || (x < 0 && std::abs(y) > 0x1p24));
  }
  return derived(0);
}

// The table is for `float` alone, and drivers keep about half of the digits of a `double`. Before OpenCL C 2.0 there is
// no table, and they use their native_ functions.
ErrorBound in_type(const Limits& limits, ErrorBound bound, std::uint32_t bits, double result, double scale) {
  if (!limits.has_relaxed_table) bound.allowed = std::max(bound.allowed, kReducedUlps * single_ulp(result));
  if (bits != 32 || !limits.has_relaxed_table) bound = without_bound(bound, result);
  if (bits == 64) bound.allowed = std::min(bound.allowed, 4 * single_ulp(std::max(std::abs(result), scale)));
  if (bits == 16) bound.allowed += 4 * ulp(result, bits);
  bound.is_out_of_range |= !std::isfinite(result);
  return bound;
}

ErrorBound native_bound(Family family, double result, double x, double y) {
  ErrorBound bound = relaxed_bound(family, result, x, y);
  bound.allowed = std::max(bound.allowed, kReducedUlps * single_ulp(result));
  // A root or a power of 0 often goes through a reciprocal or a logarithm.
  const bool has_pole = x == 0 && (family == Family::plain || family == Family::pow);
  bound.is_out_of_range |= has_pole || !is_moderate(x, 32) || !is_moderate(y, 32) || !is_moderate(result, 32) ||
                           (family == Family::exp && result == 0);
  return without_bound(bound, result);
}

// They need not support denormals, nor angles beyond 2^16.
ErrorBound half_bound(Family family, double result, double x, double y) {
  const auto is_denormal = [](double value) { return value != 0 && std::abs(value) < 0x1p-126; };
  return {.allowed = kReducedUlps * ulp(result, 32),
          .is_out_of_range = is_denormal(x) || is_denormal(y) || is_denormal(result) ||
                             (family == Family::sin && std::abs(x) > 0x1p16)};
}

double image_bound(const Limits& limits, Operation operation, double result, unsigned sampler) {
  const bool is_filtered = (sampler & REFCL_SAMPLER_FILTER_LINEAR) != 0;
  const double size = std::abs(result);
  if (operation == Operation::pixel_write)
    return limits.pixel_write_error + (limits.writes_half_pixels ? ulp(size, 16) / 2 : 0);
  if (operation == Operation::pixel_read)
    return is_filtered ? kSamplingError * std::max(size, kSamplingError * 16) : limits.pixel_read_error * size;
  if ((sampler & REFCL_SAMPLER_NORMALIZED) != 0) return kSamplingError / limits.shortest_side + ulp(size, 32);
  return is_filtered ? kSamplingError : 0;
}

}  // namespace

bool is_relaxed(const trace::Program& program) {
  const auto is_marked = [](const trace::Unit& unit) {
    return unit.form == trace::Unit::Form::intermediate && trace::allows_unsafe_math(unit.text);
  };
  return trace::has_option(program, "-cl-fast-relaxed-math") || trace::has_option(program, "-cl-unsafe-math") ||
         std::ranges::any_of(program.units, is_marked);
}

// OpenCL C, "Conversion Rules": a write may be off by 0.6 of a step, of which rounding takes 0.5.
Limits::Limits(const trace::Command& command, const trace::Program& program)
    : is_relaxed(oracle::is_relaxed(program)),
      has_relaxed_table(trace::has_option(program, "-cl-std=CL2") || trace::has_option(program, "-cl-std=CL3")),
      divides_exactly(trace::has_option(program, "-cl-fp32-correctly-rounded") && !is_relaxed) {
  for (const trace::Operand& operand : command.operands) {
    const trace::Image& image = operand.image;
    if (image.type == 0) continue;
    for (const std::uint64_t side : image.extent) {
      if (side > 1) shortest_side = std::min(shortest_side, static_cast<double>(side));
    }
    writes_half_pixels |= image.channel_type == CL_HALF_FLOAT;
    if (!trace::is_normalized(image)) continue;
    const bool is_packed = trace::channel_size(image) == trace::pixel_size(image) && image.order == CL_RGB;
    const double steps = is_packed ? 31
                         : image.channel_type == CL_UNORM_INT_101010_2
                             ? 3
                             : std::ldexp(0.5, 8 * static_cast<int>(trace::channel_size(image)));
    pixel_write_error = std::max(pixel_write_error, (trace::is_srgb(image) ? 0.25 : 0.1) / steps);
    pixel_read_error = std::max(pixel_read_error, trace::is_srgb(image) ? 0x1p-7 : 0x3p-23);
  }
}

ErrorBound error_bound(const Limits& limits, Operation operation, std::uint32_t bits, double result, double a, double b,
                       double c) {
  const double size = std::abs(result);
  const auto family = [&] { return static_cast<Family>(static_cast<std::uint32_t>(a)); };
  switch (operation) {
    case Operation::reordered: return reordered_bound(bits, result, a, b, c);
    case Operation::division: {
      if (!limits.is_relaxed) return {.allowed = limits.divides_exactly && bits == 32 ? 0 : a * ulp(size, bits)};
      const ErrorBound bound = {.allowed = a * std::max(single_ulp(size), ulp(size, bits)),
                                .is_out_of_range = !is_moderate(b, bits) || !is_moderate(c, bits)};
      return in_type(limits, bound, bits, result, 0);
    }
    case Operation::function: {
      if (!limits.is_relaxed) return {.allowed = a * ulp(std::max(size, b), bits) + c};
      const double unit = std::max(single_ulp(std::max(size, b)), ulp(std::max(size, b), bits));
      return in_type(limits, {.allowed = a * unit + c}, bits, result, b);
    }
    case Operation::accumulation: return {.allowed = a == 0 || b == 0 ? 0 : ulp(size, bits)};
    // Each addition rounds a partial sum, which is at most the sum of the magnitudes, by half of its ULP.
    case Operation::reduction:
      return {.allowed = a == 0 ? 0 : (b - 1) * ulp(a, bits) / 2, .is_out_of_range = std::isinf(a)};
    case Operation::half_function: return half_bound(family(), result, b, c);
    case Operation::native_function: return native_bound(family(), result, b, c);
    case Operation::relaxed_function: {
      const bool is_absolute = family() == Family::sin || family() == Family::sinpi;
      return in_type(limits, relaxed_bound(family(), result, b, c), bits, result, is_absolute ? 1 : 0);
    }
    case Operation::coordinate:
    case Operation::pixel_read:
    case Operation::pixel_write: return {.allowed = image_bound(limits, operation, result, static_cast<unsigned>(a))};
    default: return {};
  }
}

}  // namespace refcl::oracle
