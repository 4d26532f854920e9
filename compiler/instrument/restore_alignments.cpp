// In `*(int4*)(array + 1)`, Clang gives the access only the alignment that it can work out from the variable's
// declaration. The type asks for more, and other compilers rely on that.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/instrument/steps.hpp"

namespace refcl::compiler::instrument {
namespace {

// Whether the pointer is to a scalar element of a variable, and is used as one to another type.
bool is_cast_from_element(const llvm::Value* pointer, const llvm::Type* type) {
  const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer->stripPointerCasts());
  if (element == nullptr) return false;
  const llvm::Type* declared = element->getResultElementType();
  if (declared == type || declared->isAggregateType() || declared->isVectorTy()) return false;
  for (; element != nullptr; element = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer)) {
    if (element->getSourceElementType()->isStructTy()) return false;  // which may be packed
    pointer = element->getPointerOperand()->stripPointerCasts();
  }
  return llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(pointer);
}

template <class Access>
void restore(Access& access) {
  llvm::Type* type = llvm::getLoadStoreType(&access);
  if (type->isSingleValueType() && is_cast_from_element(access.getPointerOperand(), type)) {
    access.setAlignment(std::max(access.getAlign(), access.getDataLayout().getABITypeAlign(type)));
  }
}

}  // namespace

void restore_alignments(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) restore(*load);
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) restore(*store);
  }
}

}  // namespace refcl::compiler::instrument
