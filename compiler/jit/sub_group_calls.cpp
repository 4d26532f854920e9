#include "compiler/jit/sub_group_calls.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>

namespace refcl::compiler::jit {
namespace {

struct Call {
  abi::SubGroupOperation operation;
  std::span<std::uint64_t> values;
  std::span<const std::uint32_t> arguments;
  std::span<const std::uint16_t> active;
};

void shuffle(const Call& call) {
  std::uint64_t offered[abi::kLargestSubGroup];
  std::fill_n(offered, call.values.size(), 0);
  for (const std::uint32_t lane : call.active) offered[lane] = call.values[lane];
  for (const std::uint32_t lane : call.active)
    call.values[lane] = call.arguments[lane] < call.values.size() ? offered[call.arguments[lane]] : 0;
}

void ballot(const Call& call) {
  const std::uint32_t first = call.arguments[call.active.front()];
  std::uint64_t bits = 0;
  for (const std::uint32_t lane : call.active) {
    if (lane - first < 32 && call.values[lane] != 0) bits |= std::uint64_t{1} << (lane - first);
  }
  for (const std::uint32_t lane : call.active) call.values[lane] = bits;
}

// A reduction or a scan of values of the type T.
template <class T>
class Fold {
 public:
  explicit Fold(const Call& call) : call_(call) {
    std::fill_n(terms_, call.values.size(), neutral());
    for (const std::uint32_t lane : call.active) std::memcpy(&terms_[lane], &call.values[lane], sizeof(T));
  }

  void run() {
    switch (call_.operation.action) {
      case REFCL_REDUCE: return reduce(call_.values.size());
      case REFCL_REDUCE_CLUSTERS:
        return reduce(std::clamp(call_.arguments[call_.active.front()], 1U, abi::kLargestSubGroup));
      default: return scan();
    }
  }

 private:
  static constexpr bool kIsInteger = std::is_integral_v<T>;

  static T real(double value) { return static_cast<T>(value); }

  // What an exclusive scan gives the first work-item.
  T identity() const {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    switch (call_.operation.combiner) {
      case REFCL_MUL: return 1;
      case REFCL_MIN: return kIsInteger ? std::numeric_limits<T>::max() : real(kInfinity);
      case REFCL_MAX: return kIsInteger ? std::numeric_limits<T>::min() : real(-kInfinity);
      case REFCL_AND: return static_cast<T>(-1);
      default: return 0;
    }
  }

  // Stands for a work-item that is not active. It changes no other value, not even a -0 or a NaN.
  T neutral() const {
    if (kIsInteger || call_.operation.combiner == REFCL_MUL) return identity();
    return real(call_.operation.combiner == REFCL_ADD ? -0.0 : std::numeric_limits<double>::quiet_NaN());
  }

  T combine(T x, T y) const {
    const refcl_combiner combiner = call_.operation.combiner;
    const bool is_nan = x != x;  // NOLINT(misc-redundant-expression): std::isnan does not take a _Float16
    if (combiner == REFCL_MIN) return is_nan || y < x ? y : x;
    if (combiner == REFCL_MAX) return is_nan || x < y ? y : x;
    if constexpr (kIsInteger) {
      const std::uint64_t left = static_cast<std::make_unsigned_t<T>>(x);
      const std::uint64_t right = static_cast<std::make_unsigned_t<T>>(y);
      switch (combiner) {
        case REFCL_ADD: return static_cast<T>(left + right);
        case REFCL_MUL: return static_cast<T>(left * right);
        case REFCL_AND: return static_cast<T>(left & right);
        case REFCL_OR: return static_cast<T>(left | right);
        default: return static_cast<T>(left ^ right);
      }
    } else {
      return static_cast<T>(combiner == REFCL_ADD ? x + y : x * y);
    }
  }

  // Leaves the total in the first term.
  void add_up(std::span<T> terms) const {
    const std::size_t in_eights = terms.size() / 8 * 8;
    for (std::size_t index = 8; index < in_eights; ++index) terms[index % 8] = combine(terms[index % 8], terms[index]);
    for (std::size_t half = in_eights != 0 ? 4 : 0; half != 0; half /= 2) {
      for (std::size_t index = 0; index < half; ++index) terms[index] = combine(terms[index], terms[index + half]);
    }
    for (const T term : terms.subspan(std::max<std::size_t>(in_eights, 1))) terms[0] = combine(terms[0], term);
  }

  // A cluster that the sub-group's end cuts short still has its whole size.
  void reduce(std::size_t size) {
    std::size_t first = 0;
    std::size_t end = 0;
    for (const std::uint32_t lane : call_.active) {
      if (lane >= end) {
        first = lane / size * size;
        end = first + size;
        std::fill(terms_ + std::min(end, call_.values.size()), terms_ + end, neutral());
        add_up({terms_ + first, size});
      }
      give(lane, terms_[first]);
    }
  }

  void scan() {
    for (std::size_t lane = 1; lane <= call_.active.back(); ++lane)
      terms_[lane] = combine(terms_[lane - 1], terms_[lane]);
    const bool is_inclusive = call_.operation.action == REFCL_SCAN_INCLUSIVE;
    for (const std::uint32_t lane : call_.active)
      give(lane, is_inclusive ? terms_[lane] : lane == call_.active.front() ? identity() : terms_[lane - 1]);
  }

  void give(std::uint32_t lane, T result) const {
    call_.values[lane] = 0;
    std::memcpy(&call_.values[lane], &result, sizeof result);
  }

  const Call& call_;
  T terms_[2 * abi::kLargestSubGroup];  // with room for the last cluster
};

template <class Unsigned, class Real>
void fold(const Call& call) {
  switch (call.operation.kind) {
    case REFCL_UNSIGNED: return Fold<Unsigned>(call).run();
    case REFCL_SIGNED: return Fold<std::make_signed_t<Unsigned>>(call).run();
    case REFCL_FLOATING: return Fold<Real>(call).run();
  }
}

}  // namespace

void do_sub_group_call(abi::SubGroupOperation operation, std::span<std::uint64_t> values,
                       std::span<const std::uint32_t> arguments, std::span<const std::uint16_t> active) {
  const Call call{operation, values, arguments, active};
  if (operation.action == REFCL_MEET) return;
  if (operation.action == REFCL_SHUFFLE) return shuffle(call);
  if (operation.action == REFCL_BALLOT) return ballot(call);
  switch (operation.size) {
    case 1: return fold<std::uint8_t, std::uint8_t>(call);  // no floating-point type is so small
    case 2: return fold<std::uint16_t, _Float16>(call);
    case 4: return fold<std::uint32_t, float>(call);
    default: return fold<std::uint64_t, double>(call);
  }
}

}  // namespace refcl::compiler::jit
