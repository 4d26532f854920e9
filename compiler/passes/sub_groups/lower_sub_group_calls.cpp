// A work-item leaves its call in its slots (abi/sub_group_slots.hpp), waits, and finds the result there.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/item_function.hpp"
#include "compiler/ir/sub_group_intrinsics.hpp"
#include "compiler/passes/sub_groups/passes.hpp"

namespace refcl::compiler::passes {
namespace {

using Builder = llvm::IRBuilder<>;

llvm::Value* own_slot(Builder& builder, std::uint64_t array, llvm::Type* type) {
  llvm::Value* group = call_intrinsic(builder, kGroup);
  llvm::Value* slots = load_field(builder, builder.getPtrTy(), group, offsetof(refcl_group, exchange_slots));
  llvm::Value* capacity = load_field(builder, builder.getInt64Ty(), group, offsetof(refcl_group, capacity));
  llvm::Value* first = builder.CreatePtrAdd(slots, builder.CreateMul(capacity, builder.getInt64(array)));
  return builder.CreateGEP(type, first, call_intrinsic(builder, kLinearId));
}

void put(Builder& builder, std::uint64_t array, llvm::Value* value) {
  builder.CreateStore(value, own_slot(builder, array, value->getType()));
}

void lower(llvm::Instruction& instruction) {
  Builder builder(&instruction);
  if (is_sub_group_barrier(instruction)) return put(builder, abi::kOperationSlots, builder.getInt32(REFCL_MEET));
  if (is_position_mark(instruction)) {
    put(builder, abi::kPositionSlots, instruction.getOperand(0));
  } else {
    const std::optional<abi::SubGroupOperation> operation = operation_of(instruction);
    llvm::Type* word = builder.getInt64Ty();
    put(builder, abi::kOperationSlots, instruction.getOperand(kCallOperation));
    if (!operation || operation->action != REFCL_MEET) {
      put(builder, abi::kValueSlots, builder.CreateZExt(instruction.getOperand(kCallValue), word));
      put(builder, abi::kArgumentSlots, instruction.getOperand(kCallArgument));
    }
    call_sub_group_barrier(builder);
    if (!instruction.use_empty()) {
      llvm::Value* result = builder.CreateLoad(word, own_slot(builder, abi::kValueSlots, word));
      instruction.replaceAllUsesWith(builder.CreateTrunc(result, instruction.getType()));
    }
  }
  instruction.eraseFromParent();
}

}  // namespace

void lower_sub_group_calls(llvm::Module& module, unsigned sub_group_size, abi::KernelLayout& layout) {
  llvm::SmallVector<llvm::Instruction*> calls;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (is_sub_group_intrinsic(instruction) || is_sub_group_barrier(instruction)) calls.push_back(&instruction);
    }
  }
  // Barriers alone need nothing of the scheduler but their regions.
  if (llvm::all_of(calls, [](const llvm::Instruction* call) { return is_sub_group_barrier(*call); })) return;
  for (llvm::Instruction* call : calls) lower(*call);
  layout.sub_group_size = sub_group_size;
}

}  // namespace refcl::compiler::passes
