// A function's control flow without cycles: each loop is one node among its neighbours, and has members of its own.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Analysis/LoopInfo.h>

#include <deque>
#include <vector>

namespace refcl::compiler::vectorize {

struct Node {
  bool is_loop() const { return loop != nullptr; }
  bool contains(const Node& other) const { return position <= other.position && other.position < end; }

  llvm::BasicBlock* block = nullptr;  // for a loop, its header
  llvm::Loop* loop = nullptr;
  Node* parent = nullptr;  // the loop that it is a member of

  // These are relative to the members of one loop.
  llvm::SmallVector<Node*, 2> predecessors;
  llvm::SmallVector<Node*, 2> successors;
  llvm::SmallVector<Node*, 2> dominated;
  Node* dominator = nullptr;
  bool follows_dominator = false;  // every path from the dominator comes here before the iteration ends
  bool leaves_parent = false;      // an edge goes from it to outside the loop

  // Its place in ControlTree::order, and the place after its last member.
  unsigned position = 0;
  unsigned end = 0;
};

class ControlTree {
 public:
  // The function must be reducible, with simplified loops and no unreachable block.
  ControlTree(llvm::Function& function, const llvm::LoopInfo& loops);

  // Each node comes after its predecessors. It is followed at once by its members, and then by all that it dominates.
  llvm::ArrayRef<const Node*> order() const { return order_; }

  const Node& node_of(const llvm::BasicBlock& block) const { return *blocks_.lookup(&block); }

  // The node that an edge arrives at: a loop if the edge enters one, or else the block's own.
  const Node& arrival(const llvm::BasicBlock& from, const llvm::BasicBlock& to) const;

  bool is_back_edge(const llvm::BasicBlock& from, const llvm::BasicBlock& to) const;

 private:
  void connect(Node& from, Node& to);
  void arrange(Node& first);

  std::deque<Node> nodes_;
  llvm::DenseMap<const llvm::BasicBlock*, Node*> blocks_;
  std::vector<const Node*> order_;
};

}  // namespace refcl::compiler::vectorize
