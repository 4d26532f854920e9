// The sizes of a launch, and the orders that its groups may run in.
#include <gmock/gmock.h>

#include <set>

#include "compiler/abi/permutation.hpp"
#include "runtime/core/program/nd_range.hpp"
#include "runtime/profile/profile_text.hpp"
#include "support/error.hpp"

namespace refcl {
namespace {

using Sizes = std::array<std::uint64_t, 3>;

cl_int code_of(const Sizes& offset, const Sizes& global, const Sizes& local, bool uniform = true) {
  try {
    plan_launch({3, offset.data(), global.data(), local.data()}, {.needs_uniform_groups = uniform}, load_profile("gpu"),
                {});
    return CL_SUCCESS;
  } catch (const Error& error) {
    return error.code();
  }
}

TEST(Launch, SizesThatOverflowAreRefused) {
  constexpr std::uint64_t kHuge = std::uint64_t{1} << 63;
  EXPECT_EQ(code_of({}, {kHuge, 2, 1}, {1, 1, 1}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(code_of({kHuge, 0, 0}, {kHuge, 1, 1}, {1, 1, 1}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(code_of({}, {4, 4, 4}, {kHuge, 2, 1}), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_EQ(code_of({}, {kHuge, kHuge, 0}, {1, 1, 1}), CL_SUCCESS);
}

TEST(Launch, LocalSizeObeysTheProfileAndTheKernel) {
  EXPECT_EQ(code_of({}, {1, 1, 128}, {1, 1, 128}), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_EQ(code_of({}, {64, 32, 1}, {64, 32, 1}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(code_of({}, {10, 1, 1}, {4, 1, 1}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(code_of({}, {10, 1, 1}, {4, 1, 1}, false), CL_SUCCESS);
}

TEST(Launch, DefaultLocalSizeIsPartOfTheResultAndStaysAsItIs) {
  const Profile profile = load_profile("cpu");
  const auto local_size = [&](const Sizes& global) { return default_local_size(global, profile, true); };
  EXPECT_EQ(local_size({1 << 20, 1, 1}), (Sizes{1024, 1, 1}));
  EXPECT_EQ(local_size({1'000'000, 1, 1}), (Sizes{320, 1, 1}));
  EXPECT_EQ(local_size({100'000, 1, 1}), (Sizes{500, 1, 1}));
  EXPECT_EQ(local_size({1024, 1, 1}), (Sizes{64, 1, 1}));
  EXPECT_EQ(local_size({64, 1, 1}), (Sizes{16, 1, 1}));
  EXPECT_EQ(local_size({1920, 1080, 1}), (Sizes{192, 4, 1}));
  EXPECT_EQ(local_size({1009, 64, 1}), (Sizes{1009, 1, 1}));
  EXPECT_EQ(local_size({100'003, 1, 1}), (Sizes{1, 1, 1}));
  EXPECT_EQ(default_local_size({100'003, 1, 1}, profile, false), (Sizes{512, 1, 1}));
}

TEST(Launch, DefaultLocalSizesAreLegal) {
  for (const char* name : {"cpu", "gpu", "minimal"}) {
    const Profile profile = load_profile(name);
    for (std::uint64_t x = 1; x < 2100; x += 1 + x / 100) {
      for (const Sizes& global : {Sizes{x, 1, 1}, Sizes{x, 600, 1}, Sizes{2, x, 3}, Sizes{1, 1, 64 * x}}) {
        EXPECT_NO_THROW(plan_launch({3, nullptr, global.data(), nullptr}, {}, profile, {}));
      }
    }
  }
}

TEST(Launch, RegroupingJoinsWholeGroupsAndLeavesEnoughForAllThreads) {
  const Profile profile = load_profile("cpu");
  const auto regrouped = [&](const Sizes& global, const Sizes& local) {
    const NdRange range = {3, nullptr, global.data(), local.data()};
    return plan_launch(range, {.sees_its_group = false}, profile, {.threads = 2}).local_size;
  };
  EXPECT_EQ(regrouped({1 << 20, 1, 1}, {1, 1, 1}), (Sizes{1024, 1, 1}));
  EXPECT_EQ(regrouped({1024, 1024, 1}, {16, 16, 1}), (Sizes{64, 16, 1}));
  EXPECT_EQ(regrouped({3000, 1, 1}, {3, 1, 1}), (Sizes{24, 1, 1}));
  EXPECT_EQ(regrouped({1024, 1024, 1}, {64, 1, 1}), (Sizes{256, 4, 1}));
  EXPECT_EQ(regrouped({100, 1, 1}, {1, 1, 1}), (Sizes{1, 1, 1}));
}

TEST(Launch, GroupsAreLengthenedOnlyToSizesThatTilesDivide) {
  const Profile profile = load_profile("cpu");
  const auto lengthened = [&](const Sizes& global, abi::LongSide side = abi::LongSide::y) {
    abi::Launch launch =
        plan_launch({3, nullptr, global.data(), nullptr}, {.sees_its_group = false}, profile, {.threads = 2});
    lengthen_groups(launch, side, profile);
    for (int d = 0; d < 3; ++d)
      EXPECT_EQ(launch.group_count[d], (global[d] + launch.local_size[d] - 1) / launch.local_size[d]);
    return launch.local_size;
  };
  EXPECT_EQ(lengthened({512, 512, 1}), (Sizes{4, 256, 1}));
  EXPECT_EQ(lengthened({4096, 40, 1}), (Sizes{16, 40, 1}));
  EXPECT_EQ(lengthened({2048, 2048, 1}, abi::LongSide::x), (Sizes{1024, 1, 1}));
  EXPECT_EQ(lengthened({2048, 2048, 1}, abi::LongSide::neither), (Sizes{64, 16, 1}));
  EXPECT_EQ(lengthened({2, 4096, 1})[0], 2);
}

TEST(Launch, DrawnLocalSizesAreLegalAndVaried) {
  const Profile profile = load_profile("gpu");
  const Sizes global = {96, 35, 256};
  std::set<Sizes> seen;
  for (std::uint64_t draw = 0; draw < 500; ++draw) {
    seen.insert(plan_launch({3, nullptr, global.data(), nullptr}, {}, profile, {draw * 7919}).local_size);
  }
  EXPECT_GT(seen.size(), 50U);
  for (const Sizes& local : seen) EXPECT_EQ(code_of({}, global, local), CL_SUCCESS);
}

TEST(Permutation, VisitsEachIndexOnce) {
  for (const std::uint64_t count : {1, 2, 12, 64, 97}) {
    for (std::uint64_t seed = 1; seed < 40; ++seed) {
      const abi::Permutation order(count, seed * 0x9e3779b97f4a7c15);
      std::set<std::uint64_t> seen;
      for (std::uint64_t i = 0; i < count; ++i) seen.insert(order[i]);
      ASSERT_EQ(seen.size(), count);
      ASSERT_EQ(*seen.rbegin(), count - 1);
    }
  }
}

}  // namespace
}  // namespace refcl
