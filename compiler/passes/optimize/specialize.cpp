// Tells the optimizer what is known of the launch. Most of what it gains is that ids survive a cast to int.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include "compiler/abi/group.h"
#include "compiler/ir/item_function.hpp"
#include "compiler/passes/optimize/passes.hpp"

namespace refcl::compiler::passes {
namespace {

std::optional<std::uint64_t> known_field(std::uint64_t offset, const Specialization& known) {
  const auto [x, y, z] = known.local_size;
  if (x == 0) return std::nullopt;
  if (offset == offsetof(refcl_group, capacity)) return std::uint64_t{x} * y * z;
  for (const std::uint64_t array : {offsetof(refcl_group, local_size), offsetof(refcl_group, enqueued_local_size)}) {
    if (offset - array < sizeof(refcl_group::local_size))
      return known.local_size[(offset - array) / sizeof(std::uint64_t)];
  }
  return std::nullopt;
}

}  // namespace

void specialize_fields(llvm::Function& function, const Specialization& known) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load == nullptr || !load->getType()->isIntegerTy(64)) continue;
    llvm::APInt offset(64, 0);
    if (load->getPointerOperand()->stripAndAccumulateConstantOffsets(function.getDataLayout(), offset, true) !=
        function.getArg(kGroup))
      continue;
    if (const std::optional<std::uint64_t> value = known_field(offset.getZExtValue(), known)) {
      load->replaceAllUsesWith(llvm::ConstantInt::get(load->getType(), *value));
      load->eraseFromParent();
    } else if (known.has_small_ids && offset.ult(offsetof(refcl_group, local_variables))) {
      llvm::MDBuilder notes(function.getContext());
      load->setMetadata(llvm::LLVMContext::MD_range,
                        notes.createRange(llvm::APInt(64, 0), llvm::APInt(64, kSmallIdLimit)));
    }
  }
}

void specialize(llvm::Function& item, const Specialization& known) {
  specialize_fields(item, known);
  const auto [x, y, z] = known.local_size;
  for (const auto [id, size] : {std::pair(kIdX, x), {kIdY, y}, {kIdZ, z}, {kLinearId, x * y * z}}) {
    llvm::Argument& parameter = *item.getArg(id);
    if (size == 1) parameter.replaceAllUsesWith(llvm::ConstantInt::get(parameter.getType(), 0));
    if (size == 0 && !known.has_small_ids) continue;
    const llvm::ConstantRange range(llvm::APInt(64, 0), llvm::APInt(64, size != 0 ? size : kSmallIdLimit));
    parameter.addAttr(llvm::Attribute::get(item.getContext(), llvm::Attribute::Range, range));
  }
}

}  // namespace refcl::compiler::passes
