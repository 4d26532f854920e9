// A copy between the application's memory and a variable at program scope.
#pragma once

#include <memory>

#include "runtime/core/commands/command.hpp"
#include "runtime/core/commands/effect.hpp"
#include "runtime/core/program/program.hpp"
#include "runtime/exec/bulk_bytes.hpp"

namespace refcl {

// Khronos's headers do not have these.
inline constexpr cl_command_type kReadVariableCommand = 0x418E;
inline constexpr cl_command_type kWriteVariableCommand = 0x418F;

class VariableCopy final : public Command {
 public:
  VariableCopy(std::shared_ptr<LoadedModule> owner, VariableUse use, Operand other)
      : owner_(std::move(owner)), use_(std::move(use)), other_(std::move(other)) {}

  Place place() const override { return Place::any_thread; }
  bool is_brief() const override { return is_small(other_.region); }
  std::vector<Effect> effects() const override {
    return {{use_.writes ? Effect::Kind::read : Effect::Kind::write, other_}};
  }
  std::optional<VariableUse> variable_use() const override { return use_; }
  void run(Workers& workers) override {
    const Region variable = Region::linear(use_.variable->data() + use_.offset, use_.size);
    use_.writes ? copy(workers, other_.region, variable) : copy(workers, variable, other_.region);
  }

 private:
  const std::shared_ptr<LoadedModule> owner_;
  const VariableUse use_;
  const Operand other_;
};

}  // namespace refcl
