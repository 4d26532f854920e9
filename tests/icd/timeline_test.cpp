// The timeline outlasts a lack of memory.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <utility>

#include "tests/support/kernel_runner.hpp"

namespace {

// Negative if none is to fail.
thread_local int allocations_before_failure = -1;

}  // namespace

[[gnu::visibility("default")]] void* operator new(size_t size) {
  const bool fails = allocations_before_failure == 0;
  if (allocations_before_failure >= 0) --allocations_before_failure;
  void* block = fails ? nullptr : std::malloc(size);
  return block != nullptr ? block : throw std::bad_alloc();
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { std::free(block); }

namespace refcl::test {
namespace {

int count_queue_tracks() {
  const char* path = std::getenv("REFCL_TIMELINE");
  std::ifstream file(path != nullptr ? path : "");
  int count = 0;
  for (std::string line; std::getline(file, line);) count += line.find(R"("name":"queue )") != line.npos ? 1 : 0;
  return count;
}

TEST(Timeline, AQueueGetsATrackWhicheverAllocationFailedAsItWasMade) {
  check(clFinish(queue()));
  int made = 0;
  for (int granted = 0, left = -1; left < 0; ++granted) {
    allocations_before_failure = granted;
    cl_command_queue handle = clCreateCommandQueue(context(), device(), 0, nullptr);
    left = std::exchange(allocations_before_failure, -1);
    if (handle == nullptr) continue;
    const OwnedQueue on(handle);
    check(clEnqueueMarkerWithWaitList(on, 0, nullptr, nullptr));
    check(clFinish(on));
    ++made;
  }
  EXPECT_GE(made, 2) << "no allocation of the timeline's failed";
  EXPECT_EQ(count_queue_tracks(), made);
}

}  // namespace
}  // namespace refcl::test
