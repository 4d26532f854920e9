// With AVX-512, LLVM 22 folds a masked load into its only user if that has the same mask. Later passes may take the two
// apart again, and the load comes back without a mask. A second use, which costs no instruction, prevents the fold.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/passes/lower/passes.hpp"

namespace refcl::compiler::passes {

void keep_loads_masked(llvm::Module& module, const llvm::TargetMachine& machine) {
  if (!machine.getMCSubtargetInfo()->checkFeatures("+avx512f")) return;
  for (llvm::Function& function : module) {
    if (function.getIntrinsicID() != llvm::Intrinsic::masked_load) continue;
    for (llvm::User* load : function.users()) {
      llvm::IRBuilder<> builder(llvm::cast<llvm::Instruction>(load)->getNextNode());
      builder.CreateCall(llvm::Intrinsic::getOrInsertDeclaration(&module, llvm::Intrinsic::fake_use), {load});
    }
  }
}

}  // namespace refcl::compiler::passes
