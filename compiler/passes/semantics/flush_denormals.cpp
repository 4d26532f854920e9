// Flushes the operands and the result of each `float` operation (OpenCL C, "Edge Case Behavior in Flush To Zero Mode").
//
// The processor's own mode would also flush doubles and what built-ins compute on their way, and the optimizer would
// fold constants without it. In the IR, every form of the code gives the same bits.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <cfloat>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/mangling.hpp"
#include "compiler/passes/semantics/passes.hpp"

namespace refcl::compiler::passes {
namespace {

bool is_float(const llvm::Value& value) { return value.getType()->getScalarType()->isFloatTy(); }

// Loads, stores, selections and negations only move bits, so they keep denormals.
bool computes(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr)
    return llvm::isa<llvm::BinaryOperator, llvm::FCmpInst, llvm::FPExtInst, llvm::FPTruncInst>(instruction);
  const llvm::Function* callee = call->getCalledFunction();
  if (callee == nullptr || !callee->isDeclaration()) return false;
  if (callee->isIntrinsic())
    return llvm::is_contained({llvm::Intrinsic::fmuladd, llvm::Intrinsic::fma}, callee->getIntrinsicID());
  const builtins::Builtin* builtin = builtins::find(callee->getName());
  return builtin != nullptr &&
         (builtin->kind == builtins::Kind::computation || builtin->kind == builtins::Kind::reduction);
}

llvm::Value* magnitude(llvm::IRBuilder<>& builder, llvm::Value* value) {
  return builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value);
}

// `value` if it is normal, and else `instead` with its sign.
llvm::Value* flushed(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Value* instead) {
  llvm::Value* is_tiny =
      builder.CreateFCmpOLT(magnitude(builder, value), llvm::ConstantFP::get(value->getType(), FLT_MIN));
  return builder.CreateSelect(is_tiny, builder.CreateCopySign(instead, value), value);
}

// Zero, except that `nextafter` steps away from zero to the smallest normal number.
llvm::Value* in_place_of_denormal(llvm::IRBuilder<>& builder, llvm::Instruction& operation) {
  llvm::Value* zero = llvm::ConstantFP::getZero(operation.getType());
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&operation);
  if (call == nullptr || unmangled_name(call->getCalledFunction()->getName()) != "nextafter") return zero;
  llvm::Value* grows =
      builder.CreateFCmpOGT(magnitude(builder, &operation), magnitude(builder, call->getArgOperand(0)));
  return builder.CreateSelect(grows, llvm::ConstantFP::get(operation.getType(), FLT_MIN), zero);
}

void flush(llvm::Instruction& operation) {
  llvm::IRBuilder<> builder(&operation);
  for (llvm::Use& operand : operation.operands()) {
    if (is_float(*operand)) operand.set(flushed(builder, operand, llvm::ConstantFP::getZero(operand->getType())));
  }
  if (!is_float(operation)) return;
  const llvm::SmallVector<llvm::Use*> uses(llvm::make_pointer_range(operation.uses()));
  builder.SetInsertPoint(operation.getNextNode());
  builder.SetCurrentDebugLocation(operation.getDebugLoc());
  llvm::Value* result = flushed(builder, &operation, in_place_of_denormal(builder, operation));
  for (llvm::Use* use : uses) use->set(result);
}

}  // namespace

void flush_denormals(llvm::Module& module) {
  std::vector<llvm::Instruction*> operations;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (computes(instruction)) operations.push_back(&instruction);
    }
  }
  for (llvm::Instruction* operation : operations) flush(*operation);
}

}  // namespace refcl::compiler::passes
