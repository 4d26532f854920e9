// The intrinsics by which a sub-group's work-items act together, from the built-in library to the end of optimization.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

#include "compiler/abi/sub_group_slots.hpp"

namespace refcl::compiler {

// The operands of a sub-group call (abi/sub_group_call.h). The value and the result are integers of one size.
enum SubGroupOperand : unsigned { kCallValue, kCallArgument, kCallOperation };

// Metadata of a call of a non-uniform function before a `break` or a `return`. Other drivers make it after the loop,
// with other active work-items.
inline constexpr const char* kOpenActiveSet = "refcl.open_active_set";

bool is_sub_group_call(const llvm::Instruction& instruction);
llvm::CallInst* call_sub_group(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Value* argument,
                               std::uint32_t operation);

// Of a sub-group call, if it is known.
std::optional<abi::SubGroupOperation> operation_of(const llvm::Instruction& call);

// A position mark gives the position of the waits that follow it (passes/sub_groups/order_waits.cpp).
bool is_position_mark(const llvm::Instruction& instruction);
llvm::CallInst* mark_position(llvm::IRBuilder<>& builder, std::uint32_t position);

llvm::CallInst* call_sub_group_barrier(llvm::IRBuilder<>& builder);

// Stands for a sub-group barrier where a tile is a sub-group. It only keeps accesses on their own side.
llvm::CallInst* call_tile_barrier(llvm::IRBuilder<>& builder);

// Whether it is a sub-group call, a position mark or a tile barrier.
bool is_sub_group_intrinsic(const llvm::Instruction& instruction);

// Tells the optimizer that the calls and the marks touch none of the program's memory.
void describe_sub_group_intrinsics(llvm::Module& module);

}  // namespace refcl::compiler
