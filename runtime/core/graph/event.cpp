#include "runtime/core/graph/event.hpp"

#include "runtime/core/context/activity.hpp"
#include "runtime/core/context/schedule.hpp"
#include "runtime/core/graph/command_event.hpp"
#include "support/error.hpp"
#include "support/spin.hpp"

namespace refcl {

Event::Event(Ref<Context> context, cl_command_type type, cl_int status)
    : Object(kKind), context_(std::move(context)), type_(type), state_({.status = status, .last_reached = status}) {}

// Only a user event that was never set still has edges. As clReleaseEvent's section says, its commands wait for ever.
Event::~Event() {
  for (Edge* edge = state_.with_lock([](State& state) { return state.first_edge; }); edge != nullptr;) {
    const Ref<CommandEvent> owner = std::move(edge->successor);
    edge = edge->next;
  }
}

cl_int Event::status() const {
  return state_.with_lock([](const State& state) { return state.status; });
}

cl_int Event::poll() {
  if (schedule() != nullptr) schedule()->poll();
  const cl_int seen = status();
  tell_observers(&Observer::learnt, *this, seen, Observer::Knowledge::polled);
  return seen;
}

cl_int Event::wait() {
  const Activity activity(Activity::Kind::wait, "wait", this);
  if (schedule() != nullptr) schedule()->wait_began(*this);
  block();
  if (schedule() != nullptr) schedule()->wait_ended(*this);
  const cl_int outcome = status();
  tell_observers(&Observer::learnt, *this, outcome, Observer::Knowledge::synchronized);
  return outcome;
}

void Event::block() {
  if (has_finished_) return;
  help();
  if (context_->engine().threads > 1)
    spin_until(now_nanoseconds() + kSpinNanoseconds, [&] { return has_finished_.load(); });
  if (!has_finished_) {
    Dispatcher::step_aside();
    state_.wait(finished_, [](const State& state) { return state.status <= CL_COMPLETE; });
  }
}

cl_int Event::status_for(cl_int trigger) const {
  return state_.with_lock([&](const State& state) { return state.last_reached <= trigger ? trigger : state.status; });
}

void Event::on_status(cl_int trigger, std::function<void(Event&, cl_int)> callback) {
  Callbacks one;
  state_.with_lock([&](State& state) {
    // A callback that comes after the failure learns of it, whatever the command had reached before.
    one.emplace_back([self = Ref(this), callback = std::move(callback), trigger, known = state.status] {
      if (self->schedule() != nullptr) self->schedule()->before_callback();
      const cl_int status = known < 0 ? known : known <= trigger ? trigger : self->status_for(trigger);
      tell_observers(&Observer::learnt, *self, status, Observer::Knowledge::synchronized);
      call_back("event callback", [&] { callback(*self, status); }, self.get());
    });
    if (state.status <= trigger) {
      context_->engine().callbacks.post(std::move(one));
    } else {
      context_->engine().callbacks.expect_post();
      state.callbacks[trigger].splice(state.callbacks[trigger].end(), one);
    }
  });
  if (schedule() != nullptr) schedule()->callback_added();
}

cl_int Event::link(Edge& edge) noexcept {
  return state_.with_lock([&](State& state) {
    if (state.status > CL_COMPLETE) {
      (state.first_edge == nullptr ? state.first_edge : state.last_edge->next) = &edge;
      state.last_edge = &edge;
    }
    return state.status;
  });
}

Edge* Event::advance(cl_int status) noexcept {
  const bool finishes = status <= CL_COMPLETE;
  Edge* edges = state_.with_lock([&](State& state) {
    state.status = status;
    if (status >= CL_COMPLETE) state.last_reached = status;
    // Posted before anyone can see the new status, or a callback that became due later could overtake these.
    Callbacks due;
    for (cl_int trigger = CL_SUBMITTED; trigger >= std::max(status, CL_COMPLETE); --trigger) {
      due.splice(due.end(), state.callbacks[trigger]);
    }
    context_->engine().callbacks.post(std::move(due));
    return finishes ? std::exchange(state.first_edge, nullptr) : nullptr;
  });
  if (finishes) {
    has_finished_ = true;
    finished_.notify_all();
  }
  return edges;
}

void UserEvent::settle(cl_int status) {
  require(!settled_.exchange(true), CL_INVALID_OPERATION, "the user event's status was already set");
  tell_observers(&Observer::settled, *this);
  CommandEvent::release_successors(advance(status), status);
  if (schedule() != nullptr) schedule()->work_added();
}

}  // namespace refcl
