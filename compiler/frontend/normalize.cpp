// Rewrites Clang's extensions in terms of plain OpenCL C.
#include "compiler/frontend/normalize.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include "compiler/frontend/component_stores.hpp"
#include "compiler/ir/mangling.hpp"

namespace refcl::compiler {
namespace {

// The built-in that means the same as an instruction which LLVM would leave to the host's libm; empty if none.
llvm::StringRef maths_function(const llvm::Instruction& instruction) {
  constexpr std::array kNames = {"acos",  "asin", "atan",  "atan2", "cos", "cosh", "exp",  "exp10", "exp2",
                                 "ldexp", "log",  "log10", "log2",  "pow", "sin",  "sinh", "tan",   "tanh"};
  if (instruction.getOpcode() == llvm::Instruction::FRem) return "fmod";
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call == nullptr) return {};
  const llvm::StringRef name = llvm::Intrinsic::getBaseName(call->getIntrinsicID()).split('.').second;
  if (name == "powi") return "pown";
  return llvm::is_contained(kNames, name) ? name : llvm::StringRef();
}

void call_builtin(llvm::Instruction& instruction, llvm::StringRef name) {
  llvm::SmallVector<llvm::Value*> operands(instruction.operand_values());
  if (llvm::isa<llvm::CallInst>(instruction)) operands.pop_back();  // the callee
  std::string parameters;
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* operand : operands) {
    const llvm::Type* type = types.emplace_back(operand->getType());
    parameters += type->isHalfTy() ? "Dh" : type->isFloatTy() ? "f" : type->isDoubleTy() ? "d" : "i";
  }

  llvm::FunctionCallee builtin = instruction.getModule()->getOrInsertFunction(
      mangled_symbol(name, parameters), llvm::FunctionType::get(instruction.getType(), types, false));
  if (auto* function = llvm::dyn_cast<llvm::Function>(builtin.getCallee()))
    function->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  auto* call = llvm::CallInst::Create(builtin, operands, "", instruction.getIterator());
  call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  call->setDebugLoc(instruction.getDebugLoc());
  instruction.replaceAllUsesWith(call);
  instruction.eraseFromParent();
}

// `__asm__ volatile("" ::: "memory")`, which means the same on every machine.
bool is_compiler_barrier(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr && call->isInlineAsm() && call->getType()->isVoidTy() &&
         llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString().empty();
}

void normalize(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::FPMathOperator>(instruction)) instruction.copyFastMathFlags(llvm::FastMathFlags());
  if (is_compiler_barrier(instruction)) {
    // Its block owns it.
    new llvm::FenceInst(instruction.getContext(), llvm::AtomicOrdering::SequentiallyConsistent,
                        llvm::SyncScope::SingleThread, instruction.getIterator());
    instruction.eraseFromParent();
  } else if (instruction.getType()->isFloatingPointTy()) {
    if (const llvm::StringRef name = maths_function(instruction); !name.empty()) call_builtin(instruction, name);
  }
}

}  // namespace

void normalize(llvm::Module& ir) {
  for (llvm::GlobalObject& symbol : ir.global_objects()) {
    symbol.setSection("");
    // A C99 inline definition serves its own file, whether or not there is an external one.
    if (symbol.hasAvailableExternallyLinkage()) symbol.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  for (llvm::Function& function : ir) {
    narrow_component_stores(function);
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    for (const char* name : {"target-cpu", "target-features", "tune-cpu"}) function.removeFnAttr(name);
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      normalize(instruction);
  }
}

}  // namespace refcl::compiler
