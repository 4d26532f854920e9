// Kernels run on a thread of the application's only if its stack is known to be deep enough.
#include <gtest/gtest.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <csignal>

#include "runtime/exec/run_kernel.hpp"

namespace refcl {
namespace {

bool can_run_kernels_with_a_stack_of(std::size_t size) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size);
  pthread_t thread;
  bool answer = false;
  const auto ask = [](void* answer) -> void* {
    *static_cast<bool*>(answer) = can_run_kernels();
    return nullptr;
  };
  EXPECT_EQ(pthread_create(&thread, &attributes, ask, &answer), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return answer;
}

TEST(Stack, OnlyADeepOneRunsKernels) {
  EXPECT_FALSE(can_run_kernels_with_a_stack_of(std::size_t{256} << 10));
  EXPECT_TRUE(can_run_kernels_with_a_stack_of(std::size_t{8} << 20));
}

TEST(Stack, OneThatIsNotTheThreadsOwnRunsNoKernels) {
  static std::array<char, std::size_t{4} << 20> memory;
  static std::atomic<bool> answer = true;
  const stack_t other = {.ss_sp = memory.data(), .ss_size = memory.size()};
  struct sigaction action = {};
  action.sa_handler = [](int) { answer = can_run_kernels(); };
  action.sa_flags = SA_ONSTACK;
  ASSERT_EQ(sigaltstack(&other, nullptr), 0);
  ASSERT_EQ(sigaction(SIGUSR1, &action, nullptr), 0);
  ASSERT_TRUE(can_run_kernels());
  raise(SIGUSR1);
  EXPECT_FALSE(answer);
}

}  // namespace
}  // namespace refcl
