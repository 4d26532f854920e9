// Makes misaligned accesses and unset variables harmless. The checks report both, so this comes after them.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/lifetimes.hpp"
#include "compiler/passes/semantics/passes.hpp"

namespace refcl::compiler::passes {
namespace {

// Variables up to this size usually become registers, where starting at zero costs next to nothing.
constexpr std::uint64_t kLargestZeroedVariable = 128;

// A buffer on host memory may be aligned only for its scalars. An unaligned instruction costs nothing when the
// address is aligned after all.
template <class Access>
void allow_any_address(Access& access) {
  if (!access.isAtomic()) access.setAlignment(llvm::Align(1));
  access.setMetadata(llvm::LLVMContext::MD_nontemporal, nullptr);
}

// As an integer or a floating-point number of any size, it is neither zero nor small.
constexpr std::uint8_t kPoison = 0x5b;

// A branch on a value that was never set would let the optimizer delete both of its sides.
void initialize(llvm::AllocaInst& variable, bool poisons) {
  const std::optional<llvm::TypeSize> size = variable.getAllocationSize(variable.getDataLayout());
  if (!size || (*size > kLargestZeroedVariable && !poisons)) return;
  llvm::SmallVector<llvm::Instruction*> starts = lifetime_starts(variable);
  if (starts.empty()) starts.push_back(&variable);
  for (llvm::Instruction* start : starts) {
    llvm::IRBuilder<> builder(start->getNextNode());
    llvm::Type* type = variable.getAllocatedType();
    if (poisons || type->isAggregateType()) {
      builder.CreateMemSet(&variable, builder.getInt8(poisons ? kPoison : 0), *size, variable.getAlign());
    } else {
      builder.CreateAlignedStore(llvm::Constant::getNullValue(type), &variable, variable.getAlign());
    }
  }
}

}  // namespace

void drop_assumptions(llvm::Module& module, bool poisons_variables) {
  drop_ub_attributes(module);
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) allow_any_address(*load);
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) allow_any_address(*store);
      if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) initialize(*variable, poisons_variables);
    }
  }
}

}  // namespace refcl::compiler::passes
