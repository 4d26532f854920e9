// stress COMMANDS [SEED]: eight threads play random episodes on shared queues, and resident memory must stay flat.
// The seed fixes what each thread does, though not how the threads interleave.
#include <algorithm>
#include <atomic>
#include <span>
#include <thread>

#include "tests/conformance/numbers.hpp"
#include "tests/conformance/stress_episode.hpp"

namespace refcl::conformance {
namespace {

constexpr unsigned kThreads = 8;
constexpr size_t kSamples = 20;

// Memory grows at first, until the driver reuses the handles of released objects.
constexpr size_t kLeastCommandsToJudge = 1'000'000;
// For heaps and spare threads: less than 9 bytes a command in the shortest run, and 1 in a run of ten million.
constexpr double kAllowedGrowthMiB = 4;

void expect_flat(std::span<const double> samples, size_t commands) {
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
  constexpr bool kIsSanitized = true;
#else
  constexpr bool kIsSanitized = false;
#endif
  if (kIsSanitized || commands < kLeastCommandsToJudge) {
    fmt::print("memory is not judged under a sanitizer or below {} commands\n", kLeastCommandsToJudge);
    return;
  }
  const double growth = samples.back() - std::ranges::max(samples.first(kSamples / 2));
  fmt::print("memory grew by {:.1f} MiB in the second half\n", growth);
  std::fflush(stdout);
  expect(growth <= kAllowedGrowthMiB, "memory is not flat; at most {} MiB is allowed", kAllowedGrowthMiB);
}

void stress(size_t commands, unsigned seed) {
  fmt::print("{} commands on {} threads, seed {}\n", commands, kThreads, seed);
  Stage stage;
  std::atomic<size_t> done = 0;
  Signal milestones;
  const auto milestone = [&](size_t count) { return std::min(count, commands) * kSamples / commands; };

  std::vector<std::jthread> threads(kThreads);
  for (unsigned index = 0; index < kThreads; ++index) {
    threads[index] = std::jthread([&, index] {
      std::seed_seq seeds{seed, index};
      std::mt19937 random(seeds);
      while (done.load(std::memory_order_relaxed) < commands) {
        const size_t played = play_episode(stage, random);
        const size_t before = done.fetch_add(played, std::memory_order_relaxed);
        for (size_t i = milestone(before); i < milestone(before + played); ++i) milestones.raise();
      }
    });
  }

  std::vector<double> samples;
  for (size_t i = 1; i <= kSamples; ++i) {
    milestones.wait("waiting for the threads", i);
    samples.push_back(resident_mib());
    fmt::print("{:10} commands  {:7.1f} MiB resident\n", commands * i / kSamples, samples.back());
    std::fflush(stdout);
  }
  threads.clear();
  for (const Queue& queue : stage.queues) finish(queue);
  expect_flat(samples, commands);
}

}  // namespace
}  // namespace refcl::conformance

int main(int argc, char** argv) {
  using namespace refcl::conformance;
  const auto [commands, seed] = read_numbers<2>(argc, argv, "stress COMMANDS [SEED]", {0, 1});
  stress(commands, static_cast<unsigned>(seed));
  return conclude();
}
