// An optimizer may load a structure's pointer as an integer and then cast it, which would lose the pointer's object.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/instrument/catalog.hpp"
#include "compiler/instrument/simplification.hpp"

namespace refcl::compiler::instrument {
namespace {

bool is_of_variable_with_pointers(const llvm::LoadInst& load) {
  const llvm::Value* base = llvm::getUnderlyingObject(load.getPointerOperand());
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(base)) return holds_pointer(variable->getAllocatedType());
  const auto* parameter = llvm::dyn_cast<llvm::Argument>(base);
  return parameter != nullptr && parameter->hasByValAttr() && holds_pointer(parameter->getParamByValType());
}

void load_as_pointer(llvm::LoadInst& load, llvm::Type* type) {
  llvm::IRBuilder<> builder(&load);
  llvm::Value* pointer = builder.CreateAlignedLoad(type, load.getPointerOperand(), load.getAlign());
  for (llvm::User* user : llvm::make_early_inc_range(load.users())) {
    auto* cast = llvm::dyn_cast<llvm::IntToPtrInst>(user);
    if (cast == nullptr) continue;
    cast->replaceAllUsesWith(builder.CreateAddrSpaceCast(pointer, cast->getType()));
    cast->eraseFromParent();
  }
  if (!load.use_empty()) load.replaceAllUsesWith(builder.CreatePtrToInt(pointer, load.getType()));
  load.eraseFromParent();
}

}  // namespace

void load_pointers(llvm::Function& function) {
  llvm::SmallVector<std::pair<llvm::LoadInst*, llvm::Type*>> loads;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load == nullptr || !load->isSimple() || !load->getType()->isIntegerTy(64)) continue;
    const auto cast = llvm::find_if(load->users(), llvm::IsaPred<llvm::IntToPtrInst>);
    if (cast != load->user_end() && is_of_variable_with_pointers(*load)) loads.emplace_back(load, cast->getType());
  }
  for (const auto& [load, type] : loads) load_as_pointer(*load, type);
}

}  // namespace refcl::compiler::instrument
