// Withdraws promises that Clang makes on the program's behalf and that real programs break.
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/item_function.hpp"
#include "compiler/passes/passes.hpp"

namespace refcl::compiler::passes {
namespace {

// Variables up to this size usually become registers, where starting at zero costs next to nothing.
constexpr std::uint64_t kLargestZeroedVariable = 128;

// LLVM takes `restrict` to mean that no other work-item touches the memory either.
bool work_items_communicate(const llvm::Module& module) {
  return llvm::any_of(module, [](const llvm::Function& function) {
    return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
      return instruction.isAtomic() || instruction.isVolatile() || is_barrier(instruction);
    });
  });
}

template <class FunctionOrCall>
void weaken_attributes(FunctionOrCall& target, bool keep_restrict) {
  llvm::AttributeMask promises;
  promises.addAttribute(llvm::Attribute::NoUndef).addAttribute(llvm::Attribute::NoFPClass);
  promises.addAttribute(llvm::Attribute::NonNull).addAttribute(llvm::Attribute::Dereferenceable);
  if (!keep_restrict) promises.addAttribute(llvm::Attribute::NoAlias);
  target.removeRetAttrs(promises);
  for (unsigned index = 0; index < target.arg_size(); ++index) {
    target.removeParamAttrs(index, promises);
    if (target.getParamByValType(index) == nullptr) target.removeParamAttr(index, llvm::Attribute::Alignment);
  }
  target.removeFnAttr(llvm::Attribute::NoReturn);
  target.removeFnAttr(llvm::Attribute::MustProgress);
}

// A buffer on host memory may be aligned only for its scalars. An unaligned instruction costs nothing when the
// address is aligned after all.
template <class Access>
void allow_any_address(Access& access) {
  if (!access.isAtomic()) access.setAlignment(llvm::Align(1));
  access.setMetadata(llvm::LLVMContext::MD_nontemporal, nullptr);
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

// A branch on a value that was never set would let the optimizer delete both of its sides.
void zero_small_variable(llvm::AllocaInst& variable) {
  const std::optional<llvm::TypeSize> size = variable.getAllocationSize(variable.getDataLayout());
  if (!size || *size > kLargestZeroedVariable) return;
  llvm::SmallVector<llvm::Instruction*> births;
  for (llvm::User* user : variable.users()) {
    auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
    if (marker != nullptr && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start) births.push_back(marker);
  }
  if (births.empty()) births.push_back(&variable);
  for (llvm::Instruction* birth : births) {
    llvm::IRBuilder<> builder(birth->getNextNode());
    llvm::Type* type = variable.getAllocatedType();
    if (type->isAggregateType()) {
      builder.CreateMemSet(&variable, builder.getInt8(0), *size, variable.getAlign());
    } else {
      builder.CreateAlignedStore(llvm::Constant::getNullValue(type), &variable, variable.getAlign());
    }
  }
}

void weaken(llvm::Instruction& instruction, bool keep_restrict) {
  zero_undefined_operands(instruction);
  instruction.setMetadata(llvm::LLVMContext::MD_noundef, nullptr);
  instruction.setMetadata(llvm::LLVMContext::MD_tbaa, nullptr);
  instruction.setMetadata(llvm::LLVMContext::MD_tbaa_struct, nullptr);
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) allow_any_address(*load);
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) allow_any_address(*store);
  if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) weaken_attributes(*call, keep_restrict);
  if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) zero_small_variable(*variable);
}

}  // namespace

void drop_assumptions(llvm::Module& module) {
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
