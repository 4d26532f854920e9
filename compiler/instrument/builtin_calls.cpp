#include "compiler/instrument/builtin_calls.hpp"

#include <llvm/IR/InstIterator.h>

namespace refcl::compiler::instrument {
namespace {

constexpr const char* kProgramAttribute = "refcl-program";

}  // namespace

void mark_program_function(llvm::Function& function) { function.addFnAttr(kProgramAttribute); }

bool is_program_function(const llvm::Function& function) { return function.hasFnAttribute(kProgramAttribute); }

bool calls_program_function(const llvm::CallInst& call) {
  return call.getCalledFunction() != nullptr && is_program_function(*call.getCalledFunction());
}

const Builtin& builtin_of(const llvm::CallInst& call) {
  static constexpr Builtin kOther;
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr || is_program_function(*callee)) return kOther;
  const Builtin* builtin = builtins::find(callee->getName());
  return builtin != nullptr ? *builtin : kOther;
}

llvm::SmallVector<llvm::CallInst*> calls_in(llvm::Function& function) {
  llvm::SmallVector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr && call->getCalledFunction() != nullptr) calls.push_back(call);
  }
  return calls;
}

}  // namespace refcl::compiler::instrument
