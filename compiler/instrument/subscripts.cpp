// Finds the subscripts that must stay within a row or a member, although the object around it is larger.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include "compiler/instrument/steps.hpp"

namespace refcl::compiler::instrument {
namespace {

constexpr const char* kSubscript = "refcl.subscript";

// Names a part of the object that its pointer points to, and not a neighbour of that object.
bool selects_part(const llvm::GetElementPtrInst& address) {
  const auto* first = llvm::dyn_cast<llvm::ConstantInt>(address.getOperand(1));
  return address.getNumIndices() == 2 && first != nullptr && first->isZero();
}

bool is_only_accessed(const llvm::Value& address) {
  return llvm::all_of(address.uses(), [](const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    if (const auto* part = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
      return selects_part(*part) && is_only_accessed(*part);
    }
    if (llvm::isa<llvm::StoreInst>(user)) return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
    return llvm::isa<llvm::LoadInst, llvm::MemTransferInst>(user);
  });
}

}  // namespace

void mark_subscripts(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
    if (address == nullptr || !selects_part(*address)) continue;
    // By custom, a member with one element or none stands for all that follows the structure.
    const llvm::Type* array = address->getSourceElementType();
    if (!array->isArrayTy() || array->getArrayNumElements() <= 1) continue;
    const llvm::Value* base = address->getPointerOperand();
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(base)) {
      if (variable->getAllocatedType() == array) continue;
    } else if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(base)) {
      if (global->getValueType() == array) continue;
    }
    if (is_only_accessed(*address)) address->setMetadata(kSubscript, llvm::MDNode::get(function.getContext(), {}));
  }
}

void for_each_subscript(llvm::Value& pointer, llvm::function_ref<void(llvm::Value*, std::uint64_t)> visit) {
  for (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&pointer); address != nullptr;
       address = llvm::dyn_cast<llvm::GetElementPtrInst>(address->getPointerOperand())) {
    if (address->hasMetadata(kSubscript)) {
      visit(address->getOperand(2), address->getSourceElementType()->getArrayNumElements());
    }
  }
}

}  // namespace refcl::compiler::instrument
