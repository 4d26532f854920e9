// A block takes the time to issue its instructions, or to wait for its chains of them, whichever is longer.
// A larger tile shares that latency and the uniform work among more work-items, until it runs out of registers.
#include "compiler/vectorize/cost_model.hpp"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

#include "compiler/ir/screen_calls.hpp"
#include "compiler/ir/spir.hpp"
#include "compiler/vectorize/access_plan.hpp"
#include "compiler/vectorize/instructions.hpp"
#include "compiler/vectorize/variation_hooks.hpp"
#include "compiler/vectorize/wide_code.hpp"

namespace refcl::compiler::vectorize {
namespace {

// Work is in instructions of which a processor issues this many in a cycle.
constexpr double kIssueRate = 3;
constexpr double kDivision = 12;
constexpr double kCall = 10;        // the function itself takes the same time in any form of code
constexpr double kScreenCall = 40;  // with the screen's work, which a whole row can share
constexpr double kAtomic = 20;
constexpr double kMisprediction = 8;  // on average, for a branch that depends on the work-item
constexpr double kLoopExit = 40;      // the misprediction, where the data decide the number of iterations
constexpr double kLaneLoop = 4;       // for each lane, beside the instruction itself
constexpr double kNewLine = 12;       // an access that is likely to miss the first cache
constexpr double kBytesInCycle = 6;
constexpr double kItemLoop = 3;
constexpr double kTileLoop = 15;
constexpr double kGuardFailure = 0.1;

// The part of a chain's latency that the processor cannot fill with the next iteration, or the next work-item.
constexpr double kExposed = 0.6;
// Waiting and issuing never overlap perfectly.
constexpr double kOverlapLoss = 0.2;

bool is_division(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return instruction.getOpcode() == llvm::Instruction::FDiv ||
         (instruction.isIntDivRem() && !llvm::isa<llvm::Constant>(instruction.getOperand(1))) ||
         (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::sqrt);
}

bool only_renames(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::PHINode, llvm::FreezeInst, llvm::AddrSpaceCastInst, llvm::AllocaInst, llvm::ExtractValueInst,
                   llvm::InsertValueInst, llvm::LifetimeIntrinsic, llvm::PtrToIntInst, llvm::IntToPtrInst>(instruction);
}

// These are free in scalar code, where they fold into an addressing mode.
bool is_addressing(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::GetElementPtrInst, llvm::SExtInst, llvm::ZExtInst, llvm::TruncInst>(instruction);
}

double scalar_latency(const llvm::Instruction& instruction) {
  if (only_renames(instruction) ||
      llvm::isa<llvm::BitCastInst, llvm::ExtractElementInst, llvm::InsertElementInst>(instruction))
    return 0;
  if (is_division(instruction)) return 15;
  if (llvm::isa<llvm::LoadInst>(instruction)) return 5;
  const bool is_real = instruction.getType()->isFPOrFPVectorTy() && !llvm::isa<llvm::SelectInst>(instruction);
  return is_real || instruction.getOpcode() == llvm::Instruction::Mul ? 4 : 1;
}

using Latency = llvm::function_ref<double(const llvm::Instruction&)>;

double longest_chain(const llvm::BasicBlock& block, Latency latency) {
  llvm::DenseMap<const llvm::Value*, double> ready;
  double longest = 0;
  for (const llvm::Instruction& instruction : block) {
    double start = 0;
    for (const llvm::Value* operand : instruction.operand_values()) start = std::max(start, ready.lookup(operand));
    longest = std::max(longest, ready[&instruction] = start + latency(instruction));
  }
  return longest;
}

// By how much each iteration must end later than the one before, because it needs that one's values.
double recurrence(const llvm::Loop& loop, const ControlTree& tree, Latency latency) {
  const Node& whole = *tree.node_of(*loop.getHeader()).parent;
  llvm::DenseMap<const llvm::Value*, double> ready;
  llvm::DenseMap<const llvm::Value*, double> growth;
  for (int iteration = 0; iteration < 3; ++iteration) {
    for (const Node* node : tree.order().slice(whole.position, whole.end - whole.position)) {
      if (node->parent != &whole || node->is_loop()) continue;
      for (const llvm::Instruction& instruction : *node->block) {
        double start = 0;
        for (const llvm::Value* operand : instruction.operand_values()) start = std::max(start, ready.lookup(operand));
        const double end = start + latency(instruction);
        growth[&instruction] = end - std::exchange(ready[&instruction], end);
      }
    }
  }
  double most = 0;
  for (const llvm::PHINode& phi : loop.getHeader()->phis()) most = std::max(most, growth.lookup(&phi));
  return most;
}

double bits_in(llvm::Type* type) {
  double bits = 0;
  for (const llvm::Type* leaf : leaf_types(type))
    bits += leaf->isPointerTy() ? 64 : leaf->isIntegerTy(1) ? 8 : leaf->getScalarSizeInBits();
  return bits;
}

// Of the result or the first operand, whichever is larger.
double bits_handled(const llvm::Instruction& instruction) {
  const bool has_source = llvm::isa<llvm::CmpInst, llvm::CastInst, llvm::StoreInst>(instruction);
  return std::max(bits_in(instruction.getType()), has_source ? bits_in(instruction.getOperand(0)->getType()) : 0);
}

double scalar_work(const llvm::Instruction& instruction, const Simd& simd) {
  if (only_renames(instruction) || is_addressing(instruction)) return 0;
  if (screen::is_test(instruction)) return 1;
  if (screen::is_access(instruction) || screen::is_arrival(instruction)) return kScreenCall;
  if (is_tile_hook(instruction) && !is_uniform_hook(instruction)) return kScreenCall;
  if (is_real_call(instruction)) return kCall;
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
    return instruction.getOperand(0)->getType()->getPointerAddressSpace() == spir::kLocal ? 3 : kAtomic;
  }
  const double registers = std::max(1.0, bits_handled(instruction) / simd.register_bits);
  return registers * (is_division(instruction) ? kDivision : instruction.isIntDivRem() ? 4 : 1);
}

class TileCost {
 public:
  TileCost(const Divergence& divergence, const Simd& simd, Scenario scenario)
      : divergence_(divergence), tile_(divergence.tile()), simd_(simd), scenario_(scenario) {}

  double work(const llvm::Instruction& instruction) const {
    const Shape shape = divergence_.shape(&instruction);
    const double rows = shape.by_row ? tile_.rows : 1;
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) && !instruction.isAtomic()) {
      return rows * access(AccessPlan(instruction, divergence_, simd_), instruction);
    }
    if (!shape.is_varying()) return rows * (scalar_work(instruction, simd_) + (shape.is_guarded() ? 2 : 0));
    if (instruction.isTerminator()) return 3 + rows * 2 * mask_registers() * instruction.getNumSuccessors();
    if (llvm::isa<llvm::PHINode>(instruction)) {
      const bool blends = divergence_.merges(divergence_.tree().node_of(*instruction.getParent()));
      return blends ? rows * registers(bits_handled(instruction)) * instruction.getNumOperands() : 0;
    }
    if (has_vector_form(instruction, divergence_)) return rows * operation(instruction) * kIssueRate / simd_.units;
    if (is_tile_check(instruction, divergence_)) return check(instruction);
    if (is_tile_hook(instruction)) return kScreenCall + 2 * tile_.items();
    if (can_combine_atomics(instruction, divergence_)) return 2 * kAtomic + tile_.items() / 2.0;
    return rows * tile_.width * (kLaneLoop + scalar_work(instruction, simd_));
  }

  double latency(const llvm::Instruction& instruction) const {
    const double scalar = scalar_latency(instruction);
    if (scalar == 0 || !divergence_.shape(&instruction).is_varying()) return scalar;
    if (instruction.isIntDivRem()) return is_division(instruction) ? 40 : 12;
    if (llvm::isa<llvm::LoadInst>(instruction))
      return divergence_.shape(instruction.getOperand(0)).is_varying() ? 30 : 8;
    return std::max(scalar, llvm::isa<llvm::CmpInst>(instruction) ? 3 : 1.5);
  }

  bool runs_for_each_lane(const llvm::Instruction& instruction) const {
    return divergence_.shape(&instruction).is_varying() && (is_real_call(instruction) || instruction.isAtomic()) &&
           !can_combine_atomics(instruction, divergence_) && !is_tile_check(instruction, divergence_) &&
           !is_tile_hook(instruction);
  }

  bool forks(const llvm::Instruction& instruction, const Node& node) const {
    if (!divergence_.shape(&instruction).is_varying()) return false;
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
      return !llvm::isa<llvm::PHINode>(instruction) && !has_vector_form(instruction, divergence_);
    }
    const AccessPlan plan(instruction, divergence_, simd_);
    return plan.address.is_guarded() || plan.form == AccessPlan::Form::looped ||
           (!divergence_.has_all_lanes(node) && !plan.takes_mask(simd_));
  }

  // The most registers that the block's own values need at once.
  double pressure(const llvm::BasicBlock& block) const {
    llvm::SmallPtrSet<const llvm::Value*, 32> live;
    double now = 0;
    const auto need = [&](const llvm::Value* value) {
      const auto* source = llvm::dyn_cast<llvm::Instruction>(value);
      if (source != nullptr && source->getParent() == &block && live.insert(value).second) now += held(*value);
    };
    for (const llvm::Instruction& instruction : block) {
      const auto outlives = [&](const llvm::User* user) {
        return llvm::isa<llvm::PHINode>(user) || llvm::cast<llvm::Instruction>(user)->getParent() != &block;
      };
      if (llvm::any_of(instruction.users(), outlives)) need(&instruction);
    }
    double most = now;
    for (const llvm::Instruction& instruction : llvm::reverse(block)) {
      if (llvm::isa<llvm::PHINode>(instruction)) break;
      if (live.erase(&instruction)) now -= held(instruction);
      for (const llvm::Value* operand : instruction.operand_values()) need(operand);
      most = std::max(most, now);
    }
    return most;
  }

 private:
  double registers(double bits) const { return std::max(1.0, tile_.width * bits / simd_.register_bits); }
  double mask_registers() const { return simd_.has_mask_registers ? 1 : registers(32); }

  double held(const llvm::Value& value) const {
    const Shape shape = divergence_.shape(&value);
    if (!shape.is_varying()) return 0;
    const double rows = shape.by_row ? tile_.rows : 1;
    if (value.getType()->isIntegerTy(1)) return simd_.has_mask_registers ? 0 : rows * mask_registers();
    return rows * registers(bits_in(value.getType()));
  }

  double operation(const llvm::Instruction& instruction) const {
    if (only_renames(instruction) ||
        llvm::isa<llvm::BitCastInst, llvm::ExtractElementInst, llvm::InsertElementInst>(instruction))
      return 0;
    const double bits = bits_handled(instruction);
    const auto has_long = [](const llvm::Value* value) { return value->getType()->isIntegerTy(64); };
    if (instruction.isIntDivRem()) {
      const bool has_reciprocal = divergence_.shape(instruction.getOperand(1)).is_same_in_row();
      if (has_long(&instruction) && simd_.has_mask_registers)
        return registers(bits) * (has_reciprocal ? 2 : 3) * kDivision;
      if (has_long(&instruction)) return tile_.width * (3 + scalar_work(instruction, simd_));
      if (has_reciprocal) return 8 * registers(bits);
    }
    if (is_division(instruction))
      return kDivision * (instruction.isIntDivRem() ? 1.5 * registers(2 * bits) : registers(bits));
    const bool converts_long =
        llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst, llvm::FPToSIInst, llvm::FPToUIInst>(instruction) &&
        (has_long(&instruction) || has_long(instruction.getOperand(0)));
    if (converts_long && !simd_.has_mask_registers) return 4 * tile_.width;
    const bool multiplies_long = instruction.getOpcode() == llvm::Instruction::Mul && has_long(&instruction);
    return registers(bits) * (multiplies_long ? (simd_.has_mask_registers ? 3 : 6) : 1);
  }

  double check(const llvm::Instruction& call) const {
    if (screen::is_test(call)) return 1 + tile_.rows;
    const bool is_scattered =
        screen::is_access(call) && divergence_.shape(call.getOperand(screen::kAddress)).is_varying();
    return kScreenCall * (1 + (is_scattered ? tile_.items() / 4.0 : tile_.rows / 2.0));
  }

  double access(const AccessPlan& plan, const llvm::Instruction& instruction) const {
    const double first = form(plan, instruction);
    const double failure = plan.address.is_risky && scenario_ == Scenario::worst ? 1 : kGuardFailure;
    return plan.address.is_guarded() ? first + 2 + failure * form(plan.fallback(simd_), instruction) : first;
  }

  double form(const AccessPlan& plan, const llvm::Instruction& instruction) const {
    using Form = AccessPlan::Form;
    const double run = registers(8.0 * plan.word_size);
    const double indices = plan.address.is_varying() ? tile_.width : 0;
    const double gather = plan.words * tile_.width * (plan.is_store ? 7.0 : 4.0);
    const double separate = plan.words * tile_.width * 2.5 + 2 * indices;
    switch (plan.form) {
      case Form::scalar: return scalar_work(instruction, simd_);
      case Form::broadcast: return plan.words;
      case Form::contiguous: return run;
      case Form::strided: return run * static_cast<double>(plan.address.stride) / plan.word_size * (1 + plan.words);
      case Form::quads: return plan.words * (tile_.width / 4.0 + 2.5 * run) + indices;
      case Form::gathered: return gather;
      // Where a gather would do, the plan has separate loads only because they are faster, but with varying addresses
      // the formula rates them slower. The cap keeps it from steering the search to another tile than the gather got.
      case Form::separate: return plan.can_gather(simd_) ? std::min(separate, gather) : separate;
      case Form::looped: break;
    }
    // Where work-items store to one address, only one is active as a rule.
    return (plan.address.is_same_in_row() ? 3 : tile_.width) * (kLaneLoop + 2.0 * plan.words);
  }

  const Divergence& divergence_;
  const Tile tile_;
  const Simd& simd_;
  const Scenario scenario_;
};

// Whether it is moved out of the loop over work-items, in scalar code as in vector code.
bool is_hoisted(const llvm::Instruction& instruction, const Node& node, const Divergence& divergence) {
  return node.parent == nullptr && divergence.shape(&instruction).is_uniform();
}

double cycles(const Node& node, const ControlTree& tree, double work, Latency latency) {
  double waiting = longest_chain(*node.block, latency) * kExposed;
  if (node.parent != nullptr && node.dominator == nullptr)
    waiting = std::max(waiting, recurrence(*node.parent->loop, tree, latency));
  return std::max(work / kIssueRate, waiting) + kOverlapLoss * std::min(work / kIssueRate, waiting);
}

// Whether it is an access of global memory at which neighbours' addresses are close together.
bool is_stream(const llvm::Instruction& instruction, const Divergence& divergence) {
  const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
  if (pointer == nullptr || pointer->getType()->getPointerAddressSpace() != spir::kGlobal) return false;
  return divergence.shape(pointer).stride > 0 && divergence.shape(pointer).stride <= 16;
}

// The cost of cache misses for a stream in a loop. One work-item's successive addresses are then far apart as a rule,
// so scalar code misses on each. A tile uses all of each cache line that it waited for.
double waiting_for_lines(const llvm::Instruction& instruction, const Node& node, const Divergence& divergence) {
  if (node.parent == nullptr || !is_stream(instruction, divergence)) return 0;
  const double lines = divergence.tile().width * bits_handled(instruction) / 512;
  return kNewLine * std::max(1.0, (1 + lines) / 2);
}

bool is_local_id(const llvm::Value* value, const Divergence& divergence) {
  while (llvm::isa<llvm::CastInst>(value)) value = llvm::cast<llvm::CastInst>(value)->getOperand(0);
  const auto* sum = llvm::dyn_cast<llvm::AddOperator>(value);
  return sum != nullptr && llvm::all_of(sum->operands(), llvm::IsaPred<llvm::Argument>) &&
         divergence.shape(value).stride == 1;
}

// The part of a row's tiles that have lanes in the node, where a test such as `get_local_id(0) < 16` leads to it.
double part_of_tiles(const Node& node, const Divergence& divergence, unsigned row_length) {
  using namespace llvm::PatternMatch;
  const llvm::BasicBlock* before = node.block->getSinglePredecessor();
  llvm::CmpPredicate predicate;
  llvm::Value* id = nullptr;
  const llvm::APInt* bound = nullptr;
  llvm::BasicBlock* if_true = nullptr;
  if (row_length == 0 || before == nullptr ||
      !match(before->getTerminator(),
             m_Br(m_ICmp(predicate, m_Value(id), m_APInt(bound)), m_BasicBlock(if_true), m_BasicBlock())) ||
      !is_local_id(id, divergence) || bound->getBitWidth() < 16) {
    return 1;
  }
  llvm::ConstantRange entering = llvm::ConstantRange::makeExactICmpRegion(predicate, *bound);
  if (if_true != node.block) entering = entering.inverse();
  const unsigned width = divergence.tile().width;
  const auto number = [&](unsigned value) { return llvm::APInt(bound->getBitWidth(), value); };
  double entered = 0;
  for (unsigned first = 0; first < row_length; first += width)
    entered += entering.intersectWith({number(first), number(first + width)}).isEmptySet() ? 0 : 1;
  return entered / llvm::divideCeil(row_length, width);
}

}  // namespace

CostModel::CostModel(const Structure& structure, const Simd& simd, unsigned row_length)
    : structure_(structure), simd_(simd), row_length_(row_length) {
  const llvm::Function& function = structure.function();
  const llvm::BranchProbabilityInfo odds(function, structure.loops());
  const llvm::BlockFrequencyInfo frequencies(function, odds, structure.loops());
  const auto entry = static_cast<double>(frequencies.getEntryFreq().getFrequency());
  for (const llvm::BasicBlock& block : function) {
    frequencies_[&block] = std::max(1.0, static_cast<double>(frequencies.getBlockFreq(&block).getFrequency())) / entry;
  }
}

Cost CostModel::scalar() const {
  const Divergence divergence = structure_.divergence({.width = 4});
  Cost cost{.cycles = kItemLoop / kIssueRate};
  for (const Node* node : divergence.tree().order()) {
    if (node->is_loop()) continue;
    double work = 0;
    for (const llvm::Instruction& instruction : *node->block) {
      if (!is_hoisted(instruction, *node, divergence))
        work += scalar_work(instruction, simd_) + waiting_for_lines(instruction, *node, divergence);
    }
    cost.size += work;
    if (divergence.splits(*node) && !node->leaves_parent && !divergence.is_coherent(*node)) work += kMisprediction / 2;
    const auto latency = [&](const llvm::Instruction& instruction) {
      return is_hoisted(instruction, *node, divergence) ? 0 : scalar_latency(instruction);
    };
    cost.cycles += frequencies_.lookup(node->block) * cycles(*node, divergence.tree(), work, latency);
  }
  return cost;
}

Cost CostModel::of(const Tile& tile, Scenario scenario) const {
  const Divergence divergence = structure_.divergence(tile);
  const TileCost costs(divergence, simd_, scenario);
  Cost cost{.cycles = kTileLoop / kIssueRate};
  // How much more often a tile runs each node than one work-item does.
  std::vector<double> excess(divergence.tree().order().size(), 1);
  for (const Node* node : divergence.tree().order()) {
    const double frequency = frequencies_.lookup(node->block);
    double& factor = excess[node->position];
    if (&divergence.owner(*node) != node) {
      factor = excess[divergence.owner(*node).position];
    } else if (node->dominator != nullptr) {
      const Node& before = *node->dominator;
      const double entries = frequencies_.lookup(before.is_loop() ? before.loop->getLoopPreheader() : before.block);
      factor = excess[before.position] * std::clamp(entries / frequency, 1.0, tile.items() / 2.0) *
               part_of_tiles(*node, divergence, row_length_);
    } else if (node->parent != nullptr && divergence.is_coherent(*node->parent)) {
      factor = excess[node->parent->position];
    } else if (node->parent != nullptr) {
      // All wait for the slowest lane.
      cost.cycles += excess[node->parent->position] * frequencies_.lookup(node->parent->loop->getLoopPreheader()) *
                     kLoopExit / kIssueRate;
      factor = excess[node->parent->position] * std::pow(tile.items(), scenario == Scenario::worst ? 0.55 : 0.2);
    }
    if (node->is_loop()) continue;

    double work = 0;
    for (const llvm::Instruction& instruction : *node->block) {
      if (is_hoisted(instruction, *node, divergence)) continue;
      const double own = costs.work(instruction);
      // A loop over the active lanes runs as often in all as the work-items would by themselves.
      work += (costs.runs_for_each_lane(instruction) ? own / std::max(factor, 1.0) : own) +
              waiting_for_lines(instruction, *node, divergence);
      if (node->parent == nullptr && is_stream(instruction, divergence)) {
        cost.streaming += frequency * bits_handled(instruction) / 8 / kBytesInCycle;
      }
      cost.forks += costs.forks(instruction, *node) ? 1 : 0;
      cost.size += std::min(own, 3.0 * tile.items());
    }
    const double masks =
        divergence.has_all_lanes(*node) || simd_.has_mask_registers ? 0 : 1.0 * tile.items() / simd_.words();
    const double pressure = costs.pressure(*node->block) + masks + simd_.registers / 8.0;
    cost.stack = std::max(cost.stack, pressure * simd_.register_bits / 8);
    work *= 1 + std::max(0.0, 1 - simd_.registers / pressure);
    const auto latency = [&](const llvm::Instruction& instruction) {
      return is_hoisted(instruction, *node, divergence) ? 0 : costs.latency(instruction);
    };
    cost.cycles += factor * frequency * cycles(*node, divergence.tree(), work, latency);
  }
  cost.cycles /= tile.items();
  return cost;
}

}  // namespace refcl::compiler::vectorize
