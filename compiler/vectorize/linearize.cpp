// Partial linearization, after Moll and Hack (2018). Nodes are written in the control tree's order. Each has a set of
// later nodes at which lanes may be waiting, and an edge goes to its target only if none of those comes earlier;
// otherwise its target joins the set. So a uniform branch stays a branch, and a divergent one visits both sides.
//
// A node that may be reached with no active lane is skipped when it is, with all that it dominates, unless it is short
// and harmless. So a uniform access or call is always one that some work-item makes.
// Masks and phis are variables until the end.
#include "compiler/vectorize/linearize.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <map>
#include <set>

#include "compiler/ir/sub_group_intrinsics.hpp"
#include "compiler/vectorize/instructions.hpp"
#include "compiler/vectorize/variation_hooks.hpp"
#include "compiler/vectorize/wide_code.hpp"

namespace refcl::compiler::vectorize {
namespace {

// Whether branch weights say that all edges to the block are seldom taken.
bool is_rare(const llvm::BasicBlock& block) {
  return llvm::all_of(llvm::predecessors(&block), [&](const llvm::BasicBlock* from) {
    const std::optional<bool> expected = expected_condition(*from->getTerminator());
    return expected && from->getTerminator()->getSuccessor(*expected ? 0 : 1) != &block;
  });
}

// Whether the node is so short and harmless that testing for an active lane would cost more than running it.
bool runs_without_lanes(const Node& node, const Divergence& divergence) {
  constexpr unsigned kLongest = 8;
  if (node.is_loop() || node.block->size() > kLongest || is_rare(*node.block)) return false;
  if (node.block->getTerminator()->getNumSuccessors() > 1 && !divergence.splits(node)) return false;
  return llvm::all_of(*node.block, [&](const llvm::Instruction& instruction) {
    if (instruction.isTerminator() || llvm::isa<llvm::PHINode>(instruction)) return true;
    if (instruction.isIntDivRem() || instruction.getOpcode() == llvm::Instruction::FDiv) return false;
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::sqrt) return false;
    return has_vector_form(instruction, divergence);
  });
}

// A node's start, or the end of a divergent loop's iteration. Stops compare as they come in the vector function.
struct Stop {
  static Stop at(const Node& node) { return {node.position, 0, &node}; }
  static Stop after(const Node& loop) { return {loop.end, -1 - static_cast<int>(loop.position), &loop}; }

  auto operator<=>(const Stop&) const = default;

  unsigned position;
  int rank;
  const Node* node;
};

class Linearizer {
 public:
  Linearizer(llvm::Function& wide, const Divergence& divergence, const Simd& simd)
      : code_(wide, divergence, simd),
        builder_(code_.builder),
        divergence_(divergence),
        tree_(divergence.tree()),
        states_(tree_.order().size()) {}

  WideCode& code() { return code_; }

  void emit() {
    builder_.CreateBr(place(Stop::at(*tree_.order().front())).block);
    llvm::SmallVector<const Node*> open_loops;
    const auto close_loops_before = [&](unsigned position) {
      while (!open_loops.empty() && open_loops.back()->end <= position) close_loop(*open_loops.pop_back_val());
    };
    for (const Node* node : tree_.order()) {
      close_loops_before(node->position);
      begin(*node);
      node->is_loop() ? open_loop(*node) : emit_block(*node);
      if (node->is_loop() && divergence_.splits(*node)) open_loops.push_back(node);
    }
    close_loops_before(tree_.order().size());

    llvm::Function& function = *builder_.GetInsertBlock()->getParent();
    llvm::DominatorTree dominators(function);
    llvm::PromoteMemToReg(variables_, dominators);
  }

 private:
  using Waiting = std::set<Stop>;

  struct Place {
    llvm::BasicBlock* block = nullptr;
    Waiting waiting;
  };

  struct State {
    Mask mask;
    bool may_be_empty = false;
  };

  Place& place(const Stop& stop) {
    Place& found = places_[stop];
    if (found.block == nullptr) found.block = code_.add_block(stop.node->block->getName());
    return found;
  }

  void arrive(const Stop& stop) {
    Place& here = place(stop);
    waiting_ = std::move(here.waiting);
    if (here.block != &here.block->getParent()->back()) here.block->moveAfter(&here.block->getParent()->back());
    builder_.SetInsertPoint(here.block);
  }

  // The block to go to, when lanes have just been sent to these stops.
  llvm::BasicBlock* route(llvm::ArrayRef<Stop> targets) {
    Waiting all = waiting_;
    all.insert(targets.begin(), targets.end());
    if (all.empty()) {
      llvm::BasicBlock* done = code_.add_block("done");
      Builder(done).CreateRetVoid();
      return done;
    }
    Place& next = place(all.extract(all.begin()).value());
    next.waiting.merge(all);
    return next.block;
  }

  // The variables of a phi, row by row, or of the mask of a node or of a loop's next iteration.
  llvm::ArrayRef<llvm::AllocaInst*> variables(const void* owner, unsigned rows, llvm::ArrayRef<llvm::Type*> types) {
    auto [entry, is_new] = variables_of_.try_emplace(owner);
    for (unsigned row = 0; is_new && row < rows; ++row) {
      for (llvm::Type* type : types) entry->second.push_back(variables_.emplace_back(code_.add_variable(type)));
    }
    return entry->second;
  }

  llvm::ArrayRef<llvm::AllocaInst*> variables(const Node& node) {
    return variables(&node, code_.tile.rows, code_.wide(builder_.getInt1Ty()));
  }

  llvm::ArrayRef<llvm::AllocaInst*> variables(const llvm::PHINode& phi) {
    const Shape shape = code_.shape(&phi);
    if (!shape.is_varying()) return variables(&phi, code_.rows(shape), phi.getType());
    auto types = leaf_types(phi.getType());
    for (llvm::Type*& type : types) type = code_.wide(type);
    return variables(&phi, code_.rows(shape), types);
  }

  llvm::Value* read(llvm::AllocaInst* variable) { return builder_.CreateLoad(variable->getAllocatedType(), variable); }

  Leaves read(llvm::ArrayRef<llvm::AllocaInst*> all) {
    return llvm::map_to_vector<4>(all, [&](llvm::AllocaInst* variable) { return read(variable); });
  }

  void write(llvm::ArrayRef<llvm::AllocaInst*> all, llvm::ArrayRef<llvm::Value*> values) {
    for (auto [variable, value] : llvm::zip_equal(all, values)) builder_.CreateStore(value, variable);
  }

  void clear_mask(const Node& node) { write(variables(node), Mask(code_.tile.rows, code_.splat(builder_.getFalse()))); }

  bool owns_mask(const Node& node) const { return &divergence_.owner(node) == &node; }

  // Whether lanes may be waiting elsewhere in this iteration of the node's loop.
  bool may_lack_lanes(const Node& node) const {
    return !waiting_.empty() && (node.parent == nullptr || *waiting_.begin() <= Stop::after(*node.parent));
  }

  void begin(const Node& node) {
    arrive(Stop::at(node));
    State& state = states_[node.position];
    if (node.position == 0) {
      state.mask = code_.mask;
    } else if (owns_mask(node)) {
      state = {read(variables(node)), node.dominator != nullptr};
    } else {
      state = states_[(node.dominator != nullptr ? node.dominator : node.parent)->position];
      state.mask = states_[divergence_.owner(node).position].mask;
    }
    code_.mask = state.mask;

    state.may_be_empty &= may_lack_lanes(node);
    if (state.may_be_empty && !runs_without_lanes(node, divergence_)) {
      llvm::BasicBlock* body = code_.add_block("some_lanes");
      llvm::MDNode* odds =
          is_rare(*node.block) ? llvm::MDBuilder(body->getContext()).createUnlikelyBranchWeights() : nullptr;
      builder_.CreateCondBr(code_.any(state.mask), body, route({}), odds);
      builder_.SetInsertPoint(body);
      state.may_be_empty = false;
    }

    // Starting afresh keeps these variables from living round an outer loop.
    for (const Node* next : node.dominated) {
      if (owns_mask(*next)) clear_mask(*next);
      if (!divergence_.merges(*next)) continue;
      for (const llvm::PHINode& phi : next->block->phis()) {
        for (llvm::AllocaInst* variable : variables(phi)) {
          builder_.CreateStore(llvm::PoisonValue::get(variable->getAllocatedType()), variable);
        }
      }
    }
  }

  void open_loop(const Node& loop) {
    const Node& header = tree_.node_of(*loop.block);
    if (divergence_.splits(loop)) {
      write(variables(header), code_.mask);
      waiting_.insert(Stop::after(loop));
    }
    builder_.CreateBr(route(Stop::at(header)));
  }

  void close_loop(const Node& loop) {
    arrive(Stop::after(loop));
    const Node& header = tree_.node_of(*loop.block);
    builder_.CreateCondBr(code_.any(read(variables(header))), place(Stop::at(header)).block, route({}));
  }

  void emit_block(const Node& node) {
    // The variable now gathers the lanes of the next iteration.
    if (node.parent != nullptr && node.dominator == nullptr && owns_mask(node)) clear_mask(node);
    for (llvm::Instruction& instruction : *node.block) {
      if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
        emit_phi(*phi);
      } else if (!instruction.isTerminator()) {
        emit_instruction(instruction);
      }
    }
    divergence_.splits(node) ? emit_divergent_branch(*node.block) : emit_uniform_branch(*node.block);
  }

  void emit_phi(const llvm::PHINode& phi) {
    const Leaves values = read(variables(phi));
    if (code_.shape(&phi).is_varying()) return define_rows(code_, phi, values);
    for (const auto [row, value] : llvm::enumerate(values)) code_.define_base(phi, row, value);
  }

  void emit_instruction(llvm::Instruction& instruction) {
    const Shape shape = code_.shape(&instruction);
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) && !instruction.isAtomic()) {
      widen_access(code_, instruction);
    } else if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      llvm::AllocaInst* copy = code_.add_variable(variable->getAllocatedType(), instruction.getOperand(0));
      copy->setAlignment(variable->getAlign());
      code_.define_base(instruction, 0, copy);
    } else if (is_sub_group_intrinsic(instruction)) {
      widen_sub_group_intrinsic(code_, instruction);
    } else if (is_tile_hook(instruction)) {
      widen_hook(code_, instruction);
    } else if (!shape.is_varying()) {
      for (unsigned row = 0; row < code_.rows(shape); ++row) emit_base(code_, instruction, row);
    } else if (has_vector_form(instruction, divergence_)) {
      for (unsigned row = 0; row < code_.rows(shape); ++row) {
        code_.define(instruction, row, widen_operation(code_, instruction, row));
      }
    } else if (is_tile_check(instruction, divergence_)) {
      widen_check(code_, instruction);
    } else if (can_combine_atomics(instruction, divergence_)) {
      combine_atomics(code_, llvm::cast<llvm::AtomicRMWInst>(instruction));
    } else if (may_share_addresses(instruction, divergence_)) {
      combine_by_address(code_, llvm::cast<llvm::AtomicRMWInst>(instruction));
    } else {
      define_rows(code_, instruction, run_for_each_lane(code_, instruction));
    }
  }

  void pass_value(const llvm::PHINode& phi, llvm::Value* value, const Mask* blend) {
    const Shape shape = code_.shape(&phi);
    Leaves values;
    for (unsigned row = 0; row < code_.rows(shape); ++row) {
      values.append(shape.is_varying() ? code_.leaves(value, row) : Leaves{code_.base(value, row)});
    }
    if (blend != nullptr) {
      const unsigned in_row = leaf_count(phi.getType());
      for (auto [index, leaf] : llvm::enumerate(values)) {
        leaf = builder_.CreateSelect((*blend)[index / in_row], leaf, read(variables(phi)[index]));
      }
    }
    write(variables(phi), values);
  }

  // Sends lanes along an edge. Returns where they wait, unless they go round a uniform loop.
  std::optional<Stop> take_edge(const llvm::BasicBlock& from, const llvm::BasicBlock& to, Mask lanes) {
    const Node& target = tree_.arrival(from, to);
    for (const llvm::PHINode& phi : to.phis()) {
      pass_value(phi, phi.getIncomingValueForBlock(&from), divergence_.merges(target) ? &lanes : nullptr);
    }
    if (owns_mask(target)) {
      for (auto [variable, row] : llvm::zip_equal(variables(target), lanes)) row = code_.either(read(variable), row);
      write(variables(target), lanes);
    }
    if (!tree_.is_back_edge(from, to)) return Stop::at(target);
    return divergence_.splits(*target.parent) ? std::optional(Stop::after(*target.parent)) : std::nullopt;
  }

  void emit_uniform_branch(llvm::BasicBlock& block) {
    if (llvm::succ_empty(&block)) {
      builder_.CreateBr(route({}));
      return;
    }
    llvm::Instruction* branch = builder_.Insert(block.getTerminator()->clone());
    branch->setMetadata(llvm::LLVMContext::MD_loop, nullptr);
    llvm::SmallDenseMap<llvm::BasicBlock*, llvm::BasicBlock*> edges;
    for (llvm::Use& operand : branch->operands()) {
      auto* to = llvm::dyn_cast<llvm::BasicBlock>(operand);
      if (to == nullptr) {
        operand = code_.base(operand, 0);
        continue;
      }
      llvm::BasicBlock*& edge = edges[to];
      if (edge == nullptr) {
        builder_.SetInsertPoint(edge = code_.add_block("edge"));
        const std::optional<Stop> stop = take_edge(block, *to, code_.mask);
        builder_.CreateBr(stop ? route(*stop) : place(Stop::at(tree_.node_of(*to))).block);
      }
      operand = edge;
    }
  }

  // For each successor, the lanes of the row that go there. The last takes what the others leave.
  llvm::SmallMapVector<llvm::BasicBlock*, llvm::Value*, 2> share_out(llvm::Instruction& branch, unsigned row) {
    llvm::SmallMapVector<llvm::BasicBlock*, llvm::Value*, 2> ways;
    llvm::Value* const active = code_.mask[row];
    const auto add = [&](llvm::BasicBlock* to, llvm::Value* lanes) {
      llvm::Value*& way = ways[to];
      way = way != nullptr ? builder_.CreateOr(way, lanes) : lanes;
    };
    llvm::Value* condition = code_.vector(branch.getOperand(0), row);
    auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&branch);
    if (choice == nullptr) {
      llvm::Value* taken = code_.both(active, condition);
      add(branch.getSuccessor(0), taken);
      add(branch.getSuccessor(1), builder_.CreateXor(taken, active));
      return ways;
    }
    llvm::Value* matched = code_.splat(builder_.getFalse());
    for (const auto& label : choice->cases()) {
      llvm::Value* matches = code_.both(active, builder_.CreateICmpEQ(condition, code_.splat(label.getCaseValue())));
      add(label.getCaseSuccessor(), matches);
      matched = builder_.CreateOr(matches, matched);
    }
    add(choice->getDefaultDest(), builder_.CreateXor(matched, active));
    return ways;
  }

  // Where a scalar test shows that all lanes go the expected way, the test of each lane is skipped.
  void try_expected_edge(llvm::BasicBlock& block) {
    const llvm::Instruction& branch = *block.getTerminator();
    const std::optional<bool> expected = expected_condition(branch);
    llvm::Value* condition = branch.getOperand(0);
    if (!expected || code_.shape(condition).is_varying()) return;
    llvm::Value* all_go = builder_.getTrue();
    // A row with no active lane may give poison, which must not decide for the others.
    for (unsigned row = 0; row < code_.rows(code_.shape(condition)); ++row) {
      llvm::Value* first_goes = builder_.CreateICmpEQ(code_.base(condition, row), builder_.getInt1(*expected));
      all_go = code_.both(all_go, builder_.CreateFreeze(code_.both(code_.guard(condition, row), first_goes)));
    }
    llvm::BasicBlock* together = code_.add_block("together");
    llvm::BasicBlock* apart = code_.add_block("apart");
    builder_.CreateCondBr(all_go, together, apart, llvm::MDBuilder(block.getContext()).createLikelyBranchWeights());
    builder_.SetInsertPoint(together);
    builder_.CreateBr(route(take_edge(block, *branch.getSuccessor(*expected ? 0 : 1), code_.mask).value()));
    builder_.SetInsertPoint(apart);
  }

  void emit_divergent_branch(llvm::BasicBlock& block) {
    try_expected_edge(block);
    llvm::SmallMapVector<llvm::BasicBlock*, Mask, 2> edges;
    for (unsigned row = 0; row < code_.tile.rows; ++row) {
      for (const auto& [to, lanes] : share_out(*block.getTerminator(), row)) edges[to].push_back(lanes);
    }
    llvm::SmallVector<Stop> targets;
    for (const auto& [to, lanes] : edges) targets.push_back(take_edge(block, *to, lanes).value());
    builder_.CreateBr(route(targets));
  }

  WideCode code_;
  Builder& builder_;
  const Divergence& divergence_;
  const ControlTree& tree_;
  std::vector<State> states_;  // by position
  std::map<Stop, Place> places_;
  Waiting waiting_;  // at the builder's place
  std::map<const void*, llvm::SmallVector<llvm::AllocaInst*>> variables_of_;
  llvm::SmallVector<llvm::AllocaInst*> variables_;
};

}  // namespace

void linearize(llvm::Function& wide, const Divergence& divergence, const Simd& simd, unsigned column, unsigned row) {
  Linearizer linearizer(wide, divergence, simd);
  WideCode& code = linearizer.code();
  const llvm::Function& scalar = *divergence.tree().order().front()->block->getParent();
  for (const llvm::Argument& parameter : scalar.args())
    code.define_base(parameter, 0, wide.getArg(parameter.getArgNo()));
  code.define_base(*scalar.getArg(column), 0, code.builder.getInt64(0));
  for (unsigned index = 0; index < code.tile.rows; ++index) {
    code.define_base(*scalar.getArg(row), index, code.builder.getInt64(index));
  }
  linearizer.emit();
}

}  // namespace refcl::compiler::vectorize
