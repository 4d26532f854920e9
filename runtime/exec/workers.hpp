// The threads that run commands.
#pragma once

#include <cstdint>
#include <mutex>
#include <utility>

#include "runtime/exec/thread.hpp"

namespace refcl {

class Task {
 public:
  // Returns false if another thread has done its work, and has withdrawn it.
  virtual bool run() noexcept = 0;

  Task* next_task = nullptr;  // for whichever list holds the task

  // Valgrind knows a pointer to a second base class by a table of at least two virtual functions.
  virtual ~Task() = default;
};

// A first-in, first-out list that never allocates.
class TaskList {
 public:
  bool empty() const { return first_ == nullptr; }

  void push(Task& task) {
    task.next_task = nullptr;
    (empty() ? first_ : last_->next_task) = &task;
    last_ = &task;
  }

  Task& pop() {
    Task& task = *first_;
    first_ = task.next_task;
    return task;
  }

 private:
  Task* first_ = nullptr;
  Task* last_ = nullptr;
};

class Loop {
 public:
  virtual void run(std::uint64_t begin, std::uint64_t end) noexcept = 0;

 protected:
  ~Loop() = default;
};

template <class Body>
class LoopOf final : public Loop {
 public:
  explicit LoopOf(Body body) : body_(std::move(body)) {}
  void run(std::uint64_t begin, std::uint64_t end) noexcept override { body_(begin, end); }

 private:
  Body body_;
};

// Workers live as long as the process.
//
// One slot among them is kept for an application thread that waits, so that it does work instead of sleeping. While
// none does, a worker may use the slot, so the number of threads at work stays the same.
class Workers {
 public:
  using ArenaSlot = std::unique_lock<std::recursive_mutex>;

  // The task runs with no further call. If this throws, it was not taken.
  virtual void submit(Task& task) = 0;

  // The caller does the work of a task that was submitted. The task still comes up, but needs no thread of its own.
  virtual void withdraw() noexcept {}

  // Runs pieces that together cover [0, count), and returns when all are done. A caller that is not within a task gets
  // help for certain only if it has the slot or can take it.
  virtual void parallel_for(std::uint64_t count, Loop& loop) = 0;

  // Never waits. The result converts to false if another thread has the slot.
  ArenaSlot try_take_slot() noexcept { return {slot_, std::try_to_lock}; }

 protected:
  ~Workers() = default;

  ArenaSlot take_slot() { return ArenaSlot(slot_); }

 private:
  std::recursive_mutex slot_;
};

// For one thread, and for a process in which refcl cannot use oneTBB.
Workers* start_plain_workers(unsigned threads);

}  // namespace refcl

// Two or more threads in a oneTBB arena. The only symbol that librefcl-workers.so exports.
// It is handed the driver's own start_thread, because each library has its own copy of support/sanitizers.cpp.
extern "C" [[gnu::visibility("default")]] refcl::Workers* refcl_start_workers(unsigned threads,
                                                                              refcl::StartThread* start);
