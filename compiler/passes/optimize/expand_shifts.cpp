// An optimizing producer of SPIR-V makes one copy of `for (i = 7; i > 0; --i) a[i] = a[i - 1];`. That keeps the array
// out of registers, because SROA gives up on a copy within one variable.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/ir/expand_copy.hpp"
#include "compiler/passes/optimize/passes.hpp"

namespace refcl::compiler::passes {

void expand_shifts(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* copy = llvm::dyn_cast<llvm::MemMoveInst>(&instruction);
    if (copy == nullptr || copy->isVolatile()) continue;
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(copy->getDest()));
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy->getLength());
    if (variable == nullptr || length == nullptr || llvm::getUnderlyingObject(copy->getSource()) != variable) continue;
    llvm::Type* element = variable->getAllocatedType();
    while (element->isArrayTy()) element = element->getArrayElementType();
    const unsigned size = element->getScalarSizeInBits() / 8;
    if (size != 0 && length->getZExtValue() % size == 0 && length->getZExtValue() <= kMostElementsCopied * size)
      expand_copy(*copy, size);
  }
}

}  // namespace refcl::compiler::passes
