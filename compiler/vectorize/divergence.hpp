// Where the work-items of a tile go different ways, and the shape of each value. Each depends on the other.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <vector>

#include "compiler/vectorize/control_tree.hpp"
#include "compiler/vectorize/shape.hpp"

namespace refcl::compiler::vectorize {

class Divergence {
 public:
  // `columns` and `rows` are the parameters that grow by one from each lane, and from each row, to the next.
  // Values must leave loops through phis.
  Divergence(const ControlTree& tree, const Tile& tile, llvm::ArrayRef<const llvm::Value*> columns,
             llvm::ArrayRef<const llvm::Value*> rows);

  // That of a store or a branch tells how its operands differ.
  Shape shape(const llvm::Value* value) const { return shapes_.lookup(value); }

  // Whether a block may send lanes different ways, or lanes may leave a loop at different times or places.
  bool splits(const Node& node) const { return facts_[node.position].splits; }

  // Whether lanes may arrive by different edges or at different times, so that phis must blend.
  bool merges(const Node& node) const { return facts_[node.position].merges; }

  // The first node that has the same active lanes as this one, whenever this one runs.
  const Node& owner(const Node& node) const { return *facts_[node.position].owner; }

  bool has_all_lanes(const Node& node) const { return owner(node).position == 0; }

  // Whether a block's branch, or each exit of a loop, only compares ids with bounds or is known to go one way as a
  // rule, so that most tiles have all their lanes on one side.
  bool is_coherent(const Node& node) const;

  // Whether nothing but coherent nodes can have taken lanes away.
  bool usually_has_all_lanes(const Node& node) const { return !facts_[node.position].is_thinned; }

  const ControlTree& tree() const { return tree_; }
  const Tile& tile() const { return tile_; }

 private:
  struct Facts {
    const Node* owner = nullptr;
    bool splits = false;
    bool merges = false;
    bool is_thinned = false;
  };

  void find_lanes(const Node& node);
  void find_shapes(const Node& node);
  Shape shape_of_phi(const llvm::PHINode& phi, const Node& node) const;
  bool compares_ids(const llvm::Value* condition, unsigned depth = 0) const;
  bool is_thinned(const Node& node) const;

  template <class T>
  void update(T& fact, const T& value) {
    has_changed_ |= fact != value;
    fact = value;
  }

  const ControlTree& tree_;
  const Tile tile_;
  std::vector<Facts> facts_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  bool has_changed_ = true;
};

}  // namespace refcl::compiler::vectorize
