// Finds "load a vector, replace components, store it back" in unoptimized IR.
#include "compiler/frontend/component_stores.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/ir/spir.hpp"

namespace refcl::compiler {
namespace {

// Whether the value is only a copy of what the store is about to overwrite.
bool is_old_contents(const llvm::Value& value, const llvm::StoreInst& store) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&value);
  return load != nullptr && load->hasOneUse() && load->getPointerOperand() == store.getPointerOperand() &&
         load->getType() == store.getValueOperand()->getType() && load->getParent() == store.getParent() &&
         std::none_of(std::next(load->getIterator()), store.getIterator(),
                      [](const llvm::Instruction& between) { return between.mayWriteToMemory(); });
}

// Whether each component either keeps its value or comes from the second operand.
bool is_partial_assignment(const llvm::ShuffleVectorInst& shuffle) {
  const llvm::ArrayRef<int> mask = shuffle.getShuffleMask();
  for (int index = 0; index < std::ssize(mask); ++index)
    if (mask[index] != index && mask[index] < std::ssize(mask)) return false;
  return true;
}

void narrow(llvm::StoreInst& store) {
  auto* update = llvm::dyn_cast<llvm::Instruction>(store.getValueOperand());
  auto* shuffle = llvm::dyn_cast_or_null<llvm::ShuffleVectorInst>(update);
  if (shuffle != nullptr ? !is_partial_assignment(*shuffle) : !llvm::isa_and_present<llvm::InsertElementInst>(update))
    return;
  if (!update->hasOneUse() || !is_old_contents(*update->getOperand(0), store)) return;

  llvm::Type* element = update->getType()->getScalarType();
  if (element->isIntegerTy(1)) return;  // Clang's vectors of bool have no addressable components
  const llvm::Align alignment = std::min(store.getAlign(), store.getDataLayout().getABITypeAlign(element));
  llvm::IRBuilder<> builder(&store);
  const auto store_component = [&](llvm::Value* value, llvm::Value* index) {
    llvm::Value* address =
        builder.CreateGEP(element, store.getPointerOperand(), builder.CreateZExtOrTrunc(index, builder.getInt64Ty()));
    builder.CreateAlignedStore(value, address, alignment, store.isVolatile());
  };

  if (shuffle == nullptr) {
    store_component(update->getOperand(1), update->getOperand(2));
  } else {
    const llvm::ArrayRef<int> mask = shuffle->getShuffleMask();
    for (int index = 0; index < std::ssize(mask); ++index)
      if (mask[index] != index)
        store_component(builder.CreateExtractElement(shuffle->getOperand(1), mask[index] - mask.size()),
                        builder.getInt64(index));
  }

  auto* load = llvm::cast<llvm::Instruction>(update->getOperand(0));
  store.eraseFromParent();
  update->eraseFromParent();
  load->eraseFromParent();
}

}  // namespace

void narrow_component_stores(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
      if (store->getPointerAddressSpace() != spir::kPrivate) narrow(*store);
}

}  // namespace refcl::compiler
