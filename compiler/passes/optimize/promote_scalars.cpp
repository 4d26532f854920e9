// Searches backwards from each load. LLVM's usual way, which SROA takes, walks for each variable all the blocks that
// its stores dominate, and so takes quadratic time in a long function.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "compiler/passes/optimize/passes.hpp"

namespace refcl::compiler::passes {
namespace {

bool is_whole_access(const llvm::Use& use, const llvm::Type* type) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(use.getUser()))
    return load->isSimple() && load->getType() == type;
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(use.getUser());
  return store != nullptr && store->isSimple() && use.getOperandNo() == store->getPointerOperandIndex() &&
         store->getValueOperand()->getType() == type;
}

bool is_promotable(const llvm::AllocaInst& variable) {
  const llvm::Type* type = variable.getAllocatedType();
  return !variable.isArrayAllocation() && type->isSingleValueType() &&
         llvm::all_of(variable.uses(), [&](const llvm::Use& use) {
           return llvm::isa<llvm::LifetimeIntrinsic>(use.getUser()) || is_whole_access(use, type);
         });
}

void promote(llvm::AllocaInst& variable) {
  llvm::SmallVector<llvm::Instruction*> accesses;
  for (llvm::User* user : llvm::make_early_inc_range(variable.users())) {
    auto* instruction = llvm::cast<llvm::Instruction>(user);
    if (instruction->isLifetimeStartOrEnd()) {
      instruction->eraseFromParent();
    } else {
      accesses.push_back(instruction);
    }
  }
  if (!accesses.empty()) {
    llvm::SSAUpdater values;
    llvm::LoadAndStorePromoter({accesses.data(), accesses.size()}, values, variable.getName()).run(accesses);
  }
  variable.eraseFromParent();
}

}  // namespace

void promote_scalars(llvm::Function& function) {
  llvm::SmallVector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable != nullptr && is_promotable(*variable)) variables.push_back(variable);
  }
  for (llvm::AllocaInst* variable : variables) promote(*variable);
}

}  // namespace refcl::compiler::passes
