// A counter of a loop's iterations, from which addresses that move in equal steps can be computed.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>

namespace refcl::compiler {

// It has 64 bits, and starts at 0. The loop must have a preheader and one latch.
inline llvm::PHINode* add_step_counter(const llvm::Loop& loop) {
  llvm::IRBuilder<> builder(loop.getHeader(), loop.getHeader()->begin());
  llvm::PHINode* steps = builder.CreatePHI(builder.getInt64Ty(), 2, "steps");
  builder.SetInsertPoint(loop.getLoopLatch()->getTerminator());
  steps->addIncoming(builder.getInt64(0), loop.getLoopPreheader());
  steps->addIncoming(builder.CreateAdd(steps, builder.getInt64(1)), loop.getLoopLatch());
  return steps;
}

}  // namespace refcl::compiler
