#include "runtime/exec/engine.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <list>
#include <mutex>

#include "runtime/exec/modules.hpp"
#include "runtime/exec/prefaulter.hpp"
#include "runtime/object/object.hpp"
#include "support/host.hpp"
#include "support/immortal.hpp"

namespace refcl {
namespace {

struct Process {
  std::mutex mutex;
  std::list<Engine> engines;  // the last is this process's; the others are what is left of its ancestors'
  bool has_engine = false;
  bool has_fork_handlers = false;
  bool inherited_arena = false;
};

Immortal<Process> process;

void before_fork() {
  process->mutex.lock();
  lock_handles_for_fork();
}

void after_fork_in_parent() {
  unlock_handles_after_fork(false);
  process->mutex.unlock();
}

void after_fork_in_child() {
  if (process->has_engine && process->engines.back().threads > 1) process->inherited_arena = true;
  process->has_engine = false;
  CompilerUse::note_fork_in_child();
  unlock_handles_after_fork(true);
  process->mutex.unlock();
}

// oneTBB makes no progress in a forked child. If the application exports a oneTBB of its own, refcl's calls would bind
// to that one, which may be too old for them, and which the application could then not finalize. Valgrind
// would report all of the arena as possibly lost, since oneTBB keeps only pointers into the middle of its blocks.
bool can_use_arena(unsigned threads) {
  const char* preloaded = std::getenv("LD_PRELOAD");
  const bool is_under_valgrind = preloaded != nullptr && std::strstr(preloaded, "/vgpreload_") != nullptr;
  if (threads == 1 || process->inherited_arena || is_under_valgrind) return false;
  const bool has_its_own = dlsym(RTLD_DEFAULT, "TBB_runtime_interface_version") != nullptr;
  dlerror();  // or the application would find this failure there
  return !has_its_own;
}

std::uint64_t prefault_budget() { return std::min(host_share().memory / 16, std::uint64_t{1} << 30); }

}  // namespace

Engine& Engine::start(unsigned threads, Schedule* (*start_schedule)()) {
  const std::scoped_lock lock(process->mutex);
  if (!process->has_fork_handlers) {
    process->has_fork_handlers = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
  }
  if (!process->has_engine) {
    process->engines.emplace_back().threads = threads;
    process->has_engine = true;
  }
  // Each step may throw, and a later context takes up from there.
  Engine& engine = process->engines.back();
  if (engine.workers == nullptr) {
    engine.workers = can_use_arena(threads) ? start_arena_workers(threads) : start_plain_workers(threads);
  }
  if (threads > 1 && engine.prefaulter == nullptr) engine.prefaulter = new Prefaulter(prefault_budget());
  // Other threads read the field, so it is not written again, not even with null.
  if (Schedule* started = engine.schedule == nullptr ? start_schedule() : nullptr) engine.schedule = started;
  engine.callbacks.start();
  return engine;
}

}  // namespace refcl
