#include "oracle/judge/envelope.hpp"

#include <algorithm>
#include <cmath>

namespace refcl::oracle {
namespace {

// Values that are this close, as a share of their size, have no jump of the kernel between them that matters.
constexpr long double kNarrow = 0x1p-10;

// Magnified errors widen a range at least this much, unless it comes from a jump or from chaos.
constexpr long double kLeastGrowth = 4;

// Integers read as denormals, and as the low half of a double they change next to nothing.
bool looks_like_float(const ElementType& type, long double value) {
  return type.is_real() && type.size == 4 && std::isnormal(static_cast<float>(value));
}

}  // namespace

Envelope::Envelope(ElementType type, bool is_guess, std::string_view reference, std::string_view found,
                   const Tolerance& tolerance)
    : type_(type),
      is_guess_(is_guess),
      reference_(reference),
      found_(found),
      tolerance_(tolerance),
      legal_(type, is_guess, reference),
      below_(reference),
      above_(reference) {}

void Envelope::add(std::string_view bytes, Sample sample) {
  if (sample.kind == Sample::Kind::legal) return legal_.add(bytes, sample.is_random);
  if (sample.kind == Sample::Kind::magnified) {
    if (!magnified_) magnified_.emplace(type_, is_guess_, reference_);
    return magnified_->add(bytes, false);
  }
  if (!doubtful_) {
    doubtful_ = legal_;
    doubtful_->forget_outliers();
  }
  doubtful_->add(bytes, sample.is_random);
}

void Envelope::note_neighbour(std::string_view bytes, std::uint64_t index) {
  const std::uint64_t bits = type_.bits_at(bytes, index);
  if (type_.is_nan(bits)) return;
  const std::uint64_t rank = type_.rank(bits);
  const std::uint64_t found = type_.rank(type_.bits_at(found_, index));
  const std::uint64_t below = type_.rank(type_.bits_at(below_, index));
  const std::uint64_t above = type_.rank(type_.bits_at(above_, index));
  if (rank <= found && (below > found || rank > below)) type_.set_bits_at(below_, index, bits);
  if (rank >= found && (above < found || rank < above)) type_.set_bits_at(above_, index, bits);
}

bool Envelope::is_narrow(Span span) const {
  if (span.low > span.high || span.high - span.low <= 1) return true;
  const long double low = type_.value(type_.bits_of_rank(span.low));
  const long double high = type_.value(type_.bits_of_rank(span.high));
  const bool is_few_ulps = type_.is_real() && span.high - span.low <= 16;
  return is_few_ulps || high - low <= kNarrow * std::min(std::abs(low), std::abs(high));
}

bool Envelope::follows_errors(std::uint64_t index) const {
  const long double width = legal_.width(index);
  return magnified_ && std::isfinite(width) && magnified_->width(index) >= kLeastGrowth * width;
}

Span Envelope::tolerated(Span span) const {
  if (span.low > span.high || (tolerance_.ulps == 0 && tolerance_.absolute == 0 && tolerance_.relative == 0))
    return span;
  const long double low = type_.value(type_.bits_of_rank(span.low));
  const long double high = type_.value(type_.bits_of_rank(span.high));
  if (!std::isfinite(low) || !std::isfinite(high) || (is_guess_ && !looks_like_float(type_, low))) return span;
  const long double margin = type_.is_real()
                                 ? tolerance_.absolute + tolerance_.relative * std::max(std::abs(low), std::abs(high))
                                 : std::floor(tolerance_.absolute);
  if (margin > 0) {
    span = {std::min(span.low, type_.rank(type_.bits_of(low - margin))),
            std::max(span.high, type_.rank(type_.bits_of(high + margin)))};
  }
  const std::uint64_t ulps = type_.is_real() ? tolerance_.ulps : 0;
  return {span.low - std::min(span.low, ulps), span.high + std::min(type_.highest_rank() - span.high, ulps)};
}

bool Envelope::is_allowed(std::uint64_t index) const {
  const std::uint64_t bits = type_.bits_at(found_, index);
  if (type_.is_nan(bits)) return legal_.contains(index, bits);
  const std::uint64_t rank = type_.rank(bits);
  const Span neighbours = {type_.rank(type_.bits_at(below_, index)), type_.rank(type_.bits_at(above_, index))};
  for (const std::uint64_t neighbour : {neighbours.low, neighbours.high}) {
    if (tolerated({neighbour, neighbour}).contains(rank)) return true;
  }
  return legal_.span(index).contains(rank) && (is_narrow(neighbours) || follows_errors(index));
}

bool Envelope::is_near(std::uint64_t index) const {
  const std::uint64_t bits = type_.bits_at(found_, index);
  return !type_.is_nan(bits) && legal_.contains(index, bits, true) && widest().contains(index, bits) &&
         (is_narrow(legal_.span(index)) || follows_errors(index));
}

// The margin stands for the values that further random experiments would find.
Span Envelope::possible_span(std::uint64_t index) const {
  const bool is_open = legal_.is_sampled() && widest().width(index) != 0;
  return tolerated(is_open ? widest().span_with_margin(index) : widest().span(index));
}

bool Envelope::is_possible(std::uint64_t index) const {
  const std::uint64_t bits = type_.bits_at(found_, index);
  return type_.is_nan(bits) ? widest().contains(index, bits) : possible_span(index).contains(type_.rank(bits));
}

}  // namespace refcl::oracle
