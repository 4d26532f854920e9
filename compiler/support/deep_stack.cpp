// Runs the compiler's work on a short-lived thread with a large stack.
#include "compiler/support/deep_stack.hpp"

#include <pthread.h>

#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <exception>
#include <stdexcept>
#include <string>
#include <system_error>

#include "compiler/support/llvm_setup.hpp"

namespace refcl::compiler {
namespace {

// Address space, not memory: only the pages that are touched count.
constexpr std::size_t kStackSize = std::size_t{512} << 20;

struct Job {
  const std::function<void()>* work;
  std::exception_ptr failure;
  const char* stack_base = nullptr;
  std::jmp_buf escape;
};

thread_local Job* current_job = nullptr;

void* run_job(void* argument) {
  current_job = static_cast<Job*>(argument);
  current_job->stack_base = static_cast<const char*>(__builtin_frame_address(0));
  std::fesetenv(FE_DFL_ENV);  // LLVM folds some constants with the host's arithmetic
  if (setjmp(current_job->escape) != 0) return nullptr;
  try {
    set_up_llvm();
    (*current_job->work)();
  } catch (...) {
    current_job->failure = std::current_exception();
  }
  return nullptr;
}

// The application's signals are for its own threads; faults stay with the thread that causes them.
sigset_t asynchronous_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGSYS}) sigdelset(&signals, fault);
  return signals;
}

pthread_t start_thread(Job& job) {
  const sigset_t blocked = asynchronous_signals();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run_job, &job);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start the compiler's thread");
  return thread;
}

}  // namespace

void run_on_deep_stack(const std::function<void()>& work) {
  if (current_job != nullptr) return work();
  Job job{.work = &work};
  pthread_join(start_thread(job), nullptr);
  if (job.failure) std::rethrow_exception(job.failure);
}

void abandon_work(std::string_view reason) {
  if (current_job == nullptr) return;
  current_job->failure = std::make_exception_ptr(std::runtime_error(std::string(reason)));
  std::longjmp(current_job->escape, 1);
}

std::size_t deep_stack_used() {
  if (current_job == nullptr) return 0;
  return static_cast<std::size_t>(current_job->stack_base - static_cast<const char*>(__builtin_frame_address(0)));
}

}  // namespace refcl::compiler
