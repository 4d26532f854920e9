// Finds the private variables that a pointer could outlive. The others need no record of whether they are in scope.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/steps.hpp"

namespace refcl::compiler::instrument {
namespace {

constexpr const char* kEscapes = "refcl.escapes";

bool escapes(const llvm::Value& address) {
  return llvm::any_of(address.uses(), [](const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(user)) return escapes(*user);
    if (llvm::isa<llvm::StoreInst>(user)) return use.getOperandNo() != llvm::StoreInst::getPointerOperandIndex();
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(user)) return calls_program_function(*call);
    return !llvm::isa<llvm::LoadInst>(user);
  });
}

}  // namespace

void mark_escaping_variables(llvm::Function& function) {
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    if (llvm::isa<llvm::AllocaInst>(instruction) && escapes(instruction))
      instruction.setMetadata(kEscapes, llvm::MDNode::get(function.getContext(), {}));
  }
}

bool is_escaping_variable(const llvm::Value& variable) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&variable);
  return instruction != nullptr && instruction->hasMetadata(kEscapes);
}

bool may_pass_out_private_pointer(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    if (!llvm::isa<llvm::StoreInst, llvm::ReturnInst>(instruction) || instruction.getNumOperands() == 0) return false;
    const llvm::Type* type = instruction.getOperand(0)->getType();
    return type->isPointerTy() && spir::may_be_private(*type);
  });
}

}  // namespace refcl::compiler::instrument
