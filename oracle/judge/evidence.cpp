#include "oracle/judge/evidence.hpp"

#include <algorithm>
#include <cmath>

namespace refcl::oracle {
namespace {

using enum ElementType::Kind;

// The bytes of the widest type.
constexpr std::uint64_t kWord = 8;

// How many times as many values a type may admit as the best one, and still be a likely type.
constexpr double kLikelyExcess = 8;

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

// How many values of a word lie in the ranges. In a wrong type they are far more: two floats that each move by a few
// ULP move a double by billions.
double values_admitted(const Envelope& envelope, std::uint64_t word, bool is_of_legal_runs) {
  const Ranges& ranges = is_of_legal_runs ? envelope.legal() : envelope.widest();
  const std::uint64_t count = kWord / envelope.type().size;
  double values = 1;
  for (std::uint64_t index = word * count; index < std::min((word + 1) * count, envelope.count()); ++index) {
    const auto [low, high] = ranges.span(index);
    if (low < high) values *= static_cast<double>(high - low) + 1;
  }
  return values;
}

// The elements of another type that share bytes with an element.
Runs::Run elements_over(std::uint64_t index, const ElementType& type, const ElementType& other) {
  const int shift = std::countr_zero(other.size);
  return {index * type.size >> shift, (((index + 1) * type.size - 1) >> shift) + 1};
}

}  // namespace

Evidence::Evidence(Output output, std::string_view reference, std::string_view found, const Tolerance& tolerance)
    : output_(std::move(output)), reference_(reference) {
  for (const ElementType& type : possible_types(output_)) {
    const bool is_guess = type != output_.type;
    envelopes_.emplace_back(type, is_guess, reference, found, !is_guess || output_.is_opaque ? tolerance : Tolerance());
  }
  const ElementType& type = output_.type;
  for (std::uint64_t index = 0; (index = type.next_difference(found, reference, index)) < output_.count(); ++index) {
    if (output_.is_padding(index)) continue;
    differing_.push_back(index);
    const bool is_allowed = holds(&Envelope::is_allowed, index, true);
    const bool has_tolerance = tolerance.ulps != 0 || tolerance.absolute != 0 || tolerance.relative != 0;
    const bool is_nan = !has_tolerance || type.is_nan(type.bits_at(found, index));
    movers_.push_back(is_allowed ? bit(is_nan ? Freedom::nan_bits : Freedom::tolerance) : 0);
    if (!is_allowed) unexplained_.push_back(index);
  }
}

bool Evidence::holds(Test test, std::uint64_t index, bool is_of_legal_runs) const {
  const unsigned size = output_.type.size;
  const std::uint64_t word = index * size / kWord;
  const auto is_likely = [&](const Envelope& envelope) {
    const double values = values_admitted(envelope, word, is_of_legal_runs);
    return std::ranges::none_of(envelopes_, [&](const Envelope& other) {
      const bool covers_word = other.count() * other.type().size >= std::min((word + 1) * kWord, output_.size);
      return covers_word && values_admitted(other, word, is_of_legal_runs) * kLikelyExcess < values;
    });
  };
  return std::ranges::any_of(envelopes_, [&](const Envelope& envelope) {
    const auto [first, end] = elements_over(index, output_.type, envelope.type());
    for (std::uint64_t own = first; own < end; ++own) {
      if (own >= envelope.count() || !(envelope.*test)(own)) return false;
    }
    return !output_.is_opaque || is_likely(envelope);
  });
}

void Evidence::note_neighbours(std::string_view bytes, std::uint64_t index) {
  for (Envelope& envelope : envelopes_) {
    const auto [first, end] = elements_over(index, output_.type, envelope.type());
    for (std::uint64_t own = first; own < std::min(end, envelope.count()); ++own) envelope.note_neighbour(bytes, own);
  }
}

void Evidence::add(std::string_view bytes, Sample sample, std::optional<Freedom> freedom) {
  for (Envelope& envelope : envelopes_) envelope.add(bytes, sample);
  if (sample.kind == Sample::Kind::doubtful || bytes == reference_) return;
  const ElementType& type = output_.type;
  for (std::size_t at = 0; freedom && at < differing_.size(); ++at) {
    const std::uint64_t index = differing_[at];
    if (type.bits_at(bytes, index) != type.bits_at(reference_, index)) movers_[at] |= bit(*freedom);
  }
  std::erase_if(unexplained_, [&](std::uint64_t index) {
    if (!output_.is_opaque && type.bits_at(bytes, index) == type.bits_at(reference_, index)) return false;
    if (sample.kind == Sample::Kind::legal) note_neighbours(bytes, index);
    return holds(&Envelope::is_allowed, index, true);
  });
}

void Evidence::excuse(std::uint64_t index, Excuse excuse) {
  excuses_.resize(output_.count());
  if (excuses_[index] == Excuse::none) excuses_[index] = excuse;
}

Runs Evidence::unexplained_bytes() const {
  const std::uint64_t size = output_.is_opaque ? kWord : output_.type.size;
  Runs bytes;
  for (const std::uint64_t index : unexplained_) {
    const std::uint64_t at = index * output_.type.size / size * size;
    bytes.append(output_.offset + at, output_.offset + std::min(at + size, output_.size));
  }
  return bytes;
}

bool Evidence::has_distant_element() const {
  return std::ranges::any_of(unexplained_,
                             [&](std::uint64_t index) { return !holds(&Envelope::is_near, index, false); });
}

bool Evidence::has_unexcused() const {
  return std::ranges::any_of(unexplained_, [&](std::uint64_t index) { return excuse_of(index) == Excuse::none; });
}

bool Evidence::is_sampled() const { return steadiest().legal().is_sampled(); }

bool Evidence::is_unsettled() const { return steadiest().legal().allowance().count != 0; }

const Envelope& Evidence::steadiest() const {
  if (envelopes_.size() == 1) return envelopes_.front();
  // A guess must be clearly better than the declared type.
  return *std::ranges::min_element(envelopes_, {}, [&](const Envelope& envelope) {
    constexpr std::uint64_t kMostWords = 4096;
    const std::uint64_t words = (output_.size + kWord - 1) / kWord;
    double bits = 0;
    for (std::uint64_t word = 0; word < words; word += words / kMostWords + 1)
      bits += std::log2(values_admitted(envelope, word, false));
    const bool covers_all = envelope.count() * envelope.type().size == output_.size;
    return std::pair(!covers_all, envelope.type() == output_.type ? bits : 1.05 * bits + 1);
  });
}

void Evidence::weigh_outliers(bool counts_outliers) {
  const Envelope& envelope = steadiest();
  const unsigned size = output_.type.size;
  const unsigned own_size = envelope.type().size;
  const auto is_within = [&](std::uint64_t count, std::uint64_t allowance) {
    return counts_outliers && count * size <= allowance * std::max(size, own_size);
  };
  const auto is_near = [&](std::uint64_t index) { return holds(&Envelope::is_near, index, false); };
  if (is_within(std::ranges::count_if(unexplained_, is_near), envelope.legal().allowance().count))
    std::erase_if(unexplained_, is_near);

  std::vector<std::uint64_t> far;
  for (const std::uint64_t index : unexplained_) {
    if (excuse_of(index) != Excuse::none) continue;
    holds(&Envelope::is_possible, index, false) ? excuse(index, Excuse::rounding) : far.push_back(index);
  }
  const Ranges::Outliers allowance = envelope.widest().allowance();
  if (!is_within(far.size(), allowance.far_count)) return;
  for (const std::uint64_t index : far) {
    if (envelope.distance(index * size / own_size) <= allowance.distance) excuse(index, Excuse::rounding);
  }
}

std::vector<std::uint32_t> Evidence::movers() const {
  std::vector<std::uint32_t> movers;
  for (std::size_t at = 0; at < differing_.size(); ++at) {
    if (!std::ranges::binary_search(unexplained_, differing_[at])) movers.push_back(movers_[at]);
  }
  return movers;
}

}  // namespace refcl::oracle
