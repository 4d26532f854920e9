#include "oracle/judge/groups_in_turn.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <thread>
#include <vector>

namespace refcl::oracle {
namespace {

constexpr std::chrono::seconds kPatience(1);

// Returns true once `started` stands still, and false if it is asked to stop before.
bool await_stall(const std::stop_token& stop, const std::atomic<std::uint64_t>& started) {
  std::mutex mutex;
  std::condition_variable_any nothing;
  std::unique_lock lock(mutex);
  for (std::uint64_t seen = 0; !stop.stop_requested();) {
    nothing.wait_for(lock, stop, kPatience, [] { return false; });
    if (const std::uint64_t now = started; std::exchange(seen, now) == now && now != 0) return !stop.stop_requested();
  }
  return false;
}

}  // namespace

void GroupsInTurn::parallel_for(std::uint64_t count, Loop& loop) {
  std::atomic<std::uint64_t> started = 0;
  const auto run_groups = [&] {
    for (std::uint64_t group = started++; group < count; group = started++) loop.run(group, group + 1);
  };
  const auto help_at_stall = [&](const std::stop_token& stop) {
    if (!await_stall(stop, started) || started >= count) return;
    has_overlapped_ = true;
    std::vector<std::jthread> others;
    try {
      while (others.size() + 2 < most_threads_) others.emplace_back(run_groups);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer may do
    }
    run_groups();
  };
  std::jthread helper;
  try {
    helper = std::jthread(help_at_stall);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): few kernels need it
  }
  run_groups();
}

}  // namespace refcl::oracle
