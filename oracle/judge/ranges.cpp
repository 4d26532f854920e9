#include "oracle/judge/ranges.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace refcl::oracle {
namespace {

constexpr std::uint64_t kSamplesBeforeOutliersCount = 8;
constexpr std::size_t kLatestSamples = 16;

}  // namespace

Ranges::Ranges(ElementType type, bool is_guess, std::string_view reference)
    : type_(type),
      is_guess_(is_guess),
      reference_(reference),
      lowest_(reference),
      highest_(reference),
      has_been_nan_(reference.size() / type.size) {}

bool Ranges::counts_as_nan(std::uint64_t bits) const {
  const std::uint64_t sign = std::uint64_t{1} << (8 * type_.size - 1);
  const std::uint64_t quiet = type_.size == 2 ? 0x7e00 : type_.size == 4 ? 0x7fc00000 : 0x7ff8000000000000;
  return type_.is_nan(bits) && (!is_guess_ || (bits & ~sign) == quiet || bits == sign - 1);
}

void Ranges::add(std::string_view bytes, bool is_random) {
  const bool keeps_outliers = is_random && random_samples_ >= kSamplesBeforeOutliersCount;
  Outliers outliers;
  for (std::uint64_t index = 0; (index = type_.next_difference(bytes, reference_, index)) < has_been_nan_.size();
       ++index) {
    const std::uint64_t bits = type_.bits_at(bytes, index);
    const Span old = span(index);
    if (type_.is_nan(bits) ? contains(index, bits) : old.contains(type_.rank(bits))) continue;
    ++outliers.count;
    if (keeps_outliers && !contains(index, bits, true)) {
      ++outliers.far_count;
      outliers.distance = std::max(outliers.distance, distance(index, bits));
    }
    if (type_.is_nan(bits)) {
      if (counts_as_nan(bits)) has_been_nan_[index] = true;
      continue;
    }
    if (type_.rank(bits) < old.low) type_.set_bits_at(lowest_, index, bits);
    if (type_.rank(bits) > old.high) type_.set_bits_at(highest_, index, bits);
  }
  if (!is_random) return;
  is_sampled_ |= outliers.count != 0;
  ++random_samples_;
  if (!keeps_outliers) return;
  latest_.push_back(outliers);
  if (latest_.size() > kLatestSamples) latest_.pop_front();
}

Span Ranges::span_with_margin(std::uint64_t index) const {
  Span span = this->span(index);
  if (span.low > span.high) return span;
  span = {span.low - (span.low != 0 ? 1 : 0), span.high + (span.high != type_.highest_rank() ? 1 : 0)};
  const long double margin = width(index) / 2;
  if (margin == 0 || !std::isfinite(margin)) return span;
  const auto rank_beside = [&](const std::string& end, long double step) {
    return type_.rank(type_.bits_of(type_.value(type_.bits_at(end, index)) + step));
  };
  return {std::min(span.low, rank_beside(lowest_, -margin)), std::max(span.high, rank_beside(highest_, margin))};
}

long double Ranges::width(std::uint64_t index) const {
  const std::uint64_t low = type_.bits_at(lowest_, index);
  const std::uint64_t high = type_.bits_at(highest_, index);
  return low == high ? 0 : type_.value(high) - type_.value(low);
}

bool Ranges::contains(std::uint64_t index, std::uint64_t bits, bool with_margin) const {
  if (!type_.is_nan(bits)) return (with_margin ? span_with_margin(index) : span(index)).contains(type_.rank(bits));
  const std::uint64_t usual = type_.bits_at(reference_, index);
  return bits == usual || (counts_as_nan(bits) && (has_been_nan_[index] || counts_as_nan(usual)));
}

long double Ranges::distance(std::uint64_t index, std::uint64_t bits) const {
  const long double apart = std::abs(type_.value(bits) - type_.value(type_.bits_at(reference_, index)));
  return std::isnan(apart) ? std::numeric_limits<long double>::infinity() : apart;
}

Ranges::Outliers Ranges::allowance() const {
  const auto doubled = [](std::uint64_t count) { return count == 0 ? 0 : 2 * count + 2; };
  Outliers most;
  for (const auto& [count, far_count, distance] : latest_) {
    most = {std::max(most.count, doubled(count)), std::max(most.far_count, doubled(far_count)),
            std::max(most.distance, 2 * distance)};
  }
  return most;
}

}  // namespace refcl::oracle
