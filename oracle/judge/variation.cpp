// The hooks that varied kernels call.
#include "oracle/judge/variation.hpp"

#include <xmmintrin.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>

#include "compiler/abi/image.h"
#include "compiler/abi/variation.hpp"

namespace refcl::oracle {
namespace {

using abi::variation::Operation;
using Bias = Variation::Bias;

// GPUs place a sample with 8 bits of fraction. The specification sets no bound.
constexpr double kSamplingError = 0x1p-8;

Variation current;
std::atomic<std::uint32_t> latest_operations = 0;

std::uint64_t scramble(std::uint64_t bits) {
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15;
  return bits ^ bits >> 29;
}

// From -1 to 1, and at one of the ends half of the time.
double share(Bias bias, std::uint32_t site, double value) {
  switch (bias) {
    case Bias::none: return 0;
    case Bias::up: return 1;
    case Bias::down: return -1;
    case Bias::outward: return std::copysign(1.0, value);
    case Bias::inward: return -std::copysign(1.0, value);
    case Bias::drifting: {
      // A sawtooth with 2^(seed / 2) teeth from one power of two to the next, which rise for an even seed.
      const auto phase = static_cast<std::int64_t>(std::bit_cast<std::uint64_t>(value) << (12 + current.seed / 2));
      return static_cast<double>(phase) * (current.seed % 2 == 0 ? 0x1p-63 : -0x1p-63);
    }
    default: break;
  }
  const std::uint64_t of_place = scramble(current.seed << 32 | site);
  const std::uint64_t bits =
      bias == Bias::by_place ? of_place : scramble(of_place ^ std::bit_cast<std::uint64_t>(value));
  return std::clamp(static_cast<double>(static_cast<std::int64_t>(bits)) * 0x1p-62, -1.0, 1.0);
}

double ulp(double value, std::uint32_t bits) {
  const double binade = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & 0x7ff0000000000000);
  if (bits == 16) return std::max(binade * 0x1p-10, 0x1p-24);
  return bits == 32 ? std::max(binade * 0x1p-23, 0x1p-149) : std::max(binade * 0x1p-52, 0x1p-1074);
}

double rounded(double value, std::uint32_t bits) {
  return bits == 16 ? static_cast<_Float16>(value) : bits == 32 ? static_cast<float>(value) : value;
}

// The exact value lies between a result and this, so whatever it is added to gives a result between theirs.
double other_neighbour(double result, double error, std::uint32_t bits) {
  return error == 0 ? result : result + std::copysign(ulp(result, bits), error);
}

double error_bound(Operation operation, std::uint32_t bits, double result, double a, double b, double c) {
  const auto sampler_is = [&](unsigned mask) { return (static_cast<unsigned>(a) & mask) != 0; };
  const double size = std::abs(result);
  switch (operation) {
    case Operation::reordered: return ulp(std::max(size, std::abs(a)), bits);
    case Operation::division: return current.divides_exactly ? 0 : a * ulp(size, bits);
    case Operation::function: return a * ulp(std::max(size, b), bits) + c;
    case Operation::coordinate:
      if (sampler_is(REFCL_SAMPLER_NORMALIZED)) return kSamplingError / current.shortest_side + ulp(size, bits);
      return sampler_is(REFCL_SAMPLER_FILTER_LINEAR) ? kSamplingError : 0;
    case Operation::pixel_read:
      if (sampler_is(REFCL_SAMPLER_FILTER_LINEAR)) return kSamplingError * std::max(size, kSamplingError * 16);
      return current.pixel_read_error * size;
    case Operation::pixel_write:
      return current.pixel_write_error + (current.writes_half_pixels ? ulp(size, 16) / 2 : 0);
    default: return 0;
  }
}

// OpenCL C, "Common Functions", leaves `min` and `max` of a NaN undefined. Four seeds give what drivers make of it.
double extremum_of_nan(double a, double b) {
  const std::array choices = {a, b, std::fmin(a, b), std::isnan(a) ? a : b};
  return choices[current.seed % choices.size()];
}

}  // namespace

void set_variation(const Variation& variation) {
  current = variation;
  latest_operations = 0;
}

std::uint32_t varied_operations() { return latest_operations; }

}  // namespace refcl::oracle

using namespace refcl::oracle;

// The runtime restores the thread's mode after the kernel.
void refcl_vary_begin(std::uint32_t operations) {
  constexpr unsigned kFlushInputsAndResults = 0x8040;
  if (latest_operations.load(std::memory_order_relaxed) != operations) latest_operations = operations;
  if (current.flushes_denormals) _mm_setcsr(_mm_getcsr() | kFlushInputsAndResults);
}

double refcl_vary_real(Operation operation, std::uint32_t bits, std::uint32_t site, double result, double a, double b,
                       double c) {
  if (operation == Operation::extremum && current.scrambles_unspecified && std::isunordered(a, b))
    return extremum_of_nan(a, b);
  if (!std::isfinite(result)) {
    const bool may_be_unfused = operation == Operation::multiply_add && share(current.contraction, site, a) < 0;
    return may_be_unfused ? rounded(a * b, bits) + c : result;
  }
  switch (operation) {
    case Operation::multiply_add: {
      if (share(current.contraction, site, result) >= 0) return result;
      const double product = rounded(a * b, bits);
      return product + c;
    }
    case Operation::product:
      if (share(current.contraction, site, result) <= 0) return result;
      return other_neighbour(result, std::fma(a, b, -result), bits);
    case Operation::sum:
      return share(current.contraction, site, result) <= 0 ? result : other_neighbour(result, a + b - result, bits);
    case Operation::extremum:
      return result == 0 && current.accuracy != Bias::none ? std::copysign(0.0, share(current.accuracy, site, result))
                                                           : result;
    default: break;
  }
  if (current.accuracy == Bias::none) return result;
  const double bound = error_bound(operation, bits, result, a, b, c);
  return bound == 0 || !std::isfinite(bound) ? result : result + bound * share(current.accuracy, site, result);
}

std::uint64_t refcl_vary_integer(std::uint32_t site, std::uint64_t result, std::uint32_t is_unspecified) {
  if (is_unspecified == 0 || !current.scrambles_unspecified) return result;
  return scramble(scramble(current.seed << 32 | site) ^ result);
}
