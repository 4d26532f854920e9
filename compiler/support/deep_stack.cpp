// Runs the compiler's work on a short-lived thread with a large stack.
#include "compiler/support/deep_stack.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <exception>
#include <stdexcept>
#include <string>
#include <system_error>

#include "compiler/support/llvm_setup.hpp"
#include "support/sanitizers.hpp"

namespace refcl::compiler {
namespace {

constexpr std::size_t kSmallestStackSize = std::size_t{16} << 20;

struct Job {
  const std::function<void()>* work;
  std::exception_ptr failure;
  std::size_t stack_size = kFullStackSize;
  const char* stack_base = nullptr;
  std::jmp_buf escape;
};

thread_local Job* current_job = nullptr;

void* run_job(void* argument) {
  const sanitizers::DriverCode scope;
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

bool has_address_space(std::size_t size) {
  void* probe = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return probe != MAP_FAILED && munmap(probe, size) == 0;
}

int try_to_start(Job& job, pthread_t& thread) {
  const sigset_t blocked = asynchronous_signals();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, job.stack_size);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  const int error = pthread_create(&thread, &attributes, run_job, &job);
  pthread_attr_destroy(&attributes);
  return error;
}

// A stack costs address space, and memory only where it is touched. Under a cap on that space, it takes no more than
// a quarter of what is left.
pthread_t start_thread(Job& job) {
  int error = 0;
  for (pthread_t thread{}; job.stack_size >= kSmallestStackSize; job.stack_size /= 2) {
    if (!has_address_space(4 * job.stack_size)) continue;
    error = try_to_start(job, thread);
    if (error == 0) return thread;
  }
  if (error == 0) throw std::bad_alloc();
  throw std::system_error(error, std::generic_category(), "cannot start the compiler's thread");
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

void abandon_work_for_lack_of_memory() {
  if (current_job == nullptr) return;
  current_job->failure = std::make_exception_ptr(std::bad_alloc());
  std::longjmp(current_job->escape, 1);
}

std::size_t deep_stack_size() { return current_job != nullptr ? current_job->stack_size : 0; }

std::size_t deep_stack_used() {
  if (current_job == nullptr) return 0;
  return static_cast<std::size_t>(current_job->stack_base - static_cast<const char*>(__builtin_frame_address(0)));
}

}  // namespace refcl::compiler
