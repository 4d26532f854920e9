// An optimistic fixed-point analysis: all starts as uniform, and the function is visited until nothing changes.
#include "compiler/vectorize/divergence.hpp"

#include <llvm/IR/Instructions.h>

#include "compiler/vectorize/instructions.hpp"

namespace refcl::compiler::vectorize {

Divergence::Divergence(const ControlTree& tree, const Tile& tile, llvm::ArrayRef<const llvm::Value*> columns,
                       llvm::ArrayRef<const llvm::Value*> rows)
    : tree_(tree), tile_(tile), facts_(tree.order().size()) {
  for (const llvm::Value* parameter : columns) shapes_[parameter].stride = 1;
  for (const llvm::Value* parameter : rows) shapes_[parameter].by_row = tile.rows > 1;
  while (std::exchange(has_changed_, false)) {
    for (const Node* node : tree.order()) {
      find_lanes(*node);
      if (!node->is_loop()) find_shapes(*node);
      const Node* loop = node->parent;
      if (node->leaves_parent && (splits(*node) || &owner(*node) != &owner(tree.node_of(*loop->block)))) {
        update(facts_[loop->position].splits, true);
      }
    }
  }
  for (const Node* node : tree.order()) facts_[node->position].is_thinned = is_thinned(*node);
}

bool Divergence::is_coherent(const Node& node) const {
  llvm::SmallVector<llvm::BasicBlock*> branching;
  if (node.is_loop()) {
    node.loop->getExitingBlocks(branching);
  } else {
    branching.push_back(node.block);
  }
  return llvm::all_of(branching, [&](const llvm::BasicBlock* block) {
    const llvm::Instruction* branch = block->getTerminator();
    return branch->getNumSuccessors() < 2 || expected_condition(*branch).has_value() ||
           compares_ids(branch->getOperand(0));
  });
}

bool Divergence::compares_ids(const llvm::Value* condition, unsigned depth) const {
  constexpr unsigned kDeepest = 8;
  if (!shape(condition).is_varying()) return !shape(condition).is_risky;
  const auto* step = llvm::dyn_cast<llvm::Instruction>(condition);
  if (step == nullptr || depth == kDeepest) return false;
  const bool is_logic = step->getType()->isIntegerTy(1) && llvm::isa<llvm::BinaryOperator, llvm::SelectInst>(step);
  return (is_logic || llvm::isa<llvm::ICmpInst>(step)) &&
         llvm::all_of(step->operand_values(),
                      [&](const llvm::Value* operand) { return compares_ids(operand, depth + 1); });
}

// The answers for the nodes before it must be known.
bool Divergence::is_thinned(const Node& node) const {
  if (&owner(node) != &node) return !usually_has_all_lanes(owner(node));
  const auto thins = [&](const Node* before) {
    return !usually_has_all_lanes(*before) || (splits(*before) && !is_coherent(*before));
  };
  if (node.dominator == nullptr) return node.parent != nullptr && thins(node.parent);
  return llvm::any_of(node.predecessors, thins);
}

void Divergence::find_lanes(const Node& node) {
  Facts& facts = facts_[node.position];
  if (node.dominator == nullptr) {
    // A header's phis never blend: the lanes that have left the loop took their values with them.
    const bool inherits = node.parent != nullptr && !splits(*node.parent);
    return update(facts.owner, inherits ? &owner(*node.parent) : &node);
  }
  const Node& first = owner(*node.predecessors.front());
  const auto is_apart = [&](const Node* other) { return splits(*other) || &owner(*other) != &first; };
  update(facts.merges, facts.merges || llvm::any_of(node.predecessors, is_apart));
  update(facts.owner, node.follows_dominator ? &owner(*node.dominator) : facts.merges ? &node : &first);
}

void Divergence::find_shapes(const Node& node) {
  const auto shape_of = [this](const llvm::Value* value) { return shape(value); };
  for (const llvm::Instruction& instruction : *node.block) {
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction);
    const Shape found = phi != nullptr ? shape_of_phi(*phi, node) : infer_shape(instruction, shape_of, tile_);
    update(shapes_[&instruction], found);
  }
  const llvm::Instruction* terminator = node.block->getTerminator();
  if (terminator->getNumSuccessors() > 1 && !shape(terminator).is_uniform()) update(facts_[node.position].splits, true);
}

// A phi's shape only ever gets more general, which is what ends the search.
Shape Divergence::shape_of_phi(const llvm::PHINode& phi, const Node& node) const {
  if (merges(node)) return Shape::varying(tile_.rows > 1);
  std::optional<Shape> joined;
  const auto join = [&](const llvm::Value* value) {
    if (llvm::isa<llvm::Instruction>(value) && !shapes_.contains(value)) return;  // it comes round a loop
    const Shape next = shape(value);
    const Shape so_far = joined.value_or(next);
    const bool by_row = so_far.by_row || next.by_row;
    const bool stays = so_far.kind == Shape::Kind::affine && next.kind == so_far.kind && next.stride == so_far.stride;
    joined = stays ? Shape{.by_row = by_row, .stride = next.stride} : Shape::varying(by_row);
  };
  join(&phi);
  for (const llvm::Value* value : phi.incoming_values()) join(value);
  return joined.value_or(Shape{});
}

}  // namespace refcl::compiler::vectorize
