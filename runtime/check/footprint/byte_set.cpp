#include "runtime/check/footprint/byte_set.hpp"

#include <algorithm>
#include <bit>

namespace refcl::check {
namespace {

constexpr std::uint64_t kAll = ~std::uint64_t{0};

}  // namespace

void ByteSet::append(std::size_t first_word, std::size_t count, std::uint64_t bits) {
  if (bits == 0 || count == 0) return;
  if (!empty() && runs_.back().end == first_word && runs_.back().bits == bits) {
    runs_.back().end += count;
  } else {
    runs_.push_back({first_word, first_word + count, bits});
  }
}

ByteSet ByteSet::combine(Runs one, Runs other, Operator apply) {
  ByteSet result;
  for (std::size_t word = 0; !one.empty() || !other.empty();) {
    std::size_t end = SIZE_MAX;
    const auto bits_here = [&](Runs runs) -> std::uint64_t {
      if (runs.empty()) return 0;
      const bool has_begun = runs.front().first <= word;
      end = std::min(end, has_begun ? runs.front().end : runs.front().first);
      return has_begun ? runs.front().bits : 0;
    };
    const std::uint64_t bits = apply(bits_here(one), bits_here(other));
    result.append(word, end - word, bits);
    word = end;
    for (Runs* runs : {&one, &other}) {
      if (!runs->empty() && runs->front().end == word) *runs = runs->subspan(1);
    }
  }
  return result;
}

ByteSet::Runs ByteSet::runs_near(const ByteSet& other) const {
  if (other.empty()) return {};
  return {std::ranges::lower_bound(runs_, other.runs_.front().first, {}, &Run::end),
          std::ranges::upper_bound(runs_, other.runs_.back().end, {}, &Run::first)};
}

void ByteSet::update(const ByteSet& other, Operator apply) {
  if (other.empty()) return;
  const Runs near = runs_near(other);
  const ByteSet changed = combine(near, other.runs_, apply);
  const auto first = runs_.begin() + (near.data() - runs_.data());
  runs_.insert(runs_.erase(first, first + std::ssize(near)), changed.runs_.begin(), changed.runs_.end());
  if (runs_.size() < runs_.capacity() / 4) runs_.shrink_to_fit();
}

std::optional<ByteSet::Summary> ByteSet::summary() const {
  if (empty()) return std::nullopt;
  std::size_t count = 0;
  for (const auto& [first, end, bits] : runs_) count += (end - first) * std::popcount(bits);
  return Summary{runs_.front().first * kWordSize + std::countr_zero(runs_.front().bits),
                 runs_.back().end * kWordSize - 1 - std::countl_zero(runs_.back().bits), count};
}

void ByteSet::add(std::size_t begin, std::size_t end) {
  if (begin >= end) return;
  const std::size_t first = begin / kWordSize;
  const std::size_t last = (end - 1) / kWordSize;
  const std::uint64_t from_begin = kAll << (begin % kWordSize);
  const std::uint64_t to_end = kAll >> (kWordSize - 1 - (end - 1) % kWordSize);
  ByteSet range;
  range.append(first, 1, first == last ? from_begin & to_end : from_begin);
  if (first != last) {
    range.append(first + 1, last - first - 1, kAll);
    range.append(last, 1, to_end);
  }
  add(range);
}

void ByteSet::add(const ByteSet& other) {
  update(other, [](std::uint64_t own, std::uint64_t added) { return own | added; });
}

void ByteSet::remove(const ByteSet& other) {
  if (!empty()) update(other, [](std::uint64_t own, std::uint64_t removed) { return own & ~removed; });
}

bool ByteSet::contains(std::size_t offset) const {
  const auto run = std::ranges::upper_bound(runs_, offset / kWordSize, {}, &Run::end);
  return run != runs_.end() && run->first <= offset / kWordSize && (run->bits >> (offset % kWordSize) & 1) != 0;
}

void ByteSet::for_each_run(const std::function<void(std::size_t, std::size_t)>& visit) const {
  for (const Run& run : runs_) {
    if (run.bits == kAll) {
      visit(run.first * kWordSize, run.end * kWordSize);
      continue;
    }
    for (std::size_t word = run.first; word < run.end; ++word) {
      for (std::uint64_t bits = run.bits; bits != 0;) {
        const int first = std::countr_zero(bits);
        const std::size_t begin = word * kWordSize + first;
        visit(begin, begin + std::countr_one(bits >> first));
        bits &= bits + (std::uint64_t{1} << first);
      }
    }
  }
}

ByteSet ByteSet::common_with(const ByteSet& other) const {
  return combine(runs_near(other), other.runs_near(*this),
                 [](std::uint64_t one, std::uint64_t two) { return one & two; });
}

}  // namespace refcl::check
