#include "runtime/core/nd_range.hpp"

#include <algorithm>
#include <bit>

#include "runtime/base/error.hpp"

namespace refcl {
namespace {

using Sizes = std::array<std::uint64_t, 3>;

Sizes widen(const std::size_t* sizes, cl_uint dimensions, std::uint64_t padding) {
  Sizes result = {padding, padding, padding};
  if (sizes != nullptr) std::copy_n(sizes, dimensions, result.begin());
  return result;
}

std::string to_text(const Sizes& sizes) { return fmt::format("({}, {}, {})", sizes[0], sizes[1], sizes[2]); }

void check_local_size(const Sizes& local, const compiler::Kernel& kernel, const Profile& profile) {
  if (kernel.required_group_size && local != *kernel.required_group_size) {
    fail(CL_INVALID_WORK_GROUP_SIZE, "the local size is {}, but kernel '{}' requires {}", to_text(local), kernel.name,
         to_text(*kernel.required_group_size));
  }
  for (std::size_t d = 0; d < 3; ++d) {
    require(local[d] <= profile.max_work_item_sizes[d], CL_INVALID_WORK_ITEM_SIZE,
            "the local size is {} in dimension {}, where the device allows {}", local[d], d,
            profile.max_work_item_sizes[d]);
  }
  const std::uint64_t items = local[0] * local[1] * local[2];
  require(items != 0 && items <= profile.max_work_group_size, CL_INVALID_WORK_GROUP_SIZE,
          "a work-group has {} work-items, where the device allows 1 to {}", items, profile.max_work_group_size);
}

Sizes drawn_local_size(const Sizes& global, const Profile& profile, std::uint64_t draw) {
  Sizes local = {1, 1, 1};
  std::uint64_t room = profile.max_work_group_size;
  for (std::size_t d = 0; d < 3; ++d) {
    std::vector<std::uint64_t> divisors = {1};
    for (std::uint64_t size = 2; size <= std::min({room, global[d], profile.max_work_item_sizes[d]}); ++size) {
      if (global[d] % size == 0) divisors.push_back(size);
    }
    local[d] = divisors[draw % divisors.size()];
    draw /= divisors.size();
    room /= local[d];
  }
  return local;
}

}  // namespace

Sizes default_local_size(const Sizes& global, const Profile& profile) {
  // Large enough to fill vectors and to spread a group's fixed cost, small enough to leave many groups.
  constexpr std::uint64_t kLeast = 16;
  constexpr std::uint64_t kMost = 256;
  constexpr std::uint64_t kGroupsWanted = 32;
  const std::uint64_t items = global[0] * global[1] * global[2];
  std::uint64_t room =
      std::min(std::clamp(std::bit_floor(items / kGroupsWanted), kLeast, kMost), profile.max_work_group_size);
  Sizes local = {1, 1, 1};
  for (std::size_t d = 0; d < 3 && items != 0; ++d) {
    local[d] = std::min({room, global[d], profile.max_work_item_sizes[d]});
    while (global[d] % local[d] != 0) --local[d];
    room /= local[d];
  }
  return local;
}

abi::Launch plan_launch(const NdRange& range, const compiler::Kernel& kernel, const Profile& profile,
                        std::optional<std::uint64_t> draw) {
  require(range.dimensions >= 1 && range.dimensions <= 3, CL_INVALID_WORK_DIMENSION, "work_dim is {}, not 1, 2 or 3",
          range.dimensions);
  abi::Launch launch = {};
  launch.work_dim = range.dimensions;
  launch.global_offset = widen(range.offset, range.dimensions, 0);
  launch.global_size = widen(range.global, range.dimensions, range.global != nullptr ? 1 : 0);
  const Sizes& global = launch.global_size;
  for (std::size_t d = 0; d < 3; ++d) checked_sum(launch.global_offset[d], global[d], CL_INVALID_GLOBAL_OFFSET);
  const bool is_empty = std::ranges::count(global, 0) != 0;
  if (!is_empty) {
    checked_product(checked_product(global[0], global[1], CL_INVALID_GLOBAL_WORK_SIZE), global[2],
                    CL_INVALID_GLOBAL_WORK_SIZE);
  }

  if (range.local != nullptr) {
    launch.local_size = widen(range.local, range.dimensions, 1);
  } else {
    launch.local_size = kernel.required_group_size.value_or(draw ? drawn_local_size(global, profile, *draw)
                                                                 : default_local_size(global, profile));
  }
  const Sizes& local = launch.local_size;
  // Programs that derive the local size from an empty global one pass zero for both.
  if (is_empty && std::ranges::count(local, 0) != 0) return launch;
  check_local_size(local, kernel, profile);

  for (std::size_t d = 0; d < 3; ++d) {
    const bool divides = global[d] % local[d] == 0;
    require(divides || is_empty || (!kernel.needs_uniform_groups && profile.non_uniform_work_group_support),
            CL_INVALID_WORK_GROUP_SIZE,
            "in dimension {} the local size {} does not divide the global size {}, as it must for kernel '{}' on this "
            "device",
            d, local[d], global[d], kernel.name);
    launch.group_count[d] = global[d] / local[d] + (divides ? 0 : 1);
  }
  return launch;
}

}  // namespace refcl
