#include "runtime/core/program/nd_range.hpp"

#include <algorithm>
#include <bit>

#include "support/error.hpp"

namespace refcl {
namespace {

using Sizes = std::array<std::uint64_t, 3>;

Sizes widen(const std::size_t* sizes, cl_uint dimensions, std::uint64_t padding) {
  Sizes result = {padding, padding, padding};
  if (sizes != nullptr) std::copy_n(sizes, dimensions, result.begin());
  return result;
}

std::string to_text(const Sizes& sizes) { return fmt::format("({}, {}, {})", sizes[0], sizes[1], sizes[2]); }

std::uint64_t product(const Sizes& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

std::uint64_t divide_up(std::uint64_t size, std::uint64_t part) { return size / part + (size % part != 0 ? 1 : 0); }

std::uint64_t sub_group_size_of(const compiler::Kernel& kernel, const Profile& profile) {
  return kernel.required_sub_group_size.value_or(profile.sub_group_size);
}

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
  const std::uint64_t items = product(local);
  require(items != 0 && items <= profile.max_work_group_size, CL_INVALID_WORK_GROUP_SIZE,
          "a work-group has {} work-items, where the device allows 1 to {}", items, profile.max_work_group_size);
  if (!kernel.required_sub_group_count) return;
  const std::uint64_t sub_groups = divide_up(items, sub_group_size_of(kernel, profile));
  require(sub_groups == *kernel.required_sub_group_count, CL_INVALID_WORK_GROUP_SIZE,
          "the local size {} makes {} sub-groups, but kernel '{}' requires {}", to_text(local), sub_groups, kernel.name,
          *kernel.required_sub_group_count);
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

// Kernels run in tiles of up to 64 work-items in x by 4 in y.
constexpr std::uint64_t kNarrowTile = 16;
constexpr std::uint64_t kWideTile = 64;
constexpr std::uint64_t kTileRows = 4;

// Where no kernel can see them, groups get enough rows for tiles whose lanes follow y.
constexpr std::uint64_t kUnseenRows = 16;

// The best size if it need not divide. A group grows to one tile as soon as that leaves 8 groups, and beyond it only
// while that leaves 128.
Sizes ideal_local_size(const Sizes& global, const Profile& profile, std::uint64_t most_rows) {
  const std::uint64_t items = product(global);
  const std::uint64_t rows = std::min(global[1], most_rows);
  const std::uint64_t least = std::clamp(std::bit_floor(items / 8), kNarrowTile, kWideTile * std::min(rows, kTileRows));
  std::uint64_t room = std::min(std::max(std::bit_floor(items / 128), least), profile.max_work_group_size);
  Sizes local = {
      std::min({global[0], room, std::max(std::bit_floor(room / rows), kWideTile), profile.max_work_item_sizes[0]})};
  for (std::size_t d = 1; d < 3; ++d) {
    room = std::bit_floor(room / local[d - 1]);
    local[d] = std::min({room, global[d], profile.max_work_item_sizes[d]});
  }
  return local;
}

// The time for each work-item of a row, if its last tile is partly empty and starting it costs as much as a tile.
double cost_in_rows_of(std::uint64_t length) {
  return static_cast<double>((divide_up(length, kNarrowTile) + 1) * kNarrowTile) / static_cast<double>(length);
}

std::uint64_t largest_divisor(std::uint64_t size, std::uint64_t limit) {
  while (size % limit != 0) --limit;
  return limit;
}

// A divisor of `size` that is nearly as good as `wanted`. Failing that, `wanted` itself or a larger divisor.
std::uint64_t row_length(std::uint64_t size, std::uint64_t wanted, std::uint64_t limit, bool must_divide) {
  if (wanted >= kWideTile && size % kWideTile == 0) {
    return kWideTile * largest_divisor(size / kWideTile, wanted / kWideTile);
  }
  std::uint64_t best = largest_divisor(size, wanted);
  const auto is_good = [&] { return cost_in_rows_of(best) <= 1.5 * cost_in_rows_of(wanted); };
  if (!is_good() && !must_divide) return wanted;
  for (std::uint64_t length = wanted; length <= std::min(size, limit) && !is_good(); ++length) {
    if (size % length == 0) best = length;
  }
  return best;
}

void count_groups(abi::Launch& launch) {
  for (std::size_t d = 0; d < 3; ++d) launch.group_count[d] = divide_up(launch.global_size[d], launch.local_size[d]);
}

// Groups that the application chose are only joined, never cut, since it may have chosen them for the cache.
void join_groups(abi::Launch& launch, const Profile& profile, unsigned threads) {
  constexpr std::uint64_t kGroupsForEachThread = 32;
  for (std::size_t d = 0; d < 2; ++d) {
    const std::uint64_t surplus = product(launch.group_count) / (kGroupsForEachThread * threads);
    if (surplus < 2) return;
    const std::uint64_t joined =
        std::min({surplus, ideal_local_size(launch.global_size, profile, kTileRows)[d] / launch.local_size[d],
                  profile.max_work_group_size / product(launch.local_size)});
    launch.local_size[d] *= std::max<std::uint64_t>(std::bit_floor(joined), 1);
    count_groups(launch);
  }
}

}  // namespace

Sizes default_local_size(const Sizes& global, const Profile& profile, bool must_divide) {
  if (product(global) == 0) return {1, 1, 1};
  const Sizes ideal = ideal_local_size(global, profile, kTileRows);
  const std::uint64_t limit = std::min(profile.max_work_item_sizes[0], profile.max_work_group_size);
  Sizes local = {row_length(global[0], ideal[0], limit, must_divide)};
  std::uint64_t room = product(ideal);
  for (std::size_t d = 1; d < 3; ++d) {
    room = std::max<std::uint64_t>(std::bit_floor(room / local[d - 1]), 1);
    local[d] = largest_divisor(global[d], std::min({room, global[d], profile.max_work_item_sizes[d]}));
  }
  return local;
}

bool may_regroup(const NdRange& range, const compiler::Kernel& kernel, const Profile& profile,
                 const Grouping& grouping) {
  return grouping.threads != 0 && !kernel.sees_its_group && (!profile.lock_step || range.local == nullptr);
}

void lengthen_groups(abi::Launch& launch, abi::LongSide side, const Profile& profile) {
  Sizes global = launch.global_size;
  if (side == abi::LongSide::neither || global[1] == 1) return;
  const bool turns = side == abi::LongSide::y;
  if (turns) std::swap(global[0], global[1]);
  const std::uint64_t rows = turns ? kTileRows : 1;
  Sizes local = ideal_local_size(global, profile, rows);
  if ((local[0] % kWideTile != 0 && local[0] != global[0]) || local[1] % rows != 0) return;
  if (turns) std::swap(local[0], local[1]);
  launch.local_size = local;
  count_groups(launch);
}

abi::Launch plan_launch(const NdRange& range, const compiler::Kernel& kernel, const Profile& profile,
                        const Grouping& grouping) {
  require(range.dimensions >= 1 && range.dimensions <= 3, CL_INVALID_WORK_DIMENSION, "work_dim is {}, not 1, 2 or 3",
          range.dimensions);
  abi::Launch launch = {};
  launch.work_dim = range.dimensions;
  launch.global_offset = widen(range.offset, range.dimensions, 0);
  launch.global_size = widen(range.global, range.dimensions, range.global != nullptr ? 1 : 0);
  const Sizes& global = launch.global_size;
  for (std::size_t d = 0; d < 3; ++d) checked_sum(launch.global_offset[d], global[d], CL_INVALID_GLOBAL_OFFSET);
  const bool is_empty = std::ranges::count(global, 0) != 0;
  if (profile.version < 200) {
    require(!is_empty, CL_INVALID_GLOBAL_WORK_SIZE,
            "the global size is null or has a 0, which OpenCL 1.2 does not allow");
    require(range.local != nullptr || !kernel.required_group_size, CL_INVALID_WORK_GROUP_SIZE,
            "kernel '{}' requires a local size, which under OpenCL 1.2 the launch must give too", kernel.name);
  }
  if (!is_empty) {
    checked_product(checked_product(global[0], global[1], CL_INVALID_GLOBAL_WORK_SIZE), global[2],
                    CL_INVALID_GLOBAL_WORK_SIZE);
  }

  const bool regroups = !is_empty && may_regroup(range, kernel, profile, grouping);
  if (regroups && range.local == nullptr) {
    launch.local_size = ideal_local_size(global, profile, kUnseenRows);
    count_groups(launch);
    return launch;
  }

  const bool must_divide = kernel.needs_uniform_groups || !profile.non_uniform_work_group_support;
  if (range.local != nullptr) {
    launch.local_size = widen(range.local, range.dimensions, 1);
  } else if (kernel.required_group_size) {
    launch.local_size = *kernel.required_group_size;
  } else if (kernel.required_sub_group_count) {
    launch.local_size = {*kernel.required_sub_group_count * sub_group_size_of(kernel, profile), 1, 1};
  } else if (grouping.draw) {
    launch.local_size = drawn_local_size(global, profile, *grouping.draw);
  } else {
    launch.local_size = default_local_size(global, profile, must_divide);
  }
  const Sizes& local = launch.local_size;
  // Programs that derive the local size from an empty global one pass zero for both.
  if (is_empty && std::ranges::count(local, 0) != 0) return launch;
  check_local_size(local, kernel, profile);

  for (std::size_t d = 0; d < 3; ++d) {
    require(global[d] % local[d] == 0 || is_empty || !must_divide, CL_INVALID_WORK_GROUP_SIZE,
            "in dimension {} the local size {} does not divide the global size {}, as it must for kernel '{}' on this "
            "device",
            d, local[d], global[d], kernel.name);
  }
  count_groups(launch);
  if (regroups) join_groups(launch, profile, grouping.threads);
  return launch;
}

}  // namespace refcl
