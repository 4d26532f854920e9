// The code generator gives a gather or a scatter a base and narrow indices only if it finds them in the same block.
// Otherwise it works out whole addresses, which take twice the registers and twice the instructions.
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/passes/lower/passes.hpp"

namespace refcl::compiler::passes {
namespace {

// Whether the instruction's addressing mode does all of it.
bool is_base_and_indices(const llvm::GetElementPtrInst& address) {
  const std::uint64_t scale = address.getDataLayout().getTypeAllocSize(address.getSourceElementType());
  return address.getNumIndices() == 1 && !address.getPointerOperandType()->isVectorTy() && llvm::isPowerOf2_64(scale) &&
         scale <= 8;
}

llvm::Instruction* copy_to_user(llvm::Use& use) {
  llvm::Instruction* copy = llvm::cast<llvm::Instruction>(use)->clone();
  copy->insertBefore(llvm::cast<llvm::Instruction>(use.getUser())->getIterator());
  use = copy;
  return copy;
}

}  // namespace

void sink_gather_addresses(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const bool is_scatter = function.getIntrinsicID() == llvm::Intrinsic::masked_scatter;
    if (!is_scatter && function.getIntrinsicID() != llvm::Intrinsic::masked_gather) continue;
    for (llvm::User* access : function.users()) {
      llvm::Use& pointers = access->getOperandUse(is_scatter ? 1 : 0);
      auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(pointers);
      if (address == nullptr || !is_base_and_indices(*address)) continue;
      llvm::Use& indices = copy_to_user(pointers)->getOperandUse(1);
      if (llvm::isa<llvm::SExtInst>(indices)) copy_to_user(indices);
      llvm::RecursivelyDeleteTriviallyDeadInstructions(address);
    }
  }
}

}  // namespace refcl::compiler::passes
