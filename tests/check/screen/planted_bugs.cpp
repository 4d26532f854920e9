// The screen agrees with the exact checker on random kernels, each of which has one bug or none.
// SCREEN_SEEDS=FIRST:END chooses other seeds.
#include <gmock/gmock.h>

#include <cstdlib>
#include <iostream>
#include <sstream>

#include "tests/check/screen/random_kernel.hpp"

namespace refcl::check {
namespace {

std::pair<std::uint64_t, std::uint64_t> seeds() {
  const char* chosen = std::getenv("SCREEN_SEEDS");
  std::pair<std::uint64_t, std::uint64_t> range;
  char colon = 0;
  std::istringstream(chosen != nullptr ? chosen : "0:300") >> range.first >> colon >> range.second;
  return range;
}

TEST(Screen, AgreesWithTheExactCheckerOnPlantedBugs) {
  const auto [first, end] = seeds();
  std::uint64_t with_findings = 0;
  std::uint64_t needless_stops = 0;
  for (std::uint64_t seed = first; seed < end && !HasFailure(); ++seed) {
    const Bug bug = seed % 10 == 0 ? Bug::none : static_cast<Bug>(1 + seed % 3);
    const Trial trial = random_trial(seed, bug);
    const Verdicts verdicts = run_both_checkers(trial);
    EXPECT_TRUE(verdicts.screen_passed || bug != Bug::none);
    EXPECT_FALSE(HasFailure()) << "seed " << seed << ":\n" << trial.source;
    with_findings += verdicts.findings.empty() ? 0 : 1;
    needless_stops += verdicts.findings.empty() && !verdicts.screen_passed ? 1 : 0;
  }
  std::cout << end - first << " kernels, " << with_findings << " with findings, " << needless_stops
            << " stopped without one\n";
  EXPECT_GT(with_findings, (end - first) / 2);
}

}  // namespace
}  // namespace refcl::check
