// LLVM's instruction schedulers take quadratic time in the length of a block, and gain nothing from so wide a view.
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/lower/passes.hpp"

namespace refcl::compiler::passes {
namespace {

// In instructions. A block that is shorter than two pieces stays whole.
constexpr std::size_t kPieceLength = 500;

// Backwards, because each cut moves all that follows it.
void split(llvm::BasicBlock& block, llvm::SmallVectorImpl<llvm::Constant*>& starts) {
  llvm::SmallVector<llvm::Instruction*> body;
  for (llvm::Instruction& instruction : block) {
    body.push_back(&instruction);
    if (llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction)) body.clear();
  }
  for (std::size_t end = body.size(); end >= 2 * kPieceLength; end -= kPieceLength)
    starts.push_back(llvm::BlockAddress::get(block.splitBasicBlock(body[end - kPieceLength])));
}

}  // namespace

void split_long_blocks(llvm::Module& module) {
  llvm::SmallVector<llvm::Constant*> starts;
  for (llvm::Function& function : module) {
    for (llvm::BasicBlock& block : llvm::make_early_inc_range(function)) split(block, starts);
  }
  if (starts.empty()) return;

  // The code generator would join the pieces again, but not one whose address is in use.
  auto* type = llvm::ArrayType::get(starts.front()->getType(), starts.size());
  // The module owns it.
  new llvm::GlobalVariable(module, type, /*isConstant=*/true, llvm::GlobalValue::PrivateLinkage,
                           llvm::ConstantArray::get(type, starts), "pieces");
}

}  // namespace refcl::compiler::passes
