// One thread runs a whole work-group, one update after another, so updates of local memory need no lock prefix.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/ir/spir.hpp"
#include "compiler/passes/lower/passes.hpp"

namespace refcl::compiler::passes {
namespace {

bool is_local(const llvm::Value* pointer) {
  while (pointer->getType()->getPointerAddressSpace() != spir::kLocal) {
    if (!llvm::isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator>(pointer)) return false;
    pointer = llvm::cast<llvm::User>(pointer)->getOperand(0);
  }
  return true;
}

}  // namespace

void lower_local_atomics(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction) || !is_local(instruction.getOperand(0)))
      continue;
    if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
      llvm::lowerAtomicRMWInst(update);
    } else {
      llvm::lowerAtomicCmpXchgInst(llvm::cast<llvm::AtomicCmpXchgInst>(&instruction));
    }
  }
}

}  // namespace refcl::compiler::passes
