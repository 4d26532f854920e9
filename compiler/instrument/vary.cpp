// Lets the judge decide how work-items interleave, what they learn of their sub-groups, and when a loop is given up.
#include "compiler/instrument/vary.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/instrument/vary_hooks.hpp"
#include "compiler/ir/mangling.hpp"
#include "compiler/ir/sub_group_intrinsics.hpp"

namespace refcl::compiler::instrument {
namespace {

using abi::variation::Operation;
using builtins::Builtin;
using builtins::Kind;
using builtins::Query;

llvm::SmallVector<llvm::CallInst*> calls_of(llvm::Module& module, llvm::function_ref<bool(const Builtin&)> is_wanted) {
  llvm::SmallVector<llvm::CallInst*> calls;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      const Builtin* builtin = call != nullptr ? row_of(call->getCalledFunction()) : nullptr;
      if (builtin != nullptr && is_wanted(*builtin)) calls.push_back(call);
    }
  }
  return calls;
}

void vary_sub_groups(VariationHooks& hooks) {
  const auto tells_of_sub_groups = [](const Builtin& builtin) {
    return builtin.scope == builtins::Scope::sub_group || builtin.query == Query::sub_group_count;
  };
  for (llvm::CallInst* call : calls_of(hooks.module, tells_of_sub_groups)) {
    hooks.operations |= bit(Operation::sub_group);
    if (row_of(call->getCalledFunction())->query != Query::max_sub_group_size) continue;
    hooks.place_after(*call);
    llvm::CallInst* varied = hooks.call("refcl_vary_max_sub_group_size", call->getType(), {call});
    call->replaceUsesWithIf(varied, [&](const llvm::Use& use) { return use.getUser() != varied; });
  }
}

llvm::Value* operand_bits(llvm::IRBuilder<>& builder, const llvm::CallInst& atomic) {
  const Builtin& builtin = *row_of(atomic.getCalledFunction());
  const unsigned index = (builtin.kind == Kind::atomic ? builtin.ordering.order_argument : atomic.arg_size()) - 1;
  if (index == 0) return builder.getInt64(0);
  llvm::Value* operand = atomic.getArgOperand(index);
  llvm::Type* integer = builder.getIntNTy(operand->getType()->getScalarSizeInBits());
  return builder.CreateZExt(builder.CreateBitCast(operand, integer), builder.getInt64Ty());
}

// Work-items run one after the other, so none would ever come between two atomics of another. A sub-group barrier
// gives the others a turn and waits for nobody (jit/group_scheduler.cpp), but would upset the kernel's own.
void vary_atomics(VariationHooks& hooks) {
  const auto is_atomic = [](const Builtin& builtin) {
    return builtin.kind == Kind::atomic || builtin.kind == Kind::legacy_atomic;
  };
  const auto waits_for_sub_group = [](const Builtin& builtin) {
    return builtin.scope == builtins::Scope::sub_group && builtin.is_convergent;
  };
  const auto has_position = [](const llvm::Function& function) {
    return llvm::any_of(llvm::instructions(function), is_position_mark);
  };
  const bool may_yield =
      calls_of(hooks.module, waits_for_sub_group).empty() && llvm::none_of(hooks.module, has_position);
  llvm::IRBuilder<>& builder = hooks.builder;
  for (llvm::CallInst* call : calls_of(hooks.module, is_atomic)) {
    hooks.operations |= bit(Operation::atomic);
    builder.SetInsertPoint(call);
    llvm::Value* address = builder.CreatePtrToInt(call->getArgOperand(0), builder.getInt64Ty());
    llvm::Value* yields = builder.CreateIsNotNull(
        hooks.call("refcl_vary_atomic", builder.getInt32Ty(), {address, operand_bits(builder, *call)}));
    if (!may_yield) continue;
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(yields, call->getNextNode(), /*Unreachable=*/false));
    hooks.call(mangled_symbol("sub_group_barrier", "j"), builder.getVoidTy(), {builder.getInt32(0)})
        ->setCallingConv(call->getCallingConv());
  }
}

void limit_loops(VariationHooks& hooks, llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  const auto headers = llvm::make_second_range(back_edges);
  const llvm::SmallPtrSet<const llvm::BasicBlock*, 8> is_header(headers.begin(), headers.end());
  llvm::IRBuilder<>& builder = hooks.builder;
  for (llvm::BasicBlock* block : llvm::to_vector(llvm::make_pointer_range(function))) {
    if (!is_header.contains(block)) continue;
    llvm::Instruction* first = &*block->getFirstInsertionPt();
    builder.SetInsertPoint(first);
    llvm::Value* gives_up = builder.CreateIsNotNull(hooks.call_apart(abi::variation::kLoopHook, builder.getInt32Ty()));
    llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(gives_up, first, /*Unreachable=*/true);
    builder.SetInsertPoint(end);
    llvm::Type* result = function.getReturnType();
    result->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(llvm::Constant::getNullValue(result));
    end->eraseFromParent();
  }
}

}  // namespace

void vary(llvm::Function& kernel, Variation variation) {
  if (variation == Variation::none) return;
  VariationHooks hooks(*kernel.getParent());
  vary_sub_groups(hooks);
  if (variation == Variation::layout) return;
  vary_atomics(hooks);
  vary_arithmetic(hooks, variation == Variation::relaxed);
  for (llvm::Function& function : hooks.module) {
    if (!function.isDeclaration()) limit_loops(hooks, function);
  }
  hooks.builder.SetInsertPoint(kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  hooks.builder.SetCurrentDebugLocation({});
  hooks.call(abi::variation::kBeginHook, hooks.builder.getVoidTy(), {hooks.builder.getInt32(hooks.operations)});
}

}  // namespace refcl::compiler::instrument
