#include "runtime/exec/engine.hpp"

#include <pthread.h>

#include <list>
#include <mutex>

#include "runtime/exec/modules.hpp"
#include "runtime/object/object.hpp"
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

}  // namespace

Engine& Engine::start(unsigned threads, Schedule* (*start_schedule)()) {
  const std::scoped_lock lock(process->mutex);
  if (!process->has_fork_handlers) {
    process->has_fork_handlers = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
  }
  if (!process->has_engine) {
    process->engines.emplace_back().threads = process->inherited_arena ? 1 : threads;
    process->has_engine = true;
  }
  // Each step may throw, and a later context takes up from there.
  Engine& engine = process->engines.back();
  if (engine.workers == nullptr) {
    engine.workers = engine.threads == 1 ? start_single_worker() : start_arena_workers(engine.threads);
  }
  // Other threads read the field, so it is not written again, not even with null.
  if (Schedule* started = engine.schedule == nullptr ? start_schedule() : nullptr) engine.schedule = started;
  engine.callbacks.start();
  return engine;
}

}  // namespace refcl
