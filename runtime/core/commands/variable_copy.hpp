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

// A variable has no storage, so the effects tell only of the other side, as those of a kernel do.
class VariableCopy final : public Command {
 public:
  VariableCopy(std::shared_ptr<LoadedModule> owner, const Region& variable, Operand other, bool writes_variable)
      : owner_(std::move(owner)), variable_(variable), other_(std::move(other)), writes_variable_(writes_variable) {}

  Place place() const override { return Place::any_thread; }
  bool is_brief() const override { return is_small(variable_); }
  std::vector<Effect> effects() const override {
    return {{writes_variable_ ? Effect::Kind::read : Effect::Kind::write, other_}};
  }
  void run(Workers& workers) override {
    writes_variable_ ? copy(workers, other_.region, variable_) : copy(workers, variable_, other_.region);
  }

 private:
  const std::shared_ptr<LoadedModule> owner_;
  const Region variable_;
  const Operand other_;
  const bool writes_variable_;
};

}  // namespace refcl
