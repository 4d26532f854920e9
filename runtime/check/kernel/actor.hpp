// A work-item within its launch, and the way between that and its global id.
#pragma once

#include <algorithm>
#include <array>
#include <compare>

#include "compiler/abi/check.hpp"
#include "compiler/abi/launch.hpp"

namespace refcl::check::kernel {

struct Actor {
  std::uint64_t group = 0;
  abi::check::Item item = 0;

  auto operator<=>(const Actor&) const = default;
};

using Id = std::array<std::uint64_t, 3>;

inline Id group_id(const abi::Launch& launch, std::uint64_t group) {
  const Id& count = launch.group_count;
  return {group % count[0], group / count[0] % count[1], group / count[0] / count[1]};
}

// The last group of a dimension may be short.
inline std::uint64_t side_of_group(const abi::Launch& launch, std::size_t dimension, std::uint64_t group_id) {
  return std::min(launch.local_size[dimension],
                  launch.global_size[dimension] - group_id * launch.local_size[dimension]);
}

inline Id global_id(const abi::Launch& launch, const Actor& actor) {
  Id id = group_id(launch, actor.group);
  std::uint64_t item = actor.item;
  for (std::size_t dimension = 0; dimension < id.size(); ++dimension) {
    const std::uint64_t side = side_of_group(launch, dimension, id[dimension]);
    id[dimension] = launch.global_offset[dimension] + id[dimension] * launch.local_size[dimension] + item % side;
    item /= side;
  }
  return id;
}

inline Actor actor_with(const abi::Launch& launch, const Id& global_id) {
  Actor actor;
  for (std::size_t dimension = global_id.size(); dimension-- != 0;) {
    const std::uint64_t place = global_id[dimension] - launch.global_offset[dimension];
    const std::uint64_t group = place / launch.local_size[dimension];
    actor.group = actor.group * launch.group_count[dimension] + group;
    actor.item = actor.item * side_of_group(launch, dimension, group) + place % launch.local_size[dimension];
  }
  return actor;
}

}  // namespace refcl::check::kernel
