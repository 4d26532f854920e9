// A command that is a function on the host: a native kernel, or the freeing of SVM.
#pragma once

#include <functional>
#include <utility>

#include "runtime/core/command.hpp"

namespace refcl {

class HostCommand final : public Command {
 public:
  HostCommand(Place place, std::function<void()> function) : place_(place), function_(std::move(function)) {}

  Place place() const override { return place_; }
  void run(Workers& /*workers*/) override { function_(); }

 private:
  const Place place_;
  const std::function<void()> function_;
};

}  // namespace refcl
