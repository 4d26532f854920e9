// Collapses loops, finds dominators and post-dominators among the members of each, and puts all nodes in order.
#include "compiler/vectorize/control_tree.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

namespace refcl::compiler::vectorize {
namespace {

// While the tree is built, `position` is the place in reverse post-order, in which all edges but back edges go forward.
void find_dominator(Node& node) {
  for (Node* other : node.predecessors) {
    if (node.dominator == nullptr) node.dominator = other;
    while (node.dominator != other) {
      Node*& later = node.dominator->position > other->position ? node.dominator : other;
      later = later->dominator;
    }
  }
  if (node.dominator != nullptr) node.dominator->dominated.push_back(&node);
}

// Null stands for the end of the iteration.
using PostDominators = llvm::DenseMap<const Node*, Node*>;

Node* find_post_dominator(const Node& node, const PostDominators& known) {
  if (node.leaves_parent || node.successors.empty()) return nullptr;
  Node* common = node.successors.front();
  for (Node* other : node.successors) {
    while (common != other) {
      if (common == nullptr || other == nullptr) return nullptr;
      Node*& earlier = common->position < other->position ? common : other;
      earlier = known.lookup(earlier);
    }
  }
  return common;
}

}  // namespace

ControlTree::ControlTree(llvm::Function& function, const llvm::LoopInfo& loops) {
  llvm::DenseMap<const llvm::Loop*, Node*> loop_nodes;
  const auto add = [&](llvm::BasicBlock* block, llvm::Loop* loop, const llvm::Loop* parent) {
    const auto position = static_cast<unsigned>(nodes_.size());
    return &nodes_.emplace_back(
        Node{.block = block, .loop = loop, .parent = loop_nodes.lookup(parent), .position = position});
  };
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    llvm::Loop* loop = loops.getLoopFor(block);
    if (loops.isLoopHeader(block)) {
      Node* whole = add(block, loop, loop->getParentLoop());
      loop_nodes[loop] = whole;
    }
    blocks_[block] = add(block, nullptr, loop);
  }

  for (llvm::BasicBlock& block : function) {
    for (const llvm::BasicBlock* successor : llvm::successors(&block)) {
      if (is_back_edge(block, *successor)) continue;
      Node* to = blocks_.lookup(successor);
      connect(*blocks_.lookup(&block), loops.isLoopHeader(successor) ? *to->parent : *to);
    }
  }
  for (Node& node : nodes_) find_dominator(node);
  PostDominators post_dominators;
  for (Node& node : llvm::reverse(nodes_)) {
    Node* follower = find_post_dominator(node, post_dominators);
    post_dominators[&node] = follower;
    if (follower != nullptr && follower->dominator == &node) follower->follows_dominator = true;
  }
  arrange(nodes_.front());
}

bool ControlTree::is_back_edge(const llvm::BasicBlock& from, const llvm::BasicBlock& to) const {
  const Node* loop = node_of(to).parent;
  return loop != nullptr && loop->block == &to && loop->loop->contains(&from);
}

const Node& ControlTree::arrival(const llvm::BasicBlock& from, const llvm::BasicBlock& to) const {
  const Node& node = node_of(to);
  return node.parent != nullptr && !node.parent->loop->contains(&from) ? *node.parent : node;
}

void ControlTree::connect(Node& from, Node& to) {
  Node* source = &from;
  for (; source->parent != to.parent; source = source->parent) source->leaves_parent = true;
  if (llvm::is_contained(to.predecessors, source)) return;
  to.predecessors.push_back(source);
  source->successors.push_back(&to);
}

// Recurses only into loops: chains of dominators can be as long as the function.
void ControlTree::arrange(Node& first) {
  llvm::SmallVector<Node*> pending = {&first};
  while (!pending.empty()) {
    Node& node = *pending.pop_back_val();
    node.position = order_.size();
    order_.push_back(&node);
    if (node.is_loop()) arrange(*blocks_.lookup(node.block));
    node.end = order_.size();
    llvm::append_range(pending, llvm::reverse(node.dominated));
  }
}

}  // namespace refcl::compiler::vectorize
