// The hooks that varied kernels call.
#include "oracle/judge/variation.hpp"

#include <xmmintrin.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "oracle/judge/interleaving.hpp"

namespace refcl::oracle {
namespace {

using abi::variation::Operation;
using Bias = Variation::Bias;
using Fusion = Variation::Fusion;

// What a thread has counted by itself, and has yet to add to its run's counts.
thread_local std::uint64_t own_iterations = 0;
thread_local std::uint64_t own_atomics = 0;

// A thread looks at the limit after so many iterations.
constexpr std::uint64_t kBatch = 256;

void add_iterations(VariedRun& run) {
  const std::uint64_t total = run.iterations += std::exchange(own_iterations, 0);
  if (total > run.variation.most_iterations) run.is_abandoned = true;
}

const Variation& current() { return VariedRun::current->variation; }

// About how far the thread's latest results may be off. Each operation forgets a part of what came before it.
thread_local double recent_error = 0;

double with_error(double result, double size, double lean) {
  recent_error = size + 0.75 * recent_error;
  return result + size * lean;
}

// Errors of any size may cancel exactly, which no experiment is likely to hit.
double meet(double result, double other) {
  const bool may_meet = current().is_lenient && current().seed % 2 == 0 && std::abs(result - other) <= 4 * recent_error;
  return may_meet ? other : result;
}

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
      const auto phase = static_cast<std::int64_t>(std::bit_cast<std::uint64_t>(value) << (12 + current().seed / 2));
      return static_cast<double>(phase) * (current().seed % 2 == 0 ? 0x1p-63 : -0x1p-63);
    }
    default: break;
  }
  const std::uint64_t of_place = scramble(current().seed << 32 | site);
  const std::uint64_t bits =
      bias == Bias::by_place ? of_place : scramble(of_place ^ std::bit_cast<std::uint64_t>(value));
  return std::clamp(static_cast<double>(static_cast<std::int64_t>(bits)) * 0x1p-62, -1.0, 1.0);
}

double rounded(double value, std::uint32_t bits) {
  return bits == 16 ? static_cast<_Float16>(value) : bits == 32 ? static_cast<float>(value) : value;
}

// The exact value lies between a result and this, so whatever it is added to gives a result between theirs.
double other_neighbour(double result, double error, std::uint32_t bits) {
  return error == 0 || !std::isfinite(result) ? result : result + std::copysign(ulp(result, bits), error);
}

// A product or a sum that is either rounded at once, or carried into the next operation as it is.
double contract(Operation operation, std::uint32_t bits, std::uint32_t site, double result, double a, double b,
                double c) {
  const double first = operation == Operation::sum ? result : rounded(a * b, bits);
  const auto error = [&] { return operation == Operation::sum ? a + b - result : std::fma(a, b, -first); };
  const double lean = share(current().bias, site, result);
  if (current().magnification > 1 && std::isfinite(result) && std::isfinite(first)) {
    if (error() == 0) return result;
    return with_error(result, current().magnification * ulp(std::max(std::abs(first), std::abs(result)), bits), lean);
  }
  const bool is_fused_here = operation == Operation::multiply_add;
  const double other = is_fused_here ? first + c : other_neighbour(result, error(), bits);
  if (current().fusion == Fusion::by_bias) return lean * (other - result) > 0 ? other : result;
  const bool fuses =
      current().fusion == Fusion::by_place ? share(Bias::by_place, site, 0) > 0 : current().fusion == Fusion::always;
  return fuses == is_fused_here ? result : other;
}

double approximate(const ErrorBound& bound, std::uint32_t bits, std::uint32_t site, double result) {
  double size = std::max(bound.allowed * current().magnification, current().is_lenient ? bound.tolerable : 0);
  if (current().most_ulps) size = std::min(size, *current().most_ulps * ulp(result, bits));
  if (size == 0 || !std::isfinite(size) || !std::isfinite(result)) return result;
  return with_error(result, size, share(current().bias, site, result));
}

}  // namespace

VariedRun* VariedRun::enter(VariedRun* run) {
  if (current != nullptr) {
    add_iterations(*current);
    current->atomics += std::exchange(own_atomics, 0);
  }
  return std::exchange(current, run);
}

}  // namespace refcl::oracle

using namespace refcl::oracle;

// The runtime restores the thread's mode after the kernel.
void refcl_vary_begin(std::uint32_t operations) {
  constexpr unsigned kFlushInputsAndResults = 0x8040;
  VariedRun& run = *VariedRun::current;
  if (run.operations.load(std::memory_order_relaxed) != operations) run.operations = operations;
  recent_error = 0;
  if (current().flushes_denormals) _mm_setcsr(_mm_getcsr() | kFlushInputsAndResults);
}

double refcl_vary_real(Operation operation, std::uint32_t bits, std::uint32_t site, double result, double a, double b,
                       double c) {
  if (operation == Operation::equality) return meet(result, a);
  if ((current().operations & bit(operation)) == 0) return result;
  if (operation == Operation::multiply_add || operation == Operation::product || operation == Operation::sum)
    return contract(operation, bits, site, result, a, b, c);
  // A sum of zeros starts from its first term, or from +0.
  if (operation == Operation::extremum || (operation == Operation::reduction && a == 0))
    return result == 0 && current().bias != Bias::none ? std::copysign(0.0, share(current().bias, site, result))
                                                       : result;
  const ErrorBound bound = error_bound(current().limits, operation, bits, result, a, b, c);
  if (bound.is_out_of_range) {
    std::atomic<bool>& has_left_a_range = VariedRun::current->has_left_a_range;
    if (!has_left_a_range.load(std::memory_order_relaxed)) has_left_a_range = true;
    if (current().out_of_range) return *current().out_of_range;
  }
  return approximate(bound, bits, site, result);
}

refcl::abi::variation::OpenBits refcl_vary_open_bits() { return current().open_bits; }

std::uint32_t refcl_vary_atomic(std::uint64_t address, std::uint64_t operand) {
  ++own_atomics;
  return Interleaving::before_atomic(address, operand) ? 1 : 0;
}

std::uint32_t refcl_vary_loop() {
  VariedRun& run = *VariedRun::current;
  if (++own_iterations >= kBatch) add_iterations(run);
  return run.is_abandoned.load(std::memory_order_relaxed) ? 1 : 0;
}

std::uint32_t refcl_vary_max_sub_group_size(std::uint32_t size) {
  return current().max_sub_group_size != 0 ? static_cast<std::uint32_t>(current().max_sub_group_size) : size;
}
