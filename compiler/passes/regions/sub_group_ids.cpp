#include "compiler/passes/regions/sub_group_ids.hpp"

#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/item_function.hpp"
#include "compiler/vectorize/vectorize.hpp"

namespace refcl::compiler::passes {
namespace {

using llvm::Instruction;
using llvm::Value;

bool has_one_row(const Specialization& groups) { return groups.local_size[1] * groups.local_size[2] == 1; }

// `id` is `first` plus `lane`, where `first` is a multiple of the size and `lane` is less than that.
void split(Value& id, Value* first, Value* lane, unsigned size) {
  for (llvm::User* user : llvm::to_vector(id.users())) {
    auto& instruction = llvm::cast<Instruction>(*user);
    llvm::IRBuilder<> builder(&instruction);
    const auto of_first = [&] {
      Instruction* copy = builder.Insert(instruction.clone());
      copy->dropPoisonGeneratingFlags();
      copy->setOperand(0, first);
      return copy;
    };
    const auto own_lane = [&] { return builder.CreateZExtOrTrunc(lane, instruction.getType()); };
    if (llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst>(instruction)) {
      if (instruction.getType()->getIntegerBitWidth() >= 32) split(instruction, of_first(), lane, size);
      continue;
    }
    const llvm::APInt* constant = nullptr;
    namespace pattern = llvm::PatternMatch;
    if (!pattern::match(&instruction, pattern::m_BinOp(pattern::m_Specific(&id), pattern::m_APInt(constant)))) continue;
    const std::uint64_t low_bits = constant->getZExtValue() & (size - 1);
    const bool is_multiple = low_bits == 0 && constant->isStrictlyPositive();
    const auto remainder = [&](bool is_lane) {
      return is_lane ? own_lane() : builder.CreateAdd(of_first(), own_lane());
    };
    Value* simpler = nullptr;
    switch (instruction.getOpcode()) {
      case Instruction::And:
        if (low_bits == size - 1) simpler = remainder(*constant == size - 1);
        if (low_bits == 0) simpler = of_first();
        if (constant->ult(size - 1) && low_bits != 0) simpler = builder.CreateAnd(own_lane(), low_bits);
        break;
      case Instruction::LShr:
      case Instruction::AShr: simpler = constant->uge(llvm::Log2_32(size)) ? of_first() : nullptr; break;
      case Instruction::UDiv:
      case Instruction::SDiv: simpler = is_multiple ? of_first() : nullptr; break;
      case Instruction::URem:
      case Instruction::SRem: simpler = is_multiple ? remainder(*constant == size) : nullptr; break;
      default: break;
    }
    if (simpler == nullptr) continue;
    instruction.replaceAllUsesWith(simpler);
    instruction.eraseFromParent();
  }
}

}  // namespace

bool sub_groups_lie_in_rows(const Specialization& groups, unsigned sub_group_size) {
  return has_one_row(groups) || groups.sides[0].multiple % sub_group_size == 0;
}

ItemIds ids_in_sub_group(llvm::IRBuilder<>& builder, llvm::ArrayRef<Value*> sizes, const Specialization& groups,
                         unsigned sub_group_size) {
  const llvm::Function& function = *builder.GetInsertBlock()->getParent();
  Value* first = function.getArg(kIdX);
  Value* lane = function.getArg(function.arg_size() - vectorize::kColumn);
  Value* linear = builder.CreateAdd(first, lane);
  if (has_one_row(groups)) return {linear, builder.getInt64(0), builder.getInt64(0), linear};

  // Vectors of 64 bits are slow to divide.
  const auto divide = [&](Instruction::BinaryOps operation, Value* dividend, Value* divisor) {
    const auto narrow = [&](Value* value) { return builder.CreateTrunc(value, builder.getInt32Ty()); };
    return builder.CreateZExt(builder.CreateBinOp(operation, narrow(dividend), narrow(divisor)), dividend->getType());
  };
  const bool is_in_row = sub_groups_lie_in_rows(groups, sub_group_size);
  Value* x = divide(Instruction::URem, is_in_row ? first : linear, sizes[0]);
  Value* row = divide(Instruction::UDiv, is_in_row ? first : linear, sizes[0]);
  return {is_in_row ? builder.CreateAdd(x, lane) : x, divide(Instruction::URem, row, sizes[1]),
          divide(Instruction::UDiv, row, sizes[1]), linear};
}

void split_ids(const ItemIds& ids, const Specialization& groups, unsigned sub_group_size) {
  const auto split_sum = [&](Value* id) {
    const auto* sum = llvm::cast<Instruction>(id);
    split(*id, sum->getOperand(0), sum->getOperand(1), sub_group_size);
  };
  split_sum(ids.linear);
  if (ids.x != ids.linear && sub_groups_lie_in_rows(groups, sub_group_size)) split_sum(ids.x);
}

}  // namespace refcl::compiler::passes
