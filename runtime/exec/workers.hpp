// The threads that run commands.
#pragma once

#include <cstdint>

namespace refcl {

class Task {
 public:
  virtual void run() noexcept = 0;

  Task* next_task = nullptr;  // for whichever list holds the task

 protected:
  ~Task() = default;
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

// Workers live as long as the process.
class Workers {
 public:
  // The task runs with no further call. If this throws, it was not taken.
  virtual void submit(Task& task) = 0;

  // From within a task: runs pieces that together cover [0, count), and returns when all are done.
  virtual void parallel_for(std::uint64_t count, Loop& loop) = 0;

 protected:
  ~Workers() = default;
};

// One thread that takes tasks in turn. It needs no oneTBB, which makes no progress in a forked child.
Workers* start_single_worker();

}  // namespace refcl

// Two or more threads in a oneTBB arena. The only symbol that librefcl-workers.so exports.
extern "C" [[gnu::visibility("default")]] refcl::Workers* refcl_start_workers(unsigned threads);
