// The driver's threads beside the application's.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

// This comes first, so that no worker has run a kernel yet.
TEST(Process, ALibrarysConstructorMayRunAKernel) {
  void* library = dlopen(EARLY_LAUNCH, RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();
  EXPECT_EQ(*static_cast<const int*>(dlsym(library, "early_result")), 4096);
}

bool blocks(const std::string& thread, int signal) {
  std::ifstream status("/proc/self/task/" + thread + "/status");
  std::string word;
  while (status >> word && word != "SigBlk:") {
  }
  unsigned long long mask = 0;
  status >> std::hex >> mask;
  return (mask >> (signal - 1) & 1) != 0;
}

TEST(Process, WorkersLeaveSignalsToTheApplication) {
  // The two groups wait for each other, so both workers have run one.
  std::vector<int> arrived(1);
  Program("kernel void k(volatile global int* n) { atomic_inc(n); while (*n < 2) {} }").run("k", {{2}, {1}}, arrived);
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task")) {
    const std::string thread = entry.path().filename();
    EXPECT_EQ(blocks(thread, SIGUSR1), thread != std::to_string(getpid())) << thread;
  }
}

TEST(SharedQueue, EachThreadsFinishCoversWhatOthersHaveJustEnqueued) {
  cl_command_queue shared = queue();
  std::atomic<int> failures = 0;
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int round = 0; round < 2000; ++round) {
          failures += clEnqueueMarkerWithWaitList(shared, 0, nullptr, nullptr) != CL_SUCCESS ? 1 : 0;
          failures += round % 2 == 0 && clFinish(shared) != CL_SUCCESS ? 1 : 0;
        }
      });
    }
  }
  EXPECT_EQ(clFinish(shared), CL_SUCCESS);
  EXPECT_EQ(failures, 0);
}

TEST(NativeKernel, ANullBufferBecomesANullPointer) {
  static void* seen = &seen;
  cl_mem none = nullptr;
  void* argument = &none;
  const void* location = &argument;
  const auto note = [](void* block) { seen = *static_cast<void**>(block); };
  check(clEnqueueNativeKernel(queue(), note, &argument, sizeof argument, 1, &none, &location, 0, nullptr, nullptr));
  check(clFinish(queue()));
  EXPECT_EQ(seen, nullptr);
}

}  // namespace
}  // namespace refcl::test
