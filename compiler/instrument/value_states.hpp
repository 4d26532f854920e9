// The states of each value of one function.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "compiler/instrument/states.hpp"

namespace refcl::compiler::instrument {

class ValueStates {
 public:
  explicit ValueStates(const Frame& frame);

  States of(llvm::Value* value) const;
  void set(llvm::Value* value, const States& states);

  // For an instruction that touches no memory, once its operands have their states. A phi's are joined by `finish`.
  void propagate(llvm::Instruction& instruction);
  void forget(llvm::Instruction& instruction);

  // `marks_at_end` gives the marks of the branches that have decided that a block is left as it is.
  void finish(llvm::function_ref<llvm::Value*(llvm::BasicBlock&)> marks_at_end);

 private:
  void find_doubtful_values(Plane plane);

  const Frame& frame_;
  std::array<llvm::DenseSet<const llvm::Value*>, kPlanes.size()> doubtful_;  // whose plane may be other than zero
  llvm::DenseMap<const llvm::Value*, States> states_;
  llvm::SmallVector<llvm::PHINode*> phis_;
};

// propagation.cpp: the states of the result of an instruction that is no phi and touches no memory.
States states_of_result(const Frame& frame, const ValueStates& states, llvm::Instruction& instruction);

}  // namespace refcl::compiler::instrument
