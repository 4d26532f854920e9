// The driver beside an application that uses oneTBB too.
#include <gtest/gtest.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <thread>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

TEST(SharedTbb, FlushedWorkFinishesWhileTheApplicationKeepsAllWorkers) {
  const Program program("kernel void k(int count) { for (volatile int i = 0; i < count; ++i) {} }");
  const OwnedKernel kernel(clCreateKernel(program.handle(), "k", nullptr));
  const int count = 10;
  check(clSetKernelArg(kernel, 0, sizeof count, &count));

  static std::atomic<int> kept = 0;
  static std::atomic<bool> has_finished = false;
  tbb::task_arena arena;
  const int workers = arena.max_concurrency() - 1;
  for (int i = 0; i < workers; ++i) {
    arena.enqueue([] {
      ++kept;
      has_finished.wait(false);
    });
  }
  while (kept != workers) std::this_thread::yield();

  cl_event event = nullptr;
  check(clEnqueueTask(queue(), kernel, 0, nullptr, &event));
  static std::atomic<cl_int> outcome = CL_QUEUED;
  const auto finish = [](cl_event, cl_int status, void*) {
    outcome = status;
    has_finished = true;
    has_finished.notify_all();
  };
  check(clSetEventCallback(OwnedEvent(event), CL_COMPLETE, finish, nullptr));
  check(clFlush(queue()));
  has_finished.wait(false);
  EXPECT_EQ(outcome, CL_COMPLETE);
}

}  // namespace
}  // namespace refcl::test
