#include "compiler/vectorize/variation_hooks.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

#include "compiler/abi/variation.hpp"
#include "compiler/ir/hooks.hpp"
#include "compiler/vectorize/wide_code.hpp"

namespace refcl::compiler::vectorize {
namespace {

using abi::variation::kBeginHook;
using abi::variation::kLoopHook;
using abi::variation::kRealHook;

// The operation, the bits and the site come before the result and its three operands.
constexpr unsigned kCommonArguments = 3;
constexpr unsigned kReals = 4;

llvm::Value* call_for_tile(WideCode& code, llvm::Instruction& hook, llvm::Type* result,
                           llvm::ArrayRef<llvm::Value*> arguments) {
  const std::string name = llvm::cast<llvm::CallInst>(hook).getCalledFunction()->getName().str() + "_in_tile";
  const auto types = llvm::map_to_vector(arguments, [](llvm::Value* argument) { return argument->getType(); });
  return code.builder.CreateCall(
      hook.getModule()->getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)), arguments);
}

llvm::Value* active_bits(WideCode& code) {
  Builder& builder = code.builder;
  llvm::Value* bits = builder.getInt64(0);
  for (unsigned row = 0; row < code.tile.rows; ++row) {
    llvm::Value* lanes = builder.CreateBitCast(code.mask[row], builder.getIntNTy(code.tile.width));
    bits = builder.CreateOr(builder.CreateShl(builder.CreateZExt(lanes, bits->getType()), row * code.tile.width), bits);
  }
  return bits;
}

void widen_real(WideCode& code, llvm::Instruction& hook) {
  Builder& builder = code.builder;
  const auto place = [&](unsigned real, unsigned row) {
    return builder.CreateConstGEP1_32(hook.getType(), code.buffer(real), row * code.tile.width);
  };
  llvm::SmallVector<llvm::Value*> arguments(
      llvm::make_range(hook.value_op_begin(), hook.value_op_begin() + kCommonArguments));
  arguments.append({builder.getInt32(code.tile.items()), active_bits(code)});
  for (unsigned real = 0; real < kReals; ++real) {
    arguments.push_back(code.buffer(real));
    for (unsigned row = 0; row < code.tile.rows; ++row)
      builder.CreateAlignedStore(code.vector(hook.getOperand(kCommonArguments + real), row), place(real, row),
                                 llvm::Align(1));
  }
  call_for_tile(code, hook, builder.getVoidTy(), arguments);
  for (unsigned row = 0; row < code.tile.rows; ++row)
    code.define(hook, row, {builder.CreateAlignedLoad(code.wide(hook.getType()), place(0, row), llvm::Align(1))});
}

}  // namespace

bool is_uniform_hook(const llvm::Instruction& instruction) {
  return is_call_of(instruction, kLoopHook) || is_call_of(instruction, kBeginHook);
}

bool is_tile_hook(const llvm::Instruction& instruction) {
  if (!is_call_of(instruction, kRealHook)) return is_uniform_hook(instruction);
  return std::all_of(instruction.op_begin(), instruction.op_begin() + kCommonArguments, llvm::IsaPred<llvm::Constant>);
}

void widen_hook(WideCode& code, llvm::Instruction& hook) {
  if (is_call_of(hook, kRealHook)) return widen_real(code, hook);
  if (is_call_of(hook, kLoopHook))
    return code.define_base(hook, 0, call_for_tile(code, hook, hook.getType(), {active_bits(code)}));
  code.builder.Insert(hook.clone());
}

}  // namespace refcl::compiler::vectorize
