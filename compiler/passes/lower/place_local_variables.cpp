// Clang makes a kernel's `local` variable a global one; each running work-group needs its own.
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/ir/item_function.hpp"
#include "compiler/ir/variable_area.hpp"
#include "compiler/passes/lower/passes.hpp"

namespace refcl::compiler::passes {
namespace {

llvm::Value* address_in(llvm::Function& function, std::uint64_t offset, const llvm::Twine& name) {
  llvm::IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  llvm::Value* base = load_field(builder, builder.getPtrTy(spir::kLocal), call_intrinsic(builder, kGroup),
                                 offsetof(refcl_group, local_variables));
  return builder.CreateInBoundsPtrAdd(base, builder.getInt64(offset), name);
}

void relocate(llvm::GlobalVariable& variable, std::uint64_t offset) {
  llvm::convertUsersOfConstantsToInstructions({&variable});
  llvm::DenseMap<llvm::Function*, llvm::Value*> addresses;
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (user == nullptr) throw std::runtime_error("the address of a local variable initializes a constant");
    llvm::Value*& address = addresses[user->getFunction()];
    if (address == nullptr) address = address_in(*user->getFunction(), offset, variable.getName());
    use = address;
  }
  variable.eraseFromParent();
}

}  // namespace

void place_local_variables(llvm::Module& module, abi::KernelLayout& layout) {
  const llvm::DataLayout& types = module.getDataLayout();
  VariableArea area;
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    if (variable.getAddressSpace() != spir::kLocal) continue;
    relocate(variable, area.add(types.getTypeAllocSize(variable.getValueType()), types.getPreferredAlign(&variable)));
  }
  layout.local_variables_size = area.size();
  layout.alignment = std::max(layout.alignment, area.alignment().value());
}

}  // namespace refcl::compiler::passes
