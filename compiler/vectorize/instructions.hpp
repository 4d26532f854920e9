// Questions about one instruction that several steps ask.
#pragma once

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ProfDataUtils.h>

#include <optional>

namespace refcl::compiler::vectorize {

inline bool is_real_call(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::CallInst>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction);
}

// Whether the work-item can learn from it what another has done since the last barrier.
inline bool watches_memory(const llvm::Instruction& instruction) {
  return (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty();
}

// Of a branch or a selection whose weights say that its condition nearly always has one value: that value.
inline std::optional<bool> expected_condition(const llvm::Instruction& instruction) {
  constexpr std::uint64_t kOdds = 100;
  llvm::SmallVector<std::uint32_t, 2> weights;
  if (!llvm::isa<llvm::BranchInst, llvm::SelectInst>(instruction) || !llvm::extractBranchWeights(instruction, weights))
    return std::nullopt;
  if (weights[0] > weights[1] * kOdds) return true;
  return weights[1] > weights[0] * kOdds ? std::optional(false) : std::nullopt;
}

}  // namespace refcl::compiler::vectorize
