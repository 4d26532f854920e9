#include "oracle/judge/envelope.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace refcl::oracle {
namespace {

constexpr std::uint64_t kSamplesBeforeStraysCount = 8;
constexpr std::size_t kLatestSamples = 8;

// A sum in another order stays within this share of its value, unless it cancels.
constexpr long double kRounding = 0x1p-10;

// What processors and compilers make of an invalid operation. Other NaNs are far more likely to be negative integers.
bool is_usual_nan(const ElementType& type, std::uint64_t bits) {
  const std::uint64_t sign = std::uint64_t{1} << (8 * type.size - 1);
  const std::uint64_t quiet = type.size == 2 ? 0x7e00 : type.size == 4 ? 0x7fc00000 : 0x7ff8000000000000;
  return (bits & ~sign) == quiet || bits == sign - 1;
}

// Integers read as denormals, and as the low half of a double they change next to nothing.
bool looks_like_float(const ElementType& type, long double value) {
  return type.is_real() && type.size == 4 && std::isnormal(static_cast<float>(value));
}

}  // namespace

Envelope::Envelope(ElementType type, bool is_guess, std::string_view reference, const Tolerance& tolerance)
    : type_(type),
      is_guess_(is_guess),
      reference_(reference),
      tolerance_(tolerance),
      lowest_(reference),
      highest_(reference),
      is_free_(count()) {}

void Envelope::add(std::string_view bytes, Sample sample) {
  Outliers outliers;
  for (std::uint64_t index = bytes == reference_ ? count() : 0; index < count(); ++index) {
    const std::uint64_t bits = type_.bits_at(bytes, index);
    const std::uint64_t usual = type_.bits_at(reference_, index);
    if (bits == usual) continue;
    if (sample == Sample::random && !admits(index, bits))
      outliers = {outliers.count + 1, std::max(outliers.distance, distance(index, bits))};
    if (is_guess_ && static_cast<std::uint8_t>(bits ^ usual) == 0) continue;
    if (type_.is_nan(bits) != type_.is_nan(usual) ||
        (sample == Sample::reordering &&
         (!type_.is_real() || distance(index, bits) > kRounding * std::abs(type_.value(usual))))) {
      set_free(index);
    }
    widen(index, bits);
  }
  if (sample != Sample::random || ++random_samples_ <= kSamplesBeforeStraysCount) return;
  latest_.push_back(outliers);
  if (latest_.size() > kLatestSamples) latest_.pop_front();
}

void Envelope::widen(std::uint64_t index, std::uint64_t bits) {
  const std::uint64_t rank = type_.rank(bits);
  if (rank < type_.rank(type_.bits_at(lowest_, index))) std::memcpy(&lowest_[index * type_.size], &bits, type_.size);
  if (rank > type_.rank(type_.bits_at(highest_, index))) std::memcpy(&highest_[index * type_.size], &bits, type_.size);
}

std::pair<std::uint64_t, std::uint64_t> Envelope::bounds(std::uint64_t index) const {
  if (is_free_[index]) return {0, type_.highest_rank()};
  const std::uint64_t low_bits = type_.bits_at(lowest_, index);
  const std::uint64_t high_bits = type_.bits_at(highest_, index);
  std::uint64_t low = type_.rank(low_bits);
  std::uint64_t high = type_.rank(high_bits);
  const long double low_value = type_.value(low_bits);
  const long double high_value = type_.value(high_bits);
  if (!std::isfinite(low_value) || !std::isfinite(high_value)) return {low, high};

  const Tolerance tolerance = !is_guess_ || looks_like_float(type_, low_value) ? tolerance_ : Tolerance();
  // Two neighbours have no value half their distance away.
  long double margin = (high - low > 1 ? (high_value - low_value) / 2 : 0) + tolerance.absolute;
  if (type_.is_real()) margin += tolerance.relative * std::max(std::abs(low_value), std::abs(high_value));
  if (!type_.is_real()) margin = std::floor(margin);
  if (margin > 0) {
    low = std::min(low, type_.rank(type_.bits_of(low_value - margin)));
    high = std::max(high, type_.rank(type_.bits_of(high_value + margin)));
  }
  const std::uint64_t ulps = type_.is_real() ? tolerance.ulps : 0;
  return {low - std::min(low, ulps), high + std::min(type_.highest_rank() - high, ulps)};
}

bool Envelope::admits(std::uint64_t index, std::uint64_t bits) const {
  const std::uint64_t rank = type_.rank(bits);
  if (is_free_[index] ||
      (type_.rank(type_.bits_at(lowest_, index)) <= rank && rank <= type_.rank(type_.bits_at(highest_, index))))
    return true;
  if (type_.is_nan(bits)) {
    const std::uint64_t usual = type_.bits_at(reference_, index);
    return is_guess_ ? is_usual_nan(type_, bits) && is_usual_nan(type_, usual) : type_.is_nan(usual);
  }
  const auto [low, high] = bounds(index);
  return low <= rank && rank <= high;
}

long double Envelope::distance(std::uint64_t index, std::uint64_t bits) const {
  const long double apart = std::abs(type_.value(bits) - type_.value(type_.bits_at(reference_, index)));
  return std::isnan(apart) ? std::numeric_limits<long double>::infinity() : apart;
}

// Twice what has been seen, as the driver's is one more sample.
Envelope::Outliers Envelope::allowance() const {
  Outliers most;
  for (const auto& [count, distance] : latest_)
    most = {std::max(most.count, count == 0 ? 0 : 2 * count + 2), std::max(most.distance, 2 * distance)};
  return most;
}

}  // namespace refcl::oracle
