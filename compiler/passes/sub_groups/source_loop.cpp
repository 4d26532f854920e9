#include "compiler/passes/sub_groups/source_loop.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

namespace refcl::compiler::passes {
namespace {

std::pair<unsigned, unsigned> place_of(const llvm::DILocation& location) {
  return {location.getLine(), location.getColumn()};
}

// Where the loop's statement starts and ends, as Clang notes on the branches that go back.
llvm::SmallVector<const llvm::DILocation*, 2> bounds_of(const llvm::BasicBlock& header) {
  for (const llvm::BasicBlock* from : llvm::predecessors(&header)) {
    const llvm::MDNode* note = from->getTerminator()->getMetadata(llvm::LLVMContext::MD_loop);
    if (note == nullptr) continue;
    llvm::SmallVector<const llvm::DILocation*, 2> bounds;
    for (const llvm::MDOperand& operand : note->operands()) {
      if (const auto* location = llvm::dyn_cast_or_null<llvm::DILocation>(operand)) bounds.push_back(location);
    }
    return bounds;
  }
  return {};
}

const llvm::DILocation* first_location(const llvm::BasicBlock& block) {
  for (const llvm::Instruction& instruction : block) {
    if (instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0) return instruction.getDebugLoc();
  }
  return nullptr;
}

void demote_phis(llvm::BasicBlock& block) {
  for (llvm::PHINode& phi : llvm::make_early_inc_range(block.phis())) llvm::DemotePHIToStack(&phi);
}

}  // namespace

llvm::SmallVector<llvm::BasicBlock*> SourceLoop::headers(llvm::Function& function) {
  llvm::SmallVector<llvm::BasicBlock*> headers;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> later;
  for (llvm::BasicBlock& block : llvm::reverse(function)) {
    later.insert(&block);
    if (llvm::any_of(llvm::predecessors(&block), [&](const llvm::BasicBlock* from) { return later.contains(from); }))
      headers.push_back(&block);
  }
  return headers;
}

// Loops that `goto` makes may overlap. The one that starts first then holds all of the other.
SourceLoop::SourceLoop(llvm::BasicBlock& header) : header_(header) {
  blocks_.insert(&header);
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> later;
  for (const llvm::BasicBlock* block = &header; block != nullptr; block = block->getNextNode()) later.insert(block);
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    for (const llvm::BasicBlock* from : llvm::predecessors(blocks_[index])) {
      if (later.contains(from)) extend_to(*from);
    }
    if (index == 0) extend_to_closing_brace();
  }
}

void SourceLoop::extend_to(const llvm::BasicBlock& last) {
  while (!blocks_.contains(const_cast<llvm::BasicBlock*>(&last))) blocks_.insert(blocks_.back()->getNextNode());
}

// A body that ends with `break` goes on after its last `continue`.
void SourceLoop::extend_to_closing_brace() {
  const auto bounds = bounds_of(header_);
  if (bounds.size() != 2) return;
  for (const llvm::BasicBlock* block = blocks_.back()->getNextNode(); block != nullptr; block = block->getNextNode()) {
    const llvm::DILocation* location = first_location(*block);
    if (location == nullptr) continue;
    if (location->getFile() != bounds[0]->getFile() || place_of(*location) <= place_of(*bounds[0]) ||
        place_of(*location) >= place_of(*bounds[1])) {
      return;
    }
    extend_to(*block);
  }
}

bool SourceLoop::has_side_entry() const {
  return llvm::any_of(llvm::drop_begin(blocks_), [&](llvm::BasicBlock* block) {
    return llvm::any_of(llvm::predecessors(block), [&](llvm::BasicBlock* from) { return !blocks_.contains(from); });
  });
}

llvm::SmallVector<llvm::BasicBlock*> SourceLoop::blocks_that_leave() const {
  BlockSet staying;
  staying.insert(&header_);
  for (std::size_t index = 0; index < staying.size(); ++index) {
    for (llvm::BasicBlock* from : llvm::predecessors(staying[index])) {
      if (blocks_.contains(from)) staying.insert(from);
    }
  }
  return llvm::to_vector(
      llvm::make_filter_range(blocks_, [&](llvm::BasicBlock* block) { return !staying.contains(block); }));
}

// Within one iteration.
SourceLoop::BlockSet SourceLoop::blocks_from(llvm::function_ref<bool(const llvm::BasicBlock*)> is_start) const {
  BlockSet reached;
  reached.insert_range(llvm::make_filter_range(blocks_, is_start));
  for (std::size_t index = 0; index < reached.size(); ++index) {
    for (llvm::BasicBlock* next : llvm::successors(reached[index])) {
      if (next != &header_ && blocks_.contains(next)) reached.insert(next);
    }
  }
  return reached;
}

// Clang seldom uses a register across statements. One that it does would not dominate a use beyond the loop's new end.
void SourceLoop::keep_results_in_variables() const {
  llvm::SmallVector<llvm::Instruction*> results;
  const auto is_outside = [&](llvm::User* user) {
    return !blocks_.contains(llvm::cast<llvm::Instruction>(user)->getParent());
  };
  for (llvm::BasicBlock* block : blocks_) {
    for (llvm::Instruction& instruction : *block) {
      if (llvm::any_of(instruction.users(), is_outside)) results.push_back(&instruction);
    }
  }
  for (llvm::Instruction* result : results) llvm::DemoteRegToStack(*result);
}

llvm::BasicBlock& SourceLoop::add_end(llvm::function_ref<bool(const llvm::BasicBlock*)> must_stay) {
  llvm::LLVMContext& context = header_.getContext();
  llvm::Function& function = *header_.getParent();
  const BlockSet staying = blocks_from(must_stay);
  // Each target, with the branches that will reach it by way of the end.
  llvm::SmallMapVector<llvm::BasicBlock*, llvm::SmallVector<llvm::Instruction*>, 4> ways;
  ways[&header_] = {};
  for (llvm::BasicBlock* block : blocks_) {
    for (llvm::BasicBlock* next : llvm::successors(block)) {
      const bool leaves = !blocks_.contains(next) && !llvm::isa<llvm::UnreachableInst>(next->front());
      if (next == &header_ || (leaves && staying.contains(block))) ways[next].push_back(block->getTerminator());
    }
  }
  for (llvm::BasicBlock* target : llvm::make_first_range(ways)) demote_phis(*target);
  if (ways.size() > 1) keep_results_in_variables();

  auto* end = llvm::BasicBlock::Create(context, "loop_end", &function, blocks_.back()->getNextNode());
  llvm::IRBuilder<> builder(end);
  const llvm::Instruction& back_edge = *ways[&header_].back();
  builder.SetCurrentDebugLocation(back_edge.getDebugLoc());
  llvm::PHINode* way = ways.size() > 1 ? builder.CreatePHI(builder.getInt32Ty(), ways.size(), "way") : nullptr;
  llvm::SwitchInst* choice = way != nullptr ? builder.CreateSwitch(way, &header_) : nullptr;
  if (way == nullptr) builder.CreateBr(&header_);
  end->getTerminator()->copyMetadata(back_edge, llvm::LLVMContext::MD_loop);

  for (const auto& [target, branches] : ways) {
    llvm::BasicBlock* entrance = end;
    if (way != nullptr) {
      entrance = llvm::BasicBlock::Create(context, "to_loop_end", &function, end);
      llvm::BranchInst::Create(end, entrance);
      llvm::ConstantInt* number = builder.getInt32(way->getNumIncomingValues());
      way->addIncoming(number, entrance);
      if (target != &header_) choice->addCase(number, target);
    }
    for (llvm::Instruction* branch : branches) {
      branch->replaceSuccessorWith(target, entrance);
      if (target == &header_) branch->setMetadata(llvm::LLVMContext::MD_loop, nullptr);
    }
  }
  return *end;
}

}  // namespace refcl::compiler::passes
