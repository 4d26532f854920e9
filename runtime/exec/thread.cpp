#include "runtime/exec/thread.hpp"

#include <pthread.h>
#include <sched.h>

#include <csignal>
#include <cstdint>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>

#include "support/sanitizers.hpp"

namespace refcl {
namespace {

// Callbacks are the application's code, and may expect what a main thread has.
constexpr std::size_t kStackSize = std::size_t{8} << 20;

struct Start {
  const char* name;
  std::function<void()> body;
};

void* run(void* argument) {
  const sanitizers::DriverCode scope;
  const std::unique_ptr<Start> start(static_cast<Start*>(argument));
  pthread_setname_np(pthread_self(), start->name);
  start->body();
  return nullptr;
}

// A fault must still reach the application's handler, and a profiler's ticks their thread.
sigset_t asynchronous_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPIPE, SIGPROF}) {
    sigdelset(&signals, signal);
  }
  return signals;
}

struct Stack {
  void* lowest = nullptr;
  std::size_t size = 0;
};

Stack stack_of_this_thread() {
  Stack stack;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return stack;
  pthread_attr_getstack(&attributes, &stack.lowest, &stack.size);
  pthread_attr_destroy(&attributes);
  return stack;
}

// The bytes of the calling thread's stack that lie below the address, if it is on that stack.
std::optional<std::size_t> height_on_stack(const void* address) {
  thread_local const Stack stack = stack_of_this_thread();
  const auto height = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(stack.lowest);
  return height < stack.size ? std::optional(height) : std::nullopt;
}

}  // namespace

std::size_t stack_left() noexcept { return height_on_stack(__builtin_frame_address(0)).value_or(0); }

bool is_on_this_threads_stack(const void* address) noexcept { return height_on_stack(address).has_value(); }

void change_cpu(std::size_t threads) noexcept {
  cpu_set_t all;
  const int cpu = sched_getcpu();
  if (cpu < 0 || sched_getaffinity(0, sizeof all, &all) != 0 || std::cmp_less(CPU_COUNT(&all), threads)) return;
  cpu_set_t others = all;
  CPU_CLR(cpu, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0) sched_setaffinity(0, sizeof all, &all);
}

void start_thread(const char* name, std::function<void()> body) {
  auto start = std::make_unique<Start>(Start{name, std::move(body)});
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

  const sigset_t blocked = asynchronous_signals();
  sigset_t saved;
  pthread_sigmask(SIG_BLOCK, &blocked, &saved);
  pthread_t thread;
  Start* handed_over = start.release();
  const int error = pthread_create(&thread, &attributes, run, handed_over);
  pthread_sigmask(SIG_SETMASK, &saved, nullptr);
  pthread_attr_destroy(&attributes);
  if (error == 0) return;
  start.reset(handed_over);
  throw std::system_error(error, std::generic_category(), "cannot start a thread");
}

}  // namespace refcl
