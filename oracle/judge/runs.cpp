#include "oracle/judge/runs.hpp"

#include <algorithm>

namespace refcl::oracle {

Runs Runs::of(const trace::Box& box, std::uint64_t begin, std::uint64_t end) {
  const auto steps_to_begin = [&](std::uint64_t start, std::uint64_t pitch) {
    return begin > start ? (begin - start) / pitch : 0;
  };
  Runs result;
  for (std::uint64_t z = steps_to_begin(box.start, box.slice_pitch); z < box.extent[2]; ++z) {
    const std::uint64_t slice = box.start + z * box.slice_pitch;
    for (std::uint64_t y = steps_to_begin(slice, box.row_pitch); y < box.extent[1]; ++y) {
      const std::uint64_t row = slice + y * box.row_pitch;
      if (row >= end) return result;
      result.append(std::max(row, begin), std::min(row + box.extent[0], end));
    }
  }
  return result;
}

Runs Runs::of(std::vector<Run> unsorted) {
  std::ranges::sort(unsorted, {}, &Run::begin);
  Runs result;
  for (const auto [begin, end] : unsorted) result.append(begin, end);
  return result;
}

void Runs::append(std::uint64_t begin, std::uint64_t end) {
  if (begin >= end) return;
  if (runs_.empty() || runs_.back().end < begin) return runs_.push_back({begin, end});
  runs_.back().end = std::max(runs_.back().end, end);
}

std::span<const Runs::Run> Runs::touching(std::uint64_t begin, std::uint64_t end) const {
  const auto first = std::ranges::upper_bound(runs_, begin, {}, &Run::end);
  return {first, std::ranges::lower_bound(first, runs_.end(), end, {}, &Run::begin)};
}

std::uint64_t Runs::bytes() const {
  std::uint64_t total = 0;
  for (const auto [begin, end] : runs_) total += end - begin;
  return total;
}

Runs Runs::operator|(const Runs& other) const {
  std::vector<Run> all;
  std::ranges::merge(runs_, other.runs_, std::back_inserter(all), {}, &Run::begin, &Run::begin);
  Runs result;
  for (const auto [begin, end] : all) result.append(begin, end);
  return result;
}

Runs Runs::operator&(const Runs& other) const {
  Runs result;
  for (const auto [begin, end] : runs_) {
    for (const Run& run : other.touching(begin, end)) result.append(std::max(begin, run.begin), std::min(end, run.end));
  }
  return result;
}

Runs Runs::operator-(const Runs& other) const {
  Runs result;
  for (auto [begin, end] : runs_) {
    for (const Run& run : other.touching(begin, end)) result.append(std::exchange(begin, run.end), run.begin);
    result.append(begin, end);
  }
  return result;
}

Runs Runs::moved_by(std::uint64_t offset) const {
  Runs result = *this;
  for (Run& run : result.runs_) run = {run.begin + offset, run.end + offset};
  return result;
}

}  // namespace refcl::oracle
