#include "compiler/ir/expand_copy.hpp"

#include <llvm/IR/IRBuilder.h>

namespace refcl::compiler {

void expand_copy(llvm::MemIntrinsic& copy, unsigned element_size) {
  llvm::IRBuilder<> builder(&copy);
  llvm::Type* type = builder.getIntNTy(8 * element_size);
  const auto at = [&](llvm::Value* start, std::uint64_t index) {
    return builder.CreateConstGEP1_64(type, start, index);
  };
  llvm::SmallVector<llvm::Value*> elements(llvm::cast<llvm::ConstantInt>(copy.getLength())->getZExtValue() /
                                           element_size);
  if (const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&copy)) {
    llvm::Value* ones = builder.getInt(llvm::APInt::getSplat(8 * element_size, llvm::APInt(8, 1)));
    llvm::fill(elements, builder.CreateMul(builder.CreateZExt(fill->getValue(), type), ones));
  } else {
    for (auto [index, element] : llvm::enumerate(elements)) {
      element = builder.CreateAlignedLoad(type, at(llvm::cast<llvm::MemTransferInst>(copy).getRawSource(), index),
                                          llvm::Align(1));
    }
  }
  for (const auto [index, element] : llvm::enumerate(elements)) {
    builder.CreateAlignedStore(element, at(copy.getRawDest(), index), llvm::Align(1));
  }
  copy.eraseFromParent();
}

}  // namespace refcl::compiler
