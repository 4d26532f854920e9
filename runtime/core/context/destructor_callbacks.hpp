// An object that tells the application before it is freed.
#pragma once

#include <functional>

#include "runtime/core/context/activity.hpp"
#include "runtime/exec/dispatcher.hpp"
#include "runtime/object/object.hpp"
#include "support/guarded.hpp"

namespace refcl {

class ObjectWithDestructorCallbacks : public Object {
 public:
  // They run newest first, within one turn of the dispatcher, so that they never overlap.
  void on_destruction(std::function<void()> callback) {
    state_.with_lock([&](State& state) {
      if (state.final_turn.empty()) state.final_turn.emplace_back([this] { run_and_delete(); });
      state.callbacks.push_front(std::move(callback));
    });
  }

 protected:
  ObjectWithDestructorCallbacks(Kind kind, Dispatcher& dispatcher) : Object(kind), dispatcher_(dispatcher) {}

 private:
  struct State {
    Callbacks callbacks;
    Callbacks final_turn;  // made ahead, because destruction must not fail
  };

  void destroy() noexcept final {
    Callbacks final_turn = state_.with_lock([](State& state) { return std::move(state.final_turn); });
    if (final_turn.empty()) {
      delete this;
    } else {
      dispatcher_.post(std::move(final_turn));
    }
  }

  void run_and_delete() {
    tell_observers(&Observer::announcing_destruction, *this);
    for (const auto& callback : state_.with_lock([](State& state) { return std::move(state.callbacks); })) {
      call_back("destructor callback", callback);
    }
    delete this;
  }

  Dispatcher& dispatcher_;
  Guarded<State> state_;
};

}  // namespace refcl
