// GPU code says `volatile int id = get_local_id(0);` to save registers. That would hide how addresses differ between
// work-items, although nothing but the work-item itself can reach the variable.
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/optimize/passes.hpp"

namespace refcl::compiler::passes {
namespace {

// A counter, a constant bound and a result that is never read stay volatile: they make a loop that is to take time.
bool is_copy(const llvm::AllocaInst& variable) {
  unsigned loads = 0;
  unsigned stores = 0;
  for (const llvm::User* user : variable.users()) {
    if (llvm::isa<llvm::LifetimeIntrinsic>(user)) continue;
    if (llvm::getLoadStorePointerOperand(user) != &variable ||
        llvm::getLoadStoreType(user) != variable.getAllocatedType())
      return false;
    if (!llvm::cast<llvm::Instruction>(user)->isVolatile()) continue;  // the first value, from drop_assumptions
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    if (store != nullptr && llvm::isa<llvm::Constant>(store->getValueOperand())) return false;
    ++(store != nullptr ? stores : loads);
  }
  return stores == 1 && loads != 0;
}

}  // namespace

void forward_volatile_copies(llvm::Function& function) {
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable == nullptr || !variable->getAllocatedType()->isIntegerTy() || !is_copy(*variable)) continue;
    for (llvm::User* user : variable->users()) {
      if (auto* load = llvm::dyn_cast<llvm::LoadInst>(user)) load->setVolatile(false);
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) store->setVolatile(false);
    }
  }
}

}  // namespace refcl::compiler::passes
