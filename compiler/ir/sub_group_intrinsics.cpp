#include "compiler/ir/sub_group_intrinsics.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/item_function.hpp"

namespace refcl::compiler {
namespace {

constexpr llvm::StringLiteral kCallPrefix = "__refcl_sub_group_call_";  // then the bits of the value
constexpr llvm::StringLiteral kPositionMark = "__refcl_sub_group_position";
constexpr llvm::StringLiteral kTileBarrier = "__refcl_tile_barrier";

llvm::StringRef callee_name(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr ? call->getCalledOperand()->getName() : "";
}

llvm::CallInst* call(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                     llvm::ArrayRef<llvm::Value*> arguments) {
  const auto types = llvm::map_to_vector(arguments, [](llvm::Value* argument) { return argument->getType(); });
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  auto* callee = llvm::cast<llvm::Function>(
      module.getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)).getCallee());
  // As the library declares its own, until the module is retargeted.
  if (module.getTargetTriple().isSPIR()) callee->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  callee->setConvergent();
  callee->setDoesNotThrow();
  llvm::CallInst* call = builder.CreateCall(callee, arguments);
  call->setCallingConv(callee->getCallingConv());
  return call;
}

}  // namespace

bool is_sub_group_call(const llvm::Instruction& instruction) {
  return callee_name(instruction).starts_with(kCallPrefix);
}

llvm::CallInst* call_sub_group(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Value* argument,
                               std::uint32_t operation) {
  return call(builder, kCallPrefix.str() + std::to_string(value->getType()->getIntegerBitWidth()), value->getType(),
              {value, argument, builder.getInt32(operation)});
}

std::optional<abi::SubGroupOperation> operation_of(const llvm::Instruction& call) {
  const auto* code = llvm::dyn_cast<llvm::ConstantInt>(call.getOperand(kCallOperation));
  return code != nullptr ? std::optional(abi::SubGroupOperation(code->getZExtValue())) : std::nullopt;
}

bool is_position_mark(const llvm::Instruction& instruction) { return callee_name(instruction) == kPositionMark; }

llvm::CallInst* mark_position(llvm::IRBuilder<>& builder, std::uint32_t position) {
  return call(builder, kPositionMark, builder.getVoidTy(), builder.getInt32(position));
}

llvm::CallInst* call_sub_group_barrier(llvm::IRBuilder<>& builder) {
  return call(builder, kSubGroupBarrier, builder.getVoidTy(), builder.getInt32(0));
}

llvm::CallInst* call_tile_barrier(llvm::IRBuilder<>& builder) {
  return call(builder, kTileBarrier, builder.getVoidTy(), {});
}

bool is_sub_group_intrinsic(const llvm::Instruction& instruction) {
  const llvm::StringRef name = callee_name(instruction);
  return name.starts_with(kCallPrefix) || name == kPositionMark || name == kTileBarrier;
}

void describe_sub_group_intrinsics(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.getName().starts_with(kCallPrefix) || function.getName() == kPositionMark)
      function.setOnlyAccessesInaccessibleMemory();
  }
}

}  // namespace refcl::compiler
