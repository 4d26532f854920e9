// A probe becomes the store of a byte that only this thread has. A shared byte or a count would make threads wait for
// each other, and work-items of one tile depend on each other.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/coverage/probes.hpp"
#include "compiler/ir/item_function.hpp"

namespace refcl::compiler::coverage {

std::vector<abi::coverage::Probe> lower_probes(llvm::Module& module, abi::KernelLayout& layout) {
  llvm::Function* probe_function = module.getFunction(kProbeFunction);
  if (probe_function == nullptr) return {};

  // Told that no other access touches a flag, LLVM moves its store out of loops.
  llvm::MDBuilder metadata(module.getContext());
  llvm::MDNode* flags_scope = llvm::MDNode::get(
      module.getContext(), metadata.createAliasScope("flags", metadata.createAliasScopeDomain("coverage")));

  std::vector<abi::coverage::Probe> probes;
  for (llvm::Function& function : module) {
    llvm::Value* end = nullptr;
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
        instruction.setMetadata(
            llvm::LLVMContext::MD_noalias,
            llvm::MDNode::concatenate(instruction.getMetadata(llvm::LLVMContext::MD_noalias), flags_scope));
      }
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call == nullptr || call->getCalledFunction() != probe_function) continue;
      if (end == nullptr) {
        llvm::IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        builder.SetCurrentDebugLocation({});
        end = load_field(builder, builder.getPtrTy(spir::kLocal), call_intrinsic(builder, kGroup),
                         offsetof(refcl_group, local_variables));
      }
      probes.push_back(llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue());
      llvm::IRBuilder<> builder(call);
      builder.CreateStore(builder.getInt8(1), builder.CreatePtrAdd(end, builder.getInt64(-probes.size())))
          ->setMetadata(llvm::LLVMContext::MD_alias_scope, flags_scope);
      call->eraseFromParent();
    }
  }
  layout.probes_size = probes.size();
  return {probes.rbegin(), probes.rend()};
}

}  // namespace refcl::compiler::coverage
