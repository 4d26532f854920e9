#include "runtime/core/command_event.hpp"

#include "runtime/base/clock.hpp"
#include "runtime/base/error.hpp"
#include "runtime/base/log.hpp"
#include "runtime/base/settings.hpp"
#include "runtime/core/queue.hpp"
#include "runtime/core/schedule.hpp"
#include "runtime/core/svm_residence.hpp"

namespace refcl {
namespace {

// A worker goes on with a successor, which costs far less than a new task, but not for ever: others wait too.
constexpr int kMaxCommandsInOneTask = 64;

}  // namespace

CommandEvent::CommandEvent(Ref<Queue> queue, cl_command_type type, std::unique_ptr<Command> command)
    : Event(Ref(&queue->context()), type, CL_QUEUED), queue_(std::move(queue)), command_(std::move(command)) {
  if ((queue_->properties() & CL_QUEUE_PROFILING_ENABLE) != 0) times_.emplace();
  stamp(&ProfilingTimes::queued);
}

CommandEvent::~CommandEvent() = default;

void CommandEvent::stamp(std::uint64_t ProfilingTimes::* time) noexcept {
  if (times_) (*times_).*time = now_nanoseconds();
}

// A schedule that has no memory to note a command leaves it to run as under `fast`.
bool CommandEvent::is_held(const Submission& submission) noexcept {
  try {
    return schedule() != nullptr && schedule()->hold(submission);
  } catch (const std::bad_alloc&) {
    return false;
  }
}

bool CommandEvent::is_taken() noexcept {
  try {
    return schedule() != nullptr && schedule()->take(*this);
  } catch (const std::bad_alloc&) {
    return false;
  }
}

void CommandEvent::submit(const Submission& submission, std::span<const Ref<Event>> earlier) noexcept {
  const std::span<const Ref<Event>> wait_list = submission.wait_list;
  pending_.with_lock([&](Pending& pending) {
    pending.wait_list += wait_list.size();
    pending.queue_order += earlier.size();
  });
  auto edge = edges_.begin();
  const auto link_all = [&](std::span<const Ref<Event>> predecessors, Edge::Kind kind) {
    for (const Ref<Event>& predecessor : predecessors) {
      *edge = {kind, Ref(this)};
      if (const cl_int status = predecessor->link(*edge); status <= CL_COMPLETE) {
        edge->successor = nullptr;
        arrive(kind, status);
      }
      ++edge;
    }
  };
  link_all(wait_list, Edge::Kind::wait_list);
  link_all(earlier, Edge::Kind::queue_order);
  if (!is_held(submission)) let_go(submission.caller_waits && schedule() == nullptr);
}

void CommandEvent::release_hold() noexcept { let_go(false); }

void CommandEvent::let_go(bool may_run_here) noexcept {
  stamp(&ProfilingTimes::submitted);
  advance(CL_SUBMITTED);
  if (!arrive(Edge::Kind::queue_order, CL_COMPLETE)) return;
  if (may_run_here && has_work() && command_->place() == Command::Place::any_thread) return run_alone();
  TaskList ready;
  ready.push(*this);
  start_all(ready, false);
}

// A failure in the wait list ends the wait for the rest of that list, which may never finish. The queue's order still
// holds, because later commands and the application rely on it.
bool CommandEvent::arrive(Edge::Kind kind, cl_int status) noexcept {
  return pending_.with_lock([&](Pending& pending) {
    if (kind == Edge::Kind::queue_order) {
      --pending.queue_order;
    } else {
      --pending.wait_list;
      if (pending.error == CL_SUCCESS) pending.error = status;
    }
    const bool ready = pending.queue_order == 0 && (pending.wait_list == 0 || pending.error != CL_SUCCESS);
    if (!ready || std::exchange(pending.became_ready, true)) return false;
    if (pending.error != CL_SUCCESS) outcome_ = pending.error;
    return true;
  });
}

void CommandEvent::release_successors(Edge* edges, cl_int status) noexcept {
  TaskList ready;
  follow(edges, status, ready);
  start_all(ready, false);
}

// The list of ready commands needs no references: a command's queue holds it until it has finished.
void CommandEvent::follow(Edge* edges, cl_int status, TaskList& ready) noexcept {
  while (edges != nullptr) {
    const Ref<CommandEvent> successor = std::move(edges->successor);
    if (successor->arrive(edges->kind, status)) ready.push(*successor);
    edges = edges->next;
  }
}

// Commands with nothing to do finish here, and add to the list, so a chain of any length needs no stack. With
// `keep_one`, returns a command for the calling worker to run next.
CommandEvent* CommandEvent::start_all(TaskList& ready, bool keep_one) noexcept {
  CommandEvent* kept = nullptr;
  while (!ready.empty()) {
    auto& event = static_cast<CommandEvent&>(ready.pop());
    if (event.is_taken()) continue;
    if (!event.has_work()) {
      event.execute(ready);
    } else if (keep_one && kept == nullptr && event.command_->place() <= Command::Place::worker) {
      kept = &event;
    } else {
      event.send_to_its_place(ready);
    }
  }
  return kept;
}

void CommandEvent::send_to_its_place(TaskList& ready) noexcept {
  Engine& engine = context().engine();
  try {
    switch (command_->place()) {
      case Command::Place::nowhere:
      case Command::Place::any_thread:
      case Command::Place::worker: return engine.workers->submit(*this);
      case Command::Place::callbacks: return engine.callbacks.post([this] { run_alone(); });
      case Command::Place::native_kernel:
        engine.native_kernels.start();
        return engine.native_kernels.post([this] { run_alone(); });
    }
  } catch (...) {
    note_failure();
    ready.push(*this);
  }
}

void CommandEvent::start_here() noexcept {
  if (!has_work() || command_->place() <= Command::Place::worker) return run_alone();
  TaskList ready;
  send_to_its_place(ready);
  start_all(ready, false);
}

void CommandEvent::run() noexcept {
  CommandEvent* next = this;
  for (int count = 1; next != nullptr; ++count) {
    TaskList ready;
    next->execute(ready);
    next = start_all(ready, count < kMaxCommandsInOneTask);
  }
}

void CommandEvent::run_alone() noexcept {
  TaskList ready;
  execute(ready);
  start_all(ready, false);
}

// May free this event.
void CommandEvent::execute(TaskList& ready) noexcept {
  stamp(&ProfilingTimes::started);
  tell_observers(&Observer::starting, *this, outcome_ == CL_COMPLETE ? command_.get() : nullptr);
  if (has_work()) {
    advance(CL_RUNNING);
    try {
      run_command();
    } catch (...) {
      note_failure();
    }
  }
  if (outcome_ != CL_COMPLETE && command_ != nullptr) command_->terminate();
  stamp(&ProfilingTimes::ended);
  tell_observers(&Observer::finishing, *this, command_.get(), outcome_);
  command_.reset();  // what the command used is let go before anyone can see it complete
  follow(advance(outcome_), outcome_, ready);
  queue_->retire(*this);
}

void CommandEvent::run_command() {
  const SvmResidence residence(context(), *command_);
  Workers& workers = *context().engine().workers;
  for (Observer* observer : observers()) {
    if (observer->run_instead(*this, *command_, workers)) return;
  }
  command_->run(workers);
}

void CommandEvent::note_failure() noexcept {
  const Failure failure = current_failure();
  outcome_ = failure.code;
  try {
    const std::string message = fmt::format("a command failed with {}: {}", error_name(failure.code), failure.reason);
    if (environment().settings.log != LogLevel::off) print_message(message);
    context().notify(message);
  } catch (const std::bad_alloc&) {
    print_message(failure.reason);
  }
}

}  // namespace refcl
