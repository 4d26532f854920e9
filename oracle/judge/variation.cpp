// The hooks that varied kernels call.
#include "oracle/judge/variation.hpp"

#include <xmmintrin.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <ctime>

#include "oracle/judge/interleaving.hpp"

// Each form of the code must round alike, on any processor.
#pragma clang fp contract(off)
#pragma clang diagnostic ignored "-Wpass-failed"  // a loop stays scalar under a sanitizer

namespace refcl::oracle {
namespace {

using abi::variation::Operation;
using Bias = Variation::Bias;
using Fusion = Variation::Fusion;

// What a thread has counted by itself, and has yet to add to its run's counts.
thread_local std::uint64_t own_iterations = 0;
thread_local std::uint64_t own_atomics = 0;
thread_local std::int64_t own_start = 0;

// A thread looks at the limit after so many iterations.
constexpr std::uint64_t kBatch = 4096;

std::int64_t nanoseconds_of_thread() {
  timespec time = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

void add_iterations(VariedRun& run) {
  const std::uint64_t total = run.iterations += std::exchange(own_iterations, 0);
  if (total > run.variation.most_iterations) run.is_abandoned = true;
}

const Variation& current() { return VariedRun::current->variation; }

// About how far the thread's latest results may be off. Each operation forgets a part of what came before it.
thread_local double recent_error = 0;

// One operation of a kernel, as refcl_vary_real gets it.
struct Site {
  Operation operation;
  std::uint32_t bits;
  std::uint32_t number;
};

struct Varied {
  double value;
  double error = 0;  // its size, if one was added
  bool is_out_of_range = false;
};

// Errors of any size may cancel exactly, which no experiment is likely to hit.
double meet(double result, double other) {
  const bool may_meet = current().is_lenient && current().seed % 2 == 0 && std::abs(result - other) <= 4 * recent_error;
  return may_meet ? other : result;
}

[[gnu::always_inline]] inline std::uint64_t scramble(std::uint64_t bits) {
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15;
  return bits ^ bits >> 29;
}

// From -1 to 1, and at one of the ends half of the time.
[[gnu::always_inline]] inline double share(Bias bias, std::uint64_t seed, std::uint32_t site, double value) {
  switch (bias) {
    case Bias::none: return 0;
    case Bias::up: return 1;
    case Bias::down: return -1;
    case Bias::outward: return std::copysign(1.0, value);
    case Bias::inward: return -std::copysign(1.0, value);
    case Bias::drifting: {
      // A sawtooth with 2^(seed / 2) teeth from one power of two to the next, which rise for an even seed.
      const auto phase = static_cast<std::int64_t>(std::bit_cast<std::uint64_t>(value) << (12 + seed / 2));
      return static_cast<double>(phase) * (seed % 2 == 0 ? 0x1p-63 : -0x1p-63);
    }
    default: break;
  }
  const std::uint64_t of_place = scramble(seed << 32 | site);
  const std::uint64_t bits =
      bias == Bias::by_place ? of_place : scramble(of_place ^ std::bit_cast<std::uint64_t>(value));
  return std::clamp(static_cast<double>(static_cast<std::int64_t>(bits)) * 0x1p-62, -1.0, 1.0);
}

[[gnu::always_inline]] inline double rounded(double value, std::uint32_t bits) {
  return bits == 16 ? static_cast<_Float16>(value) : bits == 32 ? static_cast<float>(value) : value;
}

// The exact value lies between a result and this, so whatever it is added to gives a result between theirs.
[[gnu::always_inline]] inline double other_neighbour(double result, double error, std::uint32_t bits) {
  return error == 0 || !std::isfinite(result) ? result : result + std::copysign(ulp(result, bits), error);
}

// A product or a sum that is either rounded at once, or carried into the next operation as it is.
[[gnu::always_inline]] inline Varied contract(const Variation& variation, const Site& site, double lean, double result,
                                              double a, double b, double c) {
  const auto [operation, bits, number] = site;
  const double first = operation == Operation::sum ? result : rounded(a * b, bits);
  const auto error = [&] { return operation == Operation::sum ? a + b - result : std::fma(a, b, -first); };
  if (variation.magnification > 1 && std::isfinite(result) && std::isfinite(first)) {
    if (error() == 0) return {result};
    const double size = variation.magnification * ulp(std::max(std::abs(first), std::abs(result)), bits);
    return {result + size * lean, size};
  }
  const bool is_fused_here = operation == Operation::multiply_add;
  const double other = is_fused_here ? first + c : other_neighbour(result, error(), bits);
  if (variation.fusion == Fusion::by_bias) return {lean * (other - result) > 0 ? other : result};
  const bool fuses = variation.fusion == Fusion::by_place ? share(Bias::by_place, variation.seed, number, 0) > 0
                                                          : variation.fusion == Fusion::always;
  return {fuses == is_fused_here ? result : other};
}

[[gnu::always_inline]] inline Varied approximate(const Variation& variation, const ErrorBound& bound,
                                                 std::uint32_t bits, double lean, double result) {
  if (bound.is_out_of_range && variation.out_of_range) return {*variation.out_of_range, 0, true};
  double size = std::max(bound.allowed * variation.magnification, variation.is_lenient ? bound.tolerable : 0);
  if (variation.most_ulps) size = std::min(size, *variation.most_ulps * ulp(result, bits));
  if (size == 0 || !std::isfinite(size) || !std::isfinite(result)) return {result, 0, bound.is_out_of_range};
  return {result + size * lean, size, bound.is_out_of_range};
}

// Of an operation that the variation takes.
[[gnu::always_inline]] inline Varied vary(const Variation& variation, const Site& site, double lean, double result,
                                          double a, double b, double c) {
  const auto [operation, bits, number] = site;
  if (operation == Operation::multiply_add || operation == Operation::product || operation == Operation::sum)
    return contract(variation, site, lean, result, a, b, c);
  // A sum of zeros starts from its first term, or from +0.
  if (operation == Operation::extremum || (operation == Operation::reduction && a == 0))
    return {result == 0 && variation.bias != Bias::none ? std::copysign(0.0, lean) : result};
  const ErrorBound bound = operation == Operation::reordered
                               ? reordered_bound(bits, result, a, b, c)
                               : error_bound(variation.limits, operation, bits, result, a, b, c);
  return approximate(variation, bound, bits, lean, result);
}

void note_out_of_range() {
  std::atomic<bool>& has_left_a_range = VariedRun::current->has_left_a_range;
  if (!has_left_a_range.load(std::memory_order_relaxed)) has_left_a_range = true;
}

// The values of a tile's work-items at one site.
struct Tile {
  static constexpr std::size_t kLargest = 64;

  std::size_t count;
  std::uint64_t active;
  double* results;
  const double* a;
  const double* b;
  const double* c;
};
using Leans = std::array<double, Tile::kLargest>;

// The loops from here on become vector code, for which the compiler must know the bias, and then the operation.
[[gnu::always_inline]] inline void find_leans(Bias bias, std::uint64_t seed, std::uint32_t site, const Tile& tile,
                                              Leans& leans) {
#pragma clang loop interleave(disable)
  for (std::size_t lane = 0; lane < tile.count; ++lane) leans[lane] = share(bias, seed, site, tile.results[lane]);
}

// Returns the lanes that have left a range.
[[gnu::always_inline]] inline std::uint64_t vary_all_lanes(const Variation& shared, const Site& site, const Tile& tile,
                                                           const Leans& leans) {
  const Variation variation = shared;  // which no result can overlap
  double* __restrict const results = tile.results;
  std::uint64_t outside = 0;
#pragma clang loop vectorize(assume_safety) interleave(disable)
  for (std::size_t lane = 0; lane < tile.count; ++lane) {
    const Varied varied = vary(variation, site, leans[lane], results[lane], tile.a[lane], tile.b[lane], tile.c[lane]);
    results[lane] = varied.value;
    outside |= std::uint64_t{varied.is_out_of_range} << lane;
  }
  return outside;
}

[[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]] std::uint64_t vary_tile(
    const Variation& variation, const Site site, const Tile tile) {
  using enum Operation;
  Leans leans;
  switch (variation.bias) {
    case Bias::outward: find_leans(Bias::outward, variation.seed, site.number, tile, leans); break;
    case Bias::inward: find_leans(Bias::inward, variation.seed, site.number, tile, leans); break;
    case Bias::by_value: find_leans(Bias::by_value, variation.seed, site.number, tile, leans); break;
    case Bias::drifting: find_leans(Bias::drifting, variation.seed, site.number, tile, leans); break;
    default: leans.fill(share(variation.bias, variation.seed, site.number, 0));
  }
  const auto is = [&](Operation operation, std::uint32_t bits) {
    return site.operation == operation && site.bits == bits;
  };
  if (is(multiply_add, 32)) return vary_all_lanes(variation, {multiply_add, 32, site.number}, tile, leans);
  if (is(multiply_add, 64)) return vary_all_lanes(variation, {multiply_add, 64, site.number}, tile, leans);
  if (is(product, 32)) return vary_all_lanes(variation, {product, 32, site.number}, tile, leans);
  if (is(product, 64)) return vary_all_lanes(variation, {product, 64, site.number}, tile, leans);
  if (is(reordered, 32)) return vary_all_lanes(variation, {reordered, 32, site.number}, tile, leans);
  if (is(reordered, 64)) return vary_all_lanes(variation, {reordered, 64, site.number}, tile, leans);

  std::uint64_t outside = 0;
  for (std::uint64_t left = tile.active; left != 0; left &= left - 1) {
    const int lane = std::countr_zero(left);
    const Varied varied =
        vary(variation, site, leans[lane], tile.results[lane], tile.a[lane], tile.b[lane], tile.c[lane]);
    tile.results[lane] = varied.value;
    outside |= std::uint64_t{varied.is_out_of_range} << lane;
  }
  return outside;
}

std::uint32_t count_iterations(std::uint64_t count) {
  VariedRun& run = *VariedRun::current;
  own_iterations += count;
  if (own_iterations >= kBatch) add_iterations(run);
  return run.is_abandoned.load(std::memory_order_relaxed) ? 1 : 0;
}

}  // namespace

VariedRun* VariedRun::enter(VariedRun* run) {
  if (run == current) return run;
  const std::int64_t start = std::exchange(own_start, nanoseconds_of_thread());
  if (current != nullptr) {
    current->nanoseconds += own_start - start;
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
  const Variation& variation = current();
  if ((variation.operations & bit(operation)) == 0) return result;
  const Varied varied =
      vary(variation, {operation, bits, site}, share(variation.bias, variation.seed, site, result), result, a, b, c);
  if (varied.error != 0) recent_error = varied.error + 0.75 * recent_error;
  if (varied.is_out_of_range) note_out_of_range();
  return varied.value;
}

// It keeps no recent_error, so a lenient run needs scalar code.
void refcl_vary_real_in_tile(Operation operation, std::uint32_t bits, std::uint32_t site, std::uint32_t count,
                             std::uint64_t active, double* results, const double* a, const double* b, const double* c) {
  if ((current().operations & bit(operation)) == 0) return;
  if ((vary_tile(current(), {operation, bits, site}, {count, active, results, a, b, c}) & active) != 0)
    note_out_of_range();
}

refcl::abi::variation::OpenBits refcl_vary_open_bits() { return current().open_bits; }

std::uint32_t refcl_vary_atomic(std::uint64_t address, std::uint64_t operand) {
  ++own_atomics;
  return Interleaving::before_atomic(address, operand) ? 1 : 0;
}

std::uint32_t refcl_vary_loop() { return count_iterations(1); }

std::uint32_t refcl_vary_loop_in_tile(std::uint64_t active) { return count_iterations(std::popcount(active)); }

std::uint32_t refcl_vary_max_sub_group_size(std::uint32_t size) {
  return current().max_sub_group_size != 0 ? static_cast<std::uint32_t>(current().max_sub_group_size) : size;
}
