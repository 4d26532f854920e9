#include "oracle/judge/invariants.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace refcl::oracle {
namespace {

// The elements that have each value. Several have one if all but one of them took no room.
std::map<std::uint64_t, std::vector<std::size_t>> owners_of(const Values& values) {
  std::map<std::uint64_t, std::vector<std::size_t>> owners;
  for (std::size_t at = 0; at < values.size(); ++at) owners[values[at]].push_back(at);
  return owners;
}

bool leaves_no_gap(const Values& values, std::uint64_t start, const Values& rooms) {
  for (const auto& [offset, owners] : owners_of(values)) {
    if (offset != start) return false;
    for (const std::size_t owner : owners) start += rooms[owner];
  }
  return true;
}

// Partial sums have the same total but for rounding, so a total that differs proves nothing.
Invariant test_real_total(std::span<const Values> legal, const Values& found, const ElementType& type) {
  constexpr long double kRounding = 0x1p-12;
  const auto total_of = [&](const Values& values, bool of_magnitudes) {
    long double total = 0;
    for (const std::uint64_t rank : values) {
      const long double value = type.value(type.bits_of_rank(rank));
      total += of_magnitudes ? std::abs(value) : value;
    }
    return total;
  };
  const long double total = total_of(legal.front(), false);
  long double spread = 0;
  for (const Values& values : legal) spread = std::max(spread, std::abs(total_of(values, false) - total));
  const bool is_rule = spread <= kRounding * total_of(legal.front(), true);
  return is_rule && std::abs(total_of(found, false) - total) <= 2 * spread ? Invariant::kept : Invariant::unknown;
}

}  // namespace

Invariant test_total(std::span<const Values> legal, const Values& found, const ElementType& type) {
  if (type.is_real()) return test_real_total(legal, found, type);
  const auto total_of = [&](const Values& values) {
    return std::accumulate(values.begin(), values.end(), std::uint64_t{0}) & type.highest_rank();
  };
  const std::uint64_t total = total_of(legal.front());
  std::uint64_t lowest = UINT64_MAX;
  std::uint64_t highest = 0;
  for (const Values& values : legal) {
    if (total_of(values) != total) return Invariant::unknown;
    lowest = std::min(lowest, std::ranges::min(values));
    highest = std::max(highest, std::ranges::max(values));
  }
  if (total_of(found) != total) return Invariant::broken;
  return lowest <= std::ranges::min(found) && std::ranges::max(found) <= highest ? Invariant::kept : Invariant::unknown;
}

Invariant test_allocation(std::span<const Values> legal, const Values& found) {
  const std::uint64_t start = std::ranges::min(legal.front());
  Values rooms(found.size());
  for (const Values& values : legal) {
    const auto owners = owners_of(values);
    if (owners.size() < 2 || owners.begin()->first != start) return Invariant::unknown;
    for (auto own = owners.begin(), next = std::next(own); next != owners.end(); own = next++) {
      if (own->second.size() != 1) continue;
      std::uint64_t& room = rooms[own->second.front()];
      if (room != 0 && room != next->first - own->first) return Invariant::unknown;
      room = next->first - own->first;
    }
  }
  if (!std::ranges::all_of(legal, [&](const Values& values) { return leaves_no_gap(values, start, rooms); }))
    return Invariant::unknown;
  return leaves_no_gap(found, start, rooms) ? Invariant::kept : Invariant::broken;
}

std::vector<Invariant> test_offers(std::span<const Values> legal, const Values& found, const Output& output,
                                   std::span<const std::uint64_t> indices, std::span<const std::vector<Offer>> offers) {
  std::vector<Invariant> results(indices.size(), Invariant::unknown);
  const auto place_of = [](const Offer& offer) { return std::pair(offer.block, offer.offset); };
  for (std::size_t at = 0; at < indices.size() && !offers.empty(); ++at) {
    const std::pair place(output.block, output.offset + indices[at] * output.type.size);
    const auto made_in = [&](const std::vector<Offer>& run) {
      return std::ranges::equal_range(run, place, {}, place_of);
    };
    const auto is_offered = [&](std::uint64_t rank) {
      const Offer offer = {place.first, place.second, output.type.bits_of_rank(rank)};
      return std::ranges::any_of(offers, [&](const auto& run) { return std::ranges::binary_search(run, offer); });
    };
    const bool are_always_the_same = std::ranges::all_of(
        offers, [&](const auto& run) { return std::ranges::equal(made_in(run), made_in(offers.front())); });
    if (are_always_the_same && std::ranges::all_of(legal, [&](const Values& run) { return is_offered(run[at]); }))
      results[at] = is_offered(found[at]) ? Invariant::kept : Invariant::broken;
  }
  return results;
}

}  // namespace refcl::oracle
