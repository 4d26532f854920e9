// Drops the attributes and metadata, such as `noundef`, that make a common mistake undefined behaviour to LLVM.
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/item_function.hpp"
#include "compiler/ir/sub_group_intrinsics.hpp"
#include "compiler/passes/semantics/passes.hpp"

namespace refcl::compiler::passes {
namespace {

// LLVM takes `restrict` to mean that no other work-item touches the memory either.
bool work_items_communicate(const llvm::Module& module) {
  return llvm::any_of(module, [](const llvm::Function& function) {
    return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
      return instruction.isAtomic() || instruction.isVolatile() || is_barrier(instruction) ||
             is_sub_group_intrinsic(instruction);
    });
  });
}

template <class FunctionOrCall>
void weaken_attributes(FunctionOrCall& target, bool keep_restrict) {
  llvm::AttributeMask dropped;
  dropped.addAttribute(llvm::Attribute::NoUndef).addAttribute(llvm::Attribute::NoFPClass);
  dropped.addAttribute(llvm::Attribute::NonNull).addAttribute(llvm::Attribute::Dereferenceable);
  if (!keep_restrict) dropped.addAttribute(llvm::Attribute::NoAlias);
  // Each change to the list would make a new one, and LLVM keeps them all.
  llvm::LLVMContext& context = target.getContext();
  const llvm::AttributeList old = target.getAttributes();
  llvm::SmallVector<llvm::AttributeSet> parameters;
  for (unsigned index = 0; index < target.arg_size(); ++index) {
    llvm::AttributeSet& kept = parameters.emplace_back(old.getParamAttrs(index).removeAttributes(context, dropped));
    if (target.getParamByValType(index) == nullptr) kept = kept.removeAttribute(context, llvm::Attribute::Alignment);
  }
  target.setAttributes(llvm::AttributeList::get(context, old.getFnAttrs(),
                                                old.getRetAttrs().removeAttributes(context, dropped), parameters));
  target.removeFnAttr(llvm::Attribute::NoReturn);
  target.removeFnAttr(llvm::Attribute::MustProgress);
}

// Undefined values come from the padding of 3-element vectors and from constant expressions without a value.
void zero_undefined_operands(llvm::Instruction& instruction) {
  const bool builds_vector = llvm::isa<llvm::InsertElementInst, llvm::ShuffleVectorInst>(instruction);
  for (llvm::Use& operand : instruction.operands()) {
    if (!llvm::isa<llvm::UndefValue>(operand)) continue;
    if (builds_vector && operand->getType()->isVectorTy() && llvm::isa<llvm::PoisonValue>(operand)) continue;
    operand = llvm::Constant::getNullValue(operand->getType());
  }
}

void weaken(llvm::Instruction& instruction, bool keep_restrict) {
  zero_undefined_operands(instruction);
  instruction.setMetadata(llvm::LLVMContext::MD_noundef, nullptr);
  instruction.setMetadata(llvm::LLVMContext::MD_tbaa, nullptr);  // real kernels pun types freely
  instruction.setMetadata(llvm::LLVMContext::MD_tbaa_struct, nullptr);
  if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) weaken_attributes(*call, keep_restrict);
}

}  // namespace

void drop_ub_attributes(llvm::Module& module) {
  const bool keep_restrict = !work_items_communicate(module);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    weaken_attributes(function, keep_restrict);
    function.addFnAttr(llvm::Attribute::NullPointerIsValid);
    for (llvm::Instruction& instruction : llvm::instructions(function)) weaken(instruction, keep_restrict);
    remove_traps(function);
  }
}

}  // namespace refcl::compiler::passes
