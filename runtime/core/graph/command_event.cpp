#include "runtime/core/graph/command_event.hpp"

#include "runtime/core/commands/svm_residence.hpp"
#include "runtime/core/context/schedule.hpp"
#include "runtime/core/graph/queue.hpp"
#include "runtime/exec/kernel_output.hpp"
#include "runtime/exec/run_kernel.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/sanitizers.hpp"
#include "support/settings/settings.hpp"
#include "support/spin.hpp"

namespace refcl {
namespace {

// A worker goes on with a successor, which costs far less than a new task, but not for ever: others wait too.
constexpr int kMaxCommandsInOneTask = 64;

// The usual call after a launch is a wait. A thread that then runs the kernel itself needs no waking when it ends.
constexpr std::uint64_t kReservationNanoseconds = 4'000;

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
  if (is_held(submission) || !end_hold()) return;
  if (may_run_in_enqueue(submission.caller_waits)) return run_alone();
  if (has_work() && command_->place() == Command::Place::worker && context().engine().threads > 1) {
    reserved_until_ = now_nanoseconds() + kReservationNanoseconds;
  }
  start();
}

void CommandEvent::release_hold() noexcept {
  if (end_hold()) start();
}

// True if that makes the command ready.
bool CommandEvent::end_hold() noexcept {
  stamp(&ProfilingTimes::submitted);
  advance(CL_SUBMITTED);
  return arrive(Edge::Kind::queue_order, CL_COMPLETE);
}

bool CommandEvent::may_run_in_enqueue(bool caller_waits) const noexcept {
  if (schedule() != nullptr || !has_work()) return false;
  // With second copies, even a short command moves whole SVM allocations.
  const bool is_brief = command_->is_brief() && !context().svm().has_second_copies();
  if (command_->place() == Command::Place::any_thread) return is_brief || caller_waits;
  return is_brief && can_run_kernels();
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
  start_all(ready);
}

// The list of ready commands needs no references: a command's queue holds it until it has finished.
void CommandEvent::follow(Edge* edges, cl_int status, TaskList& ready) noexcept {
  while (edges != nullptr) {
    const Ref<CommandEvent> successor = std::move(edges->successor);
    if (successor->arrive(edges->kind, status)) ready.push(*successor);
    edges = edges->next;
  }
}

// Commands with nothing to do finish here, and add to the list, so a chain of any length needs no stack. Returns the
// first that the calling thread can run and wants to, if there is one.
template <class Wanted>
CommandEvent* CommandEvent::start_all_but_one(TaskList& ready, Wanted&& is_wanted) noexcept {
  CommandEvent* kept = nullptr;
  while (!ready.empty()) {
    auto& event = static_cast<CommandEvent&>(ready.pop());
    if (event.is_taken()) continue;
    if (!event.has_work()) {
      event.execute(ready);
    } else if (kept == nullptr && event.command_->place() <= Command::Place::worker && is_wanted(event)) {
      kept = &event;
    } else {
      event.send_to_its_place(ready);
    }
  }
  return kept;
}

void CommandEvent::start_all(TaskList& ready) noexcept {
  start_all_but_one(ready, [](const CommandEvent& /*event*/) { return false; });
}

void CommandEvent::start() noexcept {
  TaskList ready;
  ready.push(*this);
  start_all(ready);
}

void CommandEvent::send_to_its_place(TaskList& ready) noexcept {
  Engine& engine = context().engine();
  try {
    switch (command_->place()) {
      case Command::Place::nowhere:
      case Command::Place::any_thread:
      case Command::Place::worker: return offer(*engine.workers);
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

// The task has a reference, because it may come up after another thread has finished the command.
void CommandEvent::offer(Workers& workers) {
  Ref<CommandEvent> for_the_task(this);
  sanitizers::hand_over(&is_offered_);
  is_offered_ = true;
  try {
    workers.submit(*this);
    for_the_task.leak();
  } catch (...) {
    if (claim()) throw;
  }
}

bool CommandEvent::claim() noexcept {
  if (!is_offered_.exchange(false)) return false;
  sanitizers::take_over(&is_offered_);
  return true;
}

void CommandEvent::start_here() noexcept {
  if (!has_work() || command_->place() <= Command::Place::worker) return run_alone();
  TaskList ready;
  send_to_its_place(ready);
  start_all(ready);
}

bool CommandEvent::run() noexcept {
  spin_until(reserved_until_, [&] { return !is_offered_; });
  if (!Ref<CommandEvent>::adopt(this)->claim()) return false;
  CommandEvent* next = this;
  for (int count = 1; next != nullptr; ++count) {
    TaskList ready;
    next->execute(ready);
    next = start_all_but_one(ready, [&](const CommandEvent& /*event*/) { return count < kMaxCommandsInOneTask; });
  }
  return true;
}

bool CommandEvent::cannot_finish_before(const CommandEvent& other) const noexcept {
  return &other == this || (follows_all_earlier_ && other.queue_ == queue_ && other.number_ < number_);
}

// The thread runs only what it would have to wait for anyway: any other command might never end.
void CommandEvent::help() noexcept {
  if (schedule() != nullptr || !can_run_kernels()) return;
  const Ref<CommandEvent> first = is_offered_ ? Ref(this) : queue_->oldest();
  if (!first || !first->is_offered_ || !cannot_finish_before(*first)) return;
  Workers& workers = *context().engine().workers;
  const Workers::ArenaSlot slot = workers.try_take_slot();
  if (!slot || !first->claim()) return;
  workers.withdraw();
  Dispatcher::step_aside();
  for (CommandEvent* next = first.get(); next != nullptr;) {
    TaskList ready;
    next->execute(ready);
    next = start_all_but_one(ready, [&](const CommandEvent& event) { return cannot_finish_before(event); });
  }
}

void CommandEvent::run_alone() noexcept {
  TaskList ready;
  execute(ready);
  start_all(ready);
}

// May free this event.
void CommandEvent::execute(TaskList& ready) noexcept {
  stamp(&ProfilingTimes::started);
  tell_observers(&Observer::starting, *this, outcome_ == CL_COMPLETE ? command_.get() : nullptr);
  if (has_work()) {
    advance(CL_RUNNING);
    try {
      run_command();
    } catch (const FailedAssertion&) {
      FailedAssertion::abort_process();
      note_failure();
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
    if (observer->must_skip(*this) || command_->run_through(*observer, *this, workers)) return;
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
