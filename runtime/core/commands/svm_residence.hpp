// While it lasts, a command finds the device's copy of its SVM at the application's addresses.
#pragma once

#include <vector>

#include "runtime/core/commands/transfer.hpp"

namespace refcl {

class SvmResidence {
 public:
  SvmResidence(const Context& context, const Command& command) : SvmResidence() {
    if (!context.svm().has_second_copies() || command.place() == Command::Place::callbacks ||
        dynamic_cast<const MappingCommand*>(&command) != nullptr)
      return;
    const std::vector<Operand> operands = command.operands();
    entered_.reserve(operands.size());
    for (const Operand& operand : operands) {
      SecondCopy* second = operand.storage() != nullptr ? second_copy_of(*operand.storage()) : nullptr;
      if (second == nullptr) continue;
      second->enter(operand.argument.has_value());
      entered_.push_back(second);
    }
  }

  ~SvmResidence() {
    for (SecondCopy* second : entered_) second->leave();
  }

  SvmResidence(const SvmResidence&) = delete;
  SvmResidence& operator=(const SvmResidence&) = delete;

 private:
  SvmResidence() = default;  // delegating to this makes the destructor run if the other constructor throws

  std::vector<SecondCopy*> entered_;
};

}  // namespace refcl
