#include "runtime/core/graph/queue.hpp"

#include "runtime/core/context/schedule.hpp"
#include "runtime/core/graph/usm_users.hpp"

namespace refcl {

Queue::Queue(Ref<Context> context, Device& device, cl_command_queue_properties properties,
             std::vector<cl_queue_properties> property_list)
    : Object(kKind),
      context_(std::move(context)),
      device_(device),
      properties_(properties),
      property_list_(std::move(property_list)) {
  context_->queues().with_lock([&](std::set<Queue*>& queues) { queues.insert(this); });
}

Queue::~Queue() {
  context_->queues().with_lock([&](std::set<Queue*>& queues) { queues.erase(this); });
}

// The fewest commands whose end implies the end of all. In an in-order queue that is the last one; in the other kind
// it is those back to the last marker that waits for everything, so no command is listed for more than one marker.
std::vector<Ref<Event>> Queue::State::frontier() const {
  std::vector<Ref<Event>> events;
  for (auto event = unfinished.rbegin(); event != unfinished.rend(); ++event) {
    events.emplace_back(*event);
    if ((*event)->follows_all_earlier_) break;
  }
  return events;
}

cl_command_queue_properties Queue::change_properties(cl_command_queue_properties which, bool enable) {
  const cl_command_queue_properties old = properties_;
  const cl_command_queue_properties changed = enable ? old | which : old & ~which;
  if (((old ^ changed) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) finish();
  properties_ = changed;
  return old;
}

void Queue::enqueue(const Ref<CommandEvent>& event, std::span<const Ref<Event>> wait_list, bool caller_waits) {
  const bool is_barrier = event->type() == CL_COMMAND_BARRIER;
  const bool follows_all = (properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0 ||
                           ((is_barrier || event->type() == CL_COMMAND_MARKER) && wait_list.empty());
  const Submission submission = {*event, event->command(), wait_list, follows_all, caller_waits, flushes_};
  std::vector<Ref<Event>> earlier;
  if (context_->svm().has_usm()) note_use_of_usm(*event);
  state_.with_lock([&](State& state) {
    if (follows_all) {
      earlier = state.frontier();
    } else if (state.barrier != nullptr) {
      earlier.emplace_back(state.barrier);
    }
    event->edges_.resize(wait_list.size() + earlier.size());
    event->position_ = state.unfinished.insert(state.unfinished.end(), event);
    event->number_ = ++state.enqueued;
    event->follows_all_earlier_ = follows_all;
    if (is_barrier) state.barrier = event.get();
    tell_observers(&Observer::enqueued, submission);
  });
  event->submit(submission, earlier);
  if (Schedule* schedule = event->schedule(); schedule != nullptr && !caller_waits) schedule->work_added();
}

void Queue::flush() {
  Schedule* schedule = context_->engine().schedule;
  if (schedule == nullptr) return;
  ++flushes_;
  schedule->flush(*this);
}

void Queue::finish() {
  tell_observers(&Observer::finish_began, *this);
  const std::vector<Ref<Event>> last = state_.with_lock([](const State& state) { return state.frontier(); });
  flush();
  for (const Ref<Event>& event : last) event->wait();
  tell_observers(&Observer::finish_ended, *this);
}

Ref<CommandEvent> Queue::oldest() const {
  return state_.with_lock(
      [](const State& state) { return state.unfinished.empty() ? nullptr : state.unfinished.front(); });
}

std::vector<Ref<CommandEvent>> Queue::unfinished() const {
  return state_.with_lock(
      [](const State& state) { return std::vector(state.unfinished.begin(), state.unfinished.end()); });
}

void Queue::retire(CommandEvent& event) noexcept {
  const Ref<CommandEvent> dropped_when_unlocked = state_.with_lock([&](State& state) {
    if (state.barrier == &event) state.barrier = nullptr;
    Ref<CommandEvent> reference = std::move(*event.position_);
    state.unfinished.erase(event.position_);
    return reference;
  });
}

}  // namespace refcl
