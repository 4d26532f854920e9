// What the checks on instructions work with.
#pragma once

#include "compiler/instrument/provenance.hpp"
#include "compiler/instrument/value_states.hpp"

namespace refcl::compiler::instrument {

struct CheckedFunction {
  explicit CheckedFunction(const Frame& frame) : frame(frame), states(frame), provenance(frame) {}

  // Reports at `where` unless all are written. The operation is a branch or an address.
  void require_written(Builder& builder, llvm::Value* used_states, Operation operation,
                       const llvm::Instruction& where) const;

  // Erases an instruction, whose users get the result, if there is one. That may have states and an object.
  void replace(llvm::Instruction& instruction, llvm::Value* result = nullptr, llvm::Value* result_states = nullptr,
               llvm::Value* object = nullptr);

  const Frame& frame;
  ValueStates states;
  Provenance provenance;
  llvm::AllocaInst* spare_value = nullptr;  // room in memory for any one value, such as one that the checker must see
};

// check_accesses.cpp: replaces a load, a store, an atomic operation or a block copy or fill with a checked one.
bool is_access(const llvm::Instruction& instruction);
void check_access(CheckedFunction& function, llvm::Instruction& access);

// check_images.cpp
void check_image_read(CheckedFunction& function, llvm::CallInst& call);
void check_image_write(CheckedFunction& function, llvm::CallInst& call);

}  // namespace refcl::compiler::instrument
