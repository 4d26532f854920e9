// Whether each byte of a value in a register has been written (see abi::check::ByteState).
//
// States move with the bytes through whatever only rearranges them. Whatever computes makes its result derived,
// lane by lane, except where a written operand alone decides the result, as in `x & 0`.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "compiler/instrument/frame.hpp"

namespace refcl::compiler::instrument {

// Integers as wide as the type's lanes. An aggregate has one state for all of it.
llvm::Type* states_type(llvm::Type* type);

// Each byte is `byte`.
llvm::Constant* repeated(llvm::Type* states_type, std::uint8_t byte);

// The same states in the encoding of memory, or back.
llvm::Value* recode(Builder& builder, llvm::Value* states);

// An i1.
llvm::Value* are_all_written(Builder& builder, llvm::Value* states);
llvm::Value* is_none_derived(Builder& builder, llvm::Value* states);

// The states of a result of that type that is computed from values with these states.
llvm::Value* derive(Builder& builder, llvm::Type* type, llvm::ArrayRef<llvm::Value*> inputs);

class ValueStates {
 public:
  explicit ValueStates(const Frame& frame);

  // A constant zero for what is certainly written, as all is if initialization is not checked.
  llvm::Value* of(llvm::Value* value) const;
  bool may_be_unwritten(const llvm::Value& value) const { return maybe_unwritten_.contains(&value); }
  void set(llvm::Value* value, llvm::Value* states) { states_[value] = states; }

  // For an instruction that touches no memory, once its operands have their states. A phi's are joined by `finish`.
  void propagate(llvm::Instruction& instruction);
  void forget(llvm::Instruction& instruction);
  void finish();

 private:
  llvm::Value* compute(Builder& builder, llvm::Instruction& instruction);
  llvm::Value* through_bitwise(Builder& builder, llvm::Instruction& instruction) const;
  llvm::Value* through_call(Builder& builder, llvm::CallInst& call) const;
  llvm::Value* from_operands(Builder& builder, llvm::Type* type, llvm::iterator_range<llvm::Use*> operands) const;

  llvm::DenseSet<const llvm::Value*> maybe_unwritten_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> states_;
  llvm::SmallVector<llvm::PHINode*> phis_;
};

}  // namespace refcl::compiler::instrument
