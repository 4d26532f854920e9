// A command that is a function on the host: a native kernel, or the freeing of SVM.
#pragma once

#include <functional>
#include <utility>

#include "runtime/core/commands/command.hpp"
#include "runtime/core/commands/operand.hpp"

namespace refcl {

class HostCommand final : public Command {
 public:
  HostCommand(Place place, std::function<void()> function, std::vector<Operand> operands = {})
      : place_(place), function_(std::move(function)), operands_(std::move(operands)) {}

  Place place() const override { return place_; }
  std::vector<Operand> operands() const override { return operands_; }
  void run(Workers& /*workers*/) override { function_(); }

 private:
  const Place place_;
  const std::function<void()> function_;
  const std::vector<Operand> operands_;
};

}  // namespace refcl
