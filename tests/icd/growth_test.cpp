// A command costs the same however much the application has made or enqueued before it.
#include <gtest/gtest.h>

#include <algorithm>
#include <ctime>
#include <functional>
#include <limits>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

// A cost that grows with the counts below ends up far beyond this.
constexpr std::clock_t kMostSlowdown = 5;

// Processor time, and the best of several rounds, so that a busy machine changes little.
std::clock_t cost_of(const std::function<void()>& action) {
  std::clock_t least = std::numeric_limits<std::clock_t>::max();
  for (int round = 0; round < 5; ++round) {
    const std::clock_t start = std::clock();
    for (int i = 0; i < 100; ++i) action();
    least = std::min(least, std::clock() - start);
  }
  return least;
}

OwnedQueue make_queue(cl_command_queue_properties properties) {
  return OwnedQueue(clCreateCommandQueue(context(), device(), properties, nullptr));
}

OwnedEvent marker_after(cl_command_queue on, cl_event earlier) {
  cl_event event = nullptr;
  check(clEnqueueMarkerWithWaitList(on, 1, &earlier, &event));
  return OwnedEvent(event);
}

TEST(Growth, ALongWaitListDoesNotSlowLaterWaits) {
  const OwnedEvent done(clCreateUserEvent(context(), nullptr));
  check(clSetUserEventStatus(done, CL_COMPLETE));
  const OwnedQueue unordered = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  for (const cl_command_queue_properties properties : {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}) {
    const OwnedQueue on = make_queue(properties);
    const auto enqueue_and_wait = [&] {
      marker_after(on, done);
      check(clFinish(on));
    };
    const std::clock_t before = cost_of(enqueue_and_wait);

    std::vector<OwnedEvent> events(20'000);
    for (OwnedEvent& event : events) event = marker_after(unordered, done);
    const std::vector<cl_event> wait_list(events.begin(), events.end());
    check(clEnqueueBarrierWithWaitList(on, static_cast<cl_uint>(wait_list.size()), wait_list.data(), nullptr));
    EXPECT_LT(cost_of(enqueue_and_wait), kMostSlowdown * before);
  }
}

TEST(Growth, OtherAllocationsDoNotSlowATransfer) {
  const OwnedMemory buffer(clCreateBuffer(context(), 0, sizeof(int), nullptr, nullptr));
  const auto write = [&] {
    const int value = 7;
    check(clEnqueueWriteBuffer(queue(), buffer, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr));
  };
  const std::clock_t before = cost_of(write);

  std::vector<void*> allocations(100'000);
  for (void*& allocation : allocations) allocation = clSVMAlloc(context(), 0, sizeof(int), 0);
  ASSERT_EQ(std::ranges::count(allocations, nullptr), 0);
  EXPECT_LT(cost_of(write), kMostSlowdown * before);
  for (void* allocation : allocations) clSVMFree(context(), allocation);
}

TEST(Growth, WaitingCommandsDoNotSlowAMarker) {
  const OwnedEvent gate(clCreateUserEvent(context(), nullptr));
  marker_after(queue(), gate);
  const auto mark = [] { check(clEnqueueMarkerWithWaitList(queue(), 0, nullptr, nullptr)); };
  const std::clock_t before = cost_of(mark);

  for (int i = 0; i < 20'000; ++i) marker_after(queue(), gate);
  EXPECT_LT(cost_of(mark), kMostSlowdown * before);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue()));
}

}  // namespace
}  // namespace refcl::test
