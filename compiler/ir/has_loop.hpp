// Whether a function loops, found without the cost of LLVM's loop analysis.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/Analysis/CFG.h>

#include <utility>

namespace refcl::compiler {

// The function must have a body.
inline bool has_loop(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  return !back_edges.empty();
}

}  // namespace refcl::compiler
