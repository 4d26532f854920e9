// Whichever thread runs a command, and however its work is cut up, the application sees the same.
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <thread>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

// A kernel that runs until the host lets it go.
class HeldKernel {
 public:
  HeldKernel() { check(clSetKernelArgSVMPointer(kernel_, 0, flag_)); }
  ~HeldKernel() { clSVMFree(context(), flag_); }

  void hold(bool is_held) { std::atomic_ref<int>(*flag_).store(is_held ? 1 : 0); }

  OwnedEvent enqueue(cl_command_queue on) {
    cl_event event = nullptr;
    check(clEnqueueTask(on, kernel_, 0, nullptr, &event));
    return OwnedEvent(event);
  }

 private:
  const Program program_{"kernel void k(volatile global int* flag) { while (*flag != 0) {} }"};
  const OwnedKernel kernel_{clCreateKernel(program_.handle(), "k", nullptr)};
  int* const flag_ = static_cast<int*>(clSVMAlloc(context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(int), 0));
};

cl_int status_of(cl_event event) {
  cl_int status = 0;
  check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  return status;
}

TEST(LaunchPath, AnEnqueueReturnsHoweverShortTheKernelsEarlierLaunchesWere) {
  HeldKernel kernel;
  kernel.hold(false);
  for (int i = 0; i < 100; ++i) {
    kernel.enqueue(queue());
    check(clFinish(queue()));
  }
  kernel.hold(true);
  const OwnedEvent event = kernel.enqueue(queue());
  check(clFlush(queue()));
  EXPECT_GT(status_of(event), CL_COMPLETE);
  kernel.hold(false);
  check(clFinish(queue()));
}

TEST(LaunchPath, AWaitingThreadRunsNothingThatItDoesNotWaitFor) {
  HeldKernel passing;
  HeldKernel held;
  passing.hold(false);
  const OwnedQueue unordered(
      clCreateCommandQueue(context(), device(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr));
  for (int round = 0; round < 20; ++round) {
    held.hold(true);
    cl_command_queue on = round % 2 == 0 ? queue() : unordered.get();
    if (on == unordered) held.enqueue(on);
    const OwnedEvent awaited = passing.enqueue(on);
    if (on != unordered) held.enqueue(on);
    cl_event handle = awaited;
    EXPECT_EQ(clWaitForEvents(1, &handle), CL_SUCCESS);
    held.hold(false);
    check(clFinish(on));
  }
}

TEST(LaunchPath, RegroupedWorkItemsEachRunOnce) {
  const Program program(R"(
      kernel void k(global int* counts) {
        size_t index = 0;
        for (int d = 2; d >= 0; --d) index = index * get_global_size(d) + get_global_id(d) - get_global_offset(d);
        ++counts[index];
      })",
                        "");
  for (const Range& range : {Range{{100'003}}, Range{{1009, 67}, {}, {5, 7}}, Range{{3, 5, 1021}}, Range{{10'007}, {1}},
                             Range{{3 * 1001, 8}, {3, 2}, {1, 2}}}) {
    std::vector<int> counts(std::reduce(range.global.begin(), range.global.end(), size_t{1}, std::multiplies()) + 1);
    program.run("k", range, counts);
    EXPECT_EQ(std::ranges::count(counts, 1), counts.size() - 1);
    EXPECT_EQ(counts.back(), 0);
  }
}

// Each thread's count of the times that it has left a processor, and whether it is on one.
std::string activity_of_other_threads() {
  std::string text;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task")) {
    if (entry.path().filename() == std::to_string(getpid())) continue;
    std::ifstream status(entry.path() / "status");
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("State:") || line.find("ctxt_switches") != std::string::npos) text += line;
    }
  }
  return text;
}

TEST(LaunchPath, AllThreadsOfAnIdleDriverComeToRest) {
  std::vector<int> data(1 << 20);
  Program("kernel void k(global int* data) { ++data[get_global_id(0)]; }").run("k", {{data.size()}}, data);
  const OwnedEvent event(clCreateUserEvent(context(), nullptr));
  check(clSetEventCallback(event, CL_COMPLETE, [](cl_event, cl_int, void*) {}, nullptr));
  check(clSetUserEventStatus(event, CL_COMPLETE));
  for (int round = 0; round < 100; ++round) {
    const std::string before = activity_of_other_threads();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    if (before.find("running") == std::string::npos && activity_of_other_threads() == before) return;
  }
  FAIL() << activity_of_other_threads();
}

}  // namespace
}  // namespace refcl::test
