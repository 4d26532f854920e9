// Answers the work-item intrinsics, once inlining has brought them all into the item function.
#include <llvm/IR/Module.h>

#include "compiler/ir/item_function.hpp"
#include "compiler/ir/mangling.hpp"
#include "compiler/passes/lower/passes.hpp"

namespace refcl::compiler::passes {
namespace {

void replace_calls(llvm::Module& module, llvm::StringRef name, llvm::Value* value) {
  llvm::Function* intrinsic = module.getFunction(name);
  if (intrinsic == nullptr) return;
  for (llvm::User* call : llvm::make_early_inc_range(intrinsic->users())) {
    call->replaceAllUsesWith(value);
    llvm::cast<llvm::CallInst>(call)->eraseFromParent();
  }
  intrinsic->eraseFromParent();
}

}  // namespace

void bind_work_item(llvm::Function& item, unsigned sub_group_size) {
  llvm::Module& module = *item.getParent();
  for (const auto& [name, parameter] : kParameterIntrinsics) replace_calls(module, name, item.getArg(parameter));
  replace_calls(module, kSubGroupSizeIntrinsic, llvm::IRBuilder<>(item.getContext()).getInt32(sub_group_size));
}

void fix_max_sub_group_size(llvm::Module& module, unsigned size) {
  replace_calls(module, mangled_symbol("get_max_sub_group_size", "v"),
                llvm::IRBuilder<>(module.getContext()).getInt32(size));
}

}  // namespace refcl::compiler::passes
