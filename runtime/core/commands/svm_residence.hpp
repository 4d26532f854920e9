// While it lasts, a command finds the device's copy of its SVM at the application's addresses, and can reach the
// device's USM.
#pragma once

#include <optional>
#include <vector>

#include "runtime/core/commands/command.hpp"
#include "runtime/core/commands/effect.hpp"

namespace refcl {

class SvmResidence {
 public:
  SvmResidence(const Context& context, const Command& command) : SvmResidence() {
    if (context.svm().has_protected_memory() && command.place() < Command::Place::callbacks) access_.emplace();
    if (!context.svm().has_second_copies() || command.place() == Command::Place::callbacks) return;
    const std::vector<Effect> effects = command.effects();
    entered_.reserve(effects.size());
    for (const Effect& effect : effects) {
      const Storage* storage = effect.operand.storage();
      SecondCopy* second = storage != nullptr && !effect.mapping ? second_copy_of(*storage) : nullptr;
      if (second == nullptr) continue;
      second->enter(effect.operand.argument.has_value());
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
  std::optional<ProtectedMemory::Access> access_;
};

}  // namespace refcl
