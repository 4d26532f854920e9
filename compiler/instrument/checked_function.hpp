// What the checks on instructions work with.
#pragma once

#include "compiler/instrument/control_marks.hpp"
#include "compiler/instrument/provenance.hpp"
#include "compiler/instrument/value_states.hpp"

namespace refcl::compiler::instrument {

struct CheckedFunction {
  explicit CheckedFunction(const Frame& frame) : frame(frame), states(frame), provenance(frame), control(frame) {}

  // An i1: whether the value has unset bits or comes from a hazard.
  llvm::Value* is_undefined(Builder& builder, const States& states) const;

  // Reports at `where` if it does. The operation is a branch or an address.
  void require_defined(Builder& builder, const States& used, Operation operation, const llvm::Instruction& where) const;

  // Erases an instruction, whose users get the result. That may have an object.
  void replace(llvm::Instruction& instruction, llvm::Value* result, const States& result_states,
               llvm::Value* object = nullptr);
  void erase(llvm::Instruction& instruction);

  // Room in memory for a value that the checker must see, or for one of its planes.
  llvm::Value* spare(llvm::Type* type, std::optional<Plane> plane = std::nullopt);

  const Frame& frame;
  ValueStates states;
  Provenance provenance;
  ControlMarks control;

 private:
  std::array<llvm::AllocaInst*, kPlanes.size() + 1> spares_ = {};
};

// Room for a value of the type. One size serves all of OpenCL C's own, but Clang's attributes declare longer vectors.
std::uint64_t room_for(const llvm::Module& module, llvm::Type* type);

// check_accesses.cpp: replaces a load, a store, an atomic operation or a block copy or fill with a checked one.
bool is_access(const llvm::Instruction& instruction);
void check_access(CheckedFunction& function, llvm::Instruction& access);

// check_images.cpp
void check_image_read(CheckedFunction& function, llvm::CallInst& call);
void check_image_write(CheckedFunction& function, llvm::CallInst& call);

}  // namespace refcl::compiler::instrument
