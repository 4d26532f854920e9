// The choice between two forms of a kernel's code.
#include "compiler/jit/autotuned_kernel.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <vector>

namespace refcl::compiler::jit {
namespace {

// `time` gets the variant and the sample.
int faster_variant(const std::function<double(int, int)>& time) {
  VariantTimer timer;
  for (int sample = 0; !timer.has_decided(); ++sample) timer.add_sample(time(timer.next_variant(), sample), 1);
  return timer.faster();
}

TEST(VariantTimer, FindsTheFasterVariantByAnyMargin) {
  for (const double ratio : {1.05, 2.0, 100.0}) {
    EXPECT_EQ(faster_variant([&](int variant, int) { return variant == 0 ? ratio : 1; }), 1);
    EXPECT_EQ(faster_variant([&](int variant, int) { return variant == 1 ? ratio : 1; }), 0);
  }
}

TEST(VariantTimer, NeitherAnInterruptionNorGrowingWorkDecides) {
  EXPECT_EQ(faster_variant([](int variant, int sample) { return sample == 0 ? 1e6 : 1 + 0.3 * variant; }), 0);
  EXPECT_EQ(faster_variant([](int variant, int sample) { return (sample + 1) * (1.3 - 0.3 * variant); }), 1);
}

class CountingCode final : public KernelCode {
 public:
  CountingCode(std::vector<int>& runs, std::size_t scratch) : runs_(runs), scratch_(scratch) {}
  std::size_t scratch_size(const abi::Launch&) const noexcept override { return scratch_; }
  const abi::check::Tables* check_tables() const noexcept override { return nullptr; }
  void run(const abi::Launch&, const abi::GroupRange& range) const noexcept override {
    for (std::uint64_t group = range.first_group; group < range.end_group; ++group, ++groups) ++runs_[group];
  }

  mutable std::uint64_t groups = 0;

 private:
  std::vector<int>& runs_;
  const std::size_t scratch_;
};

TEST(AutotunedKernel, EachGroupRunsOnceAndBothVariantsHaveScratch) {
  constexpr std::uint64_t kGroups = 1000;
  std::vector<int> runs(kGroups);
  const CountingCode first(runs, 100);
  const CountingCode second(runs, 300);
  const AutotunedKernel autotuned(first, second);
  abi::Launch launch = {};
  launch.local_size = {256, 1, 1};
  launch.group_count = {kGroups, 1, 1};
  for (std::uint64_t begin = 0, size = 1; begin < kGroups; begin += size++) {
    autotuned.run(launch, {.first_group = begin, .end_group = std::min(begin + size, kGroups)});
  }
  EXPECT_EQ(runs, std::vector<int>(kGroups, 1));
  EXPECT_GT(first.groups, 0);
  EXPECT_GT(second.groups, 0);
  EXPECT_EQ(autotuned.scratch_size(launch), 300);
}

std::chrono::steady_clock::time_point simulated_now;

// Running it moves the simulated clock on. Light and heavy groups alternate in runs of one length.
class SimulatedCode final : public KernelCode {
 public:
  static constexpr std::uint64_t kGroups = 1024;

  SimulatedCode(std::uint64_t run_length, std::chrono::nanoseconds light, std::chrono::nanoseconds heavy)
      : run_length_(run_length), light_(light), heavy_(heavy) {}
  std::size_t scratch_size(const abi::Launch&) const noexcept override { return 0; }
  const abi::check::Tables* check_tables() const noexcept override { return nullptr; }
  void run(const abi::Launch&, const abi::GroupRange& range) const noexcept override {
    for (std::uint64_t group = range.first_group; group < range.end_group; ++group)
      simulated_now += group / run_length_ % 2 == 0 ? light_ : heavy_;
  }

 private:
  const std::uint64_t run_length_;
  const std::chrono::nanoseconds light_;
  const std::chrono::nanoseconds heavy_;
};

double simulated_time(const KernelCode& code, int launches) {
  constexpr std::uint64_t kPiece = 32;
  abi::Launch launch = {};
  launch.local_size = {256, 1, 1};
  launch.group_count = {SimulatedCode::kGroups, 1, 1};
  const auto start = simulated_now;
  for (int count = 0; count < launches; ++count) {
    for (std::uint64_t begin = 0; begin < SimulatedCode::kGroups; begin += kPiece)
      code.run(launch, {.first_group = begin, .end_group = begin + kPiece});
  }
  return std::chrono::duration<double>(simulated_now - start).count();
}

// Against vector code alone, which is a little slower on light groups and much faster on heavy ones.
double slowdown_by_autotuning(std::uint64_t run_length, int launches) {
  using std::chrono_literals::operator""ns;
  const SimulatedCode vector(run_length, 330ns, 10'000ns);
  const SimulatedCode scalar(run_length, 300ns, 80'000ns);
  const AutotunedKernel autotuned(vector, scalar, [] { return simulated_now; });
  return simulated_time(autotuned, launches) / simulated_time(vector, launches);
}

TEST(AutotunedKernel, ATrialOnLightGroupsDoesNotHoldBackHeavyOnes) {
  EXPECT_LT(slowdown_by_autotuning(400, 1), 2);
  EXPECT_LT(slowdown_by_autotuning(400, 100), 1.1);
}

TEST(AutotunedKernel, UnevenGroupsDoNotHideWhatTrialsCost) {
  for (const std::uint64_t run_length : {1, 8, 16, 24, 32, 100})
    EXPECT_LT(slowdown_by_autotuning(run_length, 100), 1.1) << "in runs of " << run_length;
}

}  // namespace
}  // namespace refcl::compiler::jit
