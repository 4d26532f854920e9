#include "runtime/check/footprint/byte_set.hpp"

#include <algorithm>
#include <bit>

namespace refcl::check {
namespace {

constexpr std::size_t kBits = 64;
constexpr std::uint64_t kAll = ~std::uint64_t{0};

}  // namespace

ByteSet::ByteSet(std::size_t first_word, std::vector<std::uint64_t> words)
    : first_word_(first_word), words_(std::move(words)) {
  trim();
}

void ByteSet::trim() {
  while (!words_.empty() && words_.back() == 0) words_.pop_back();
  const auto first = std::ranges::find_if(words_, [](std::uint64_t word) { return word != 0; });
  first_word_ += static_cast<std::size_t>(first - words_.begin());
  words_.erase(words_.begin(), first);
  if (words_.size() < words_.capacity() / 2) words_.shrink_to_fit();
}

void ByteSet::cover(std::size_t first_word, std::size_t end_word) {
  if (empty()) first_word_ = first_word;
  if (first_word < first_word_) {
    words_.insert(words_.begin(), first_word_ - first_word, 0);
    first_word_ = first_word;
  }
  if (end_word > this->end_word()) words_.resize(end_word - first_word_);
}

std::optional<ByteSet::Summary> ByteSet::summary() const {
  if (empty()) return std::nullopt;
  std::size_t count = 0;
  for (const std::uint64_t word : words_) count += std::popcount(word);
  return Summary{first_word_ * kBits + std::countr_zero(words_.front()),
                 end_word() * kBits - 1 - std::countl_zero(words_.back()), count};
}

void ByteSet::add(std::size_t begin, std::size_t end) {
  if (begin >= end) return;
  const std::size_t first = begin / kBits;
  const std::size_t last = (end - 1) / kBits;
  cover(first, last + 1);
  for (std::size_t word = first; word <= last; ++word) {
    const std::uint64_t from_begin = word == first ? kAll << (begin % kBits) : kAll;
    const std::uint64_t to_end = word == last ? kAll >> (kBits - 1 - (end - 1) % kBits) : kAll;
    words_[word - first_word_] |= from_begin & to_end;
  }
}

void ByteSet::add(const ByteSet& other) {
  if (other.empty()) return;
  cover(other.first_word_, other.end_word());
  for (std::size_t i = 0; i < other.words_.size(); ++i) words_[other.first_word_ - first_word_ + i] |= other.words_[i];
}

void ByteSet::remove(const ByteSet& other) {
  const std::size_t end = std::min(end_word(), other.end_word());
  for (std::size_t word = std::max(first_word_, other.first_word_); word < end; ++word) {
    words_[word - first_word_] &= ~other.words_[word - other.first_word_];
  }
  trim();
}

bool ByteSet::contains(std::size_t offset) const {
  const std::size_t word = offset / kBits;
  return word >= first_word_ && word < end_word() && (words_[word - first_word_] >> (offset % kBits) & 1) != 0;
}

void ByteSet::for_each_run(const std::function<void(std::size_t, std::size_t)>& visit) const {
  for (std::size_t i = 0; i < words_.size(); ++i) {
    for (std::uint64_t word = words_[i]; word != 0;) {
      const int first = std::countr_zero(word);
      const std::size_t begin = (first_word_ + i) * kBits + first;
      visit(begin, begin + std::countr_one(word >> first));
      word &= word + (std::uint64_t{1} << first);
    }
  }
}

ByteSet ByteSet::common_with(const ByteSet& other) const {
  const std::size_t first = std::max(first_word_, other.first_word_);
  const std::size_t end = std::min(end_word(), other.end_word());
  std::vector<std::uint64_t> words(end > first ? end - first : 0);
  for (std::size_t word = first; word < end; ++word) {
    words[word - first] = words_[word - first_word_] & other.words_[word - other.first_word_];
  }
  return {first, std::move(words)};
}

}  // namespace refcl::check
