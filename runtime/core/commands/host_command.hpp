// A command that is a function on the host: a native kernel, or the freeing of SVM.
#pragma once

#include <functional>
#include <utility>

#include "runtime/core/commands/command.hpp"
#include "runtime/core/commands/effect.hpp"
#include "support/sanitizers.hpp"

namespace refcl {

class HostCommand final : public Command {
 public:
  HostCommand(Place place, std::function<void()> function, std::vector<Effect> effects)
      : place_(place), function_(std::move(function)), effects_(std::move(effects)) {}

  Place place() const override { return place_; }
  std::vector<Effect> effects() const override { return effects_; }
  void run(Workers& /*workers*/) override {
    if (place_ < Place::callbacks) return function_();
    const sanitizers::ApplicationCode scope;
    function_();
  }

 private:
  const Place place_;
  const std::function<void()> function_;
  const std::vector<Effect> effects_;
};

}  // namespace refcl
