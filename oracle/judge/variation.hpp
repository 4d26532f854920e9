// One way of using the freedoms that the specification grants to a driver's arithmetic.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

#include "oracle/judge/error_bounds.hpp"

namespace refcl::oracle {

struct Variation {
  // Which way each result leans. A driver is consistent, so chance depends only on the seed, the place and the value.
  // The error of an approximation also drifts with the value, which biases every difference of two results.
  enum class Bias { none, up, down, outward, inward, by_place, by_value, drifting };
  enum class Fusion { by_bias, never, always, by_place };

  std::uint32_t operations = 0;  // the bits of the abi::variation::Operations that vary
  Bias bias = Bias::none;
  Fusion fusion = Fusion::by_bias;
  std::uint64_t seed = 0;
  std::optional<double> most_ulps = std::nullopt;  // of an error, where its bound is larger
  bool flushes_denormals = false;
  abi::variation::OpenBits open_bits = abi::variation::OpenBits::as_refcl;

  // These go beyond what was shown to be legal, to learn what a result depends on.
  double magnification = 1;                           // of each error
  bool is_lenient = false;                            // takes ErrorBound::tolerable where that is larger
  std::optional<double> out_of_range = std::nullopt;  // the result of an operation outside its range

  Limits limits = {};
  std::uint64_t max_sub_group_size = 0;  // 0 leaves refcl's
  std::uint64_t most_iterations = UINT64_MAX;
};

// What a varied kernel has shown of itself.
struct Observations {
  std::uint32_t operations = 0;  // that it has
  std::uint64_t iterations = 0;
  std::uint64_t atomics = 0;
  bool has_left_a_range = false;
  bool is_abandoned = false;  // its loops took too many iterations, so its results mean nothing
};

// What the hooks of one launch go by, and what they note. It needs a device that compiler/abi/variation.hpp describes.
struct VariedRun {
  // While it lives, the kernels on this thread are a part of the run. The counts are whole once all scopes have ended.
  class Scope {
   public:
    explicit Scope(VariedRun& run) : outer_(enter(&run)) {}
    ~Scope() { enter(outer_); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    VariedRun* const outer_;
  };

  Observations observations() const { return {operations, iterations, atomics, has_left_a_range, is_abandoned}; }
  // Of the processors, so it is the same on a busy machine.
  std::chrono::nanoseconds time() const { return std::chrono::nanoseconds(nanoseconds); }

  static inline constinit thread_local VariedRun* current = nullptr;

  Variation variation;
  std::atomic<std::uint32_t> operations = 0;
  std::atomic<bool> has_left_a_range = false;
  std::atomic<bool> is_abandoned = false;
  alignas(64) std::atomic<std::uint64_t> iterations = 0;  // away from what every hook reads
  std::atomic<std::uint64_t> atomics = 0;
  std::atomic<std::int64_t> nanoseconds = 0;

 private:
  // Returns the run that the thread leaves.
  static VariedRun* enter(VariedRun* run);
};

}  // namespace refcl::oracle
