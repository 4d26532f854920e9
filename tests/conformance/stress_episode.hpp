// The unit of the stress test: a random chain of commands whose outcome is known in advance.
#pragma once

#include <mutex>
#include <random>
#include <vector>

#include "conformance/harness/harness.hpp"

namespace refcl::conformance {

// What all threads share.
struct Stage {
  Stage();

  // Swaps an event for one that some thread left here earlier, so that any thread releases any event, at any time.
  Event exchange(Event event, size_t place);

  Session session;
  Program program;
  std::vector<Queue> queues;  // in-order and out-of-order
  Memory constant;            // for callbacks to read

 private:
  std::mutex mutex_;
  std::array<Event, 64> events_;
};

// Enqueues a chain, waits for it and its callbacks, and checks it. Returns the number of commands.
size_t play_episode(Stage& stage, std::mt19937& random);

// The memory that this process has in use.
double resident_mib();

}  // namespace refcl::conformance
