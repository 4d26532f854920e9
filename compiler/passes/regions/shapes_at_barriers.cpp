// Finds the shapes that values keep while they are saved, which the vectorizer could not see in one region alone.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/item_function.hpp"
#include "compiler/passes/regions/passes.hpp"
#include "compiler/vectorize/instructions.hpp"
#include "compiler/vectorize/structure.hpp"

namespace refcl::compiler::passes {
namespace {

// Between two barriers, only atomics let one work-item rightly see what another wrote. Then two loads from one address
// may differ, if their work-items do not run together.
bool may_synchronize(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), vectorize::watches_memory);
}

}  // namespace

SavedShapes shapes_at_barriers(llvm::Function& item) {
  if (llvm::none_of(llvm::instructions(item), is_barrier) || llvm::any_of(*item.getParent(), may_synchronize))
    return SavedShapes();
  const auto structure = vectorize::Structure::of(item, {.columns = {item.getArg(kIdX), item.getArg(kLinearId)},
                                                         .rows = {item.getArg(kIdY), item.getArg(kLinearId)}});
  if (structure == nullptr) return SavedShapes();
  vectorize::expose_strides(*structure);
  // Only exact shapes are kept, and they are the same in any tile.
  const vectorize::Divergence divergence = structure->divergence({.width = 4, .rows = 2});
  SavedShapes shapes;
  for (const llvm::Instruction& instruction : llvm::instructions(item)) {
    // Work-items that come to a barrier apart may have computed a value at different times.
    if (is_barrier(instruction) && !divergence.has_all_lanes(divergence.tree().node_of(*instruction.getParent())))
      return SavedShapes();
    const vectorize::Shape shape = divergence.shape(&instruction);
    if (shape.kind == vectorize::Shape::Kind::affine) shapes[&instruction] = shape;
  }
  return shapes;
}

}  // namespace refcl::compiler::passes
