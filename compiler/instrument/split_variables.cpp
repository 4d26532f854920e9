// LLVM's own splitting would delete accesses that are out of bounds, and fold away what was never written.
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <bit>

#include "compiler/instrument/simplification.hpp"
#include "compiler/ir/lifetimes.hpp"

namespace refcl::compiler::instrument {
namespace {

constexpr std::uint64_t kLargestVariable = 512;  // in bytes

// A scalar of a variable, or some of its padding, in which another member of a union may have data.
struct Member {
  std::uint64_t offset;
  llvm::Type* type;
  llvm::AllocaInst* variable = nullptr;
};

struct Use {
  llvm::Instruction* instruction;
  unsigned operand;
  std::uint64_t offset;
  llvm::MutableArrayRef<Member> members = {};
};

// An index beyond its array is a fault, even where the address stays within the variable.
std::optional<std::int64_t> fixed_offset(const llvm::GEPOperator& step, const llvm::DataLayout& types) {
  for (auto index = llvm::gep_type_begin(step); index != llvm::gep_type_end(step); ++index) {
    if (!llvm::isa<llvm::ConstantInt>(index.getOperand())) return std::nullopt;
  }
  const llvm::Type* source = step.getSourceElementType();
  if (step.getNumIndices() > 1 && source->isArrayTy() &&
      llvm::cast<llvm::ConstantInt>(step.getOperand(2))->uge(source->getArrayNumElements())) {
    return std::nullopt;
  }
  llvm::APInt offset(64, 0);
  return step.accumulateConstantOffset(types, offset) ? std::optional(offset.getSExtValue()) : std::nullopt;
}

// Whether a copy to or from there is checked alike as a whole and member by member.
bool is_within_own_memory(const llvm::Value* pointer, std::uint64_t size, const llvm::DataLayout& types) {
  llvm::APInt offset(64, 0);
  const llvm::Value* base = pointer->stripAndAccumulateConstantOffsets(types, offset, true);
  llvm::Type* type = nullptr;
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(base)) type = variable->getAllocatedType();
  if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(base)) type = parameter->getParamByValType();
  return type != nullptr && offset.ule(types.getTypeAllocSize(type)) &&
         size <= types.getTypeAllocSize(type) - offset.getZExtValue();
}

llvm::Value* reinterpret(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Type* type) {
  return type->isPointerTy() ? builder.CreateAddrSpaceCast(value, type) : builder.CreateBitCast(value, type);
}

class Split {
 public:
  explicit Split(llvm::AllocaInst& variable) : variable_(variable), types_(variable.getDataLayout()) {}

  bool is_possible() {
    llvm::Type* type = variable_.getAllocatedType();
    const std::uint64_t size = types_.getTypeAllocSize(type);
    if (!variable_.isStaticAlloca() || variable_.isArrayAllocation() || size > kLargestVariable) return false;
    if (!add_members(type, 0)) return false;
    pad_up_to(size);
    return find_uses(variable_, 0) && std::ranges::all_of(uses_, [&](Use& use) { return find_members(use); }) &&
           !is_used_out_of_scope();
  }

  void make(llvm::SmallVectorImpl<llvm::AllocaInst*>& parts) {
    llvm::IRBuilder<> builder(&variable_);
    const auto starts = lifetime_starts(variable_);
    for (Member& member : members_) {
      member.variable = parts.emplace_back(builder.CreateAlloca(member.type));
      for (llvm::Instruction* start : starts) llvm::IRBuilder<>(start).CreateLifetimeStart(member.variable);
    }
    for (const Use& use : uses_) {
      replace(use);
      use.instruction->eraseFromParent();
    }
    for (llvm::Instruction* leftover : leftovers_) leftover->eraseFromParent();
    variable_.eraseFromParent();
  }

 private:
  std::uint64_t end_of(const Member& member) const { return member.offset + types_.getTypeStoreSize(member.type); }

  void pad_up_to(std::uint64_t offset) {
    for (std::uint64_t at = 0; (at = members_.empty() ? 0 : end_of(members_.back())) < offset;) {
      const std::uint64_t size = std::min(std::bit_floor(offset - at), std::uint64_t{1} << std::countr_zero(at | 8));
      members_.push_back({at, llvm::IntegerType::get(variable_.getContext(), 8 * size)});
    }
  }

  bool add_members(llvm::Type* type, std::uint64_t offset) {
    if (types_.getTypeAllocSize(type) == 0) return true;
    if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
      return llvm::all_of(llvm::seq(structure->getNumElements()), [&](unsigned index) {
        return add_members(structure->getElementType(index),
                           offset + types_.getStructLayout(structure)->getElementOffset(index));
      });
    }
    if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
      type = llvm::ArrayType::get(vector->getElementType(), vector->getNumElements());
    if (type->isArrayTy()) {
      llvm::Type* element = type->getArrayElementType();
      return llvm::all_of(llvm::seq(type->getArrayNumElements()), [&](std::uint64_t index) {
        return add_members(element, offset + index * types_.getTypeAllocSize(element));
      });
    }
    pad_up_to(offset);
    members_.push_back({offset, type});
    return (type->isIntOrPtrTy() || type->isFloatingPointTy()) && types_.typeSizeEqualsStoreSize(type);
  }

  bool find_uses(llvm::Value& address, std::uint64_t offset) {
    for (const llvm::Use& use : address.uses()) {
      auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(user)) {
        const std::optional<std::int64_t> distance = fixed_offset(*step, types_);
        if (!distance || !find_uses(*user, offset + *distance)) return false;
      } else if (llvm::isa<llvm::AddrSpaceCastInst>(user)) {
        if (!find_uses(*user, offset)) return false;
      } else if (!user->isLifetimeStartOrEnd()) {
        uses_.push_back({user, use.getOperandNo(), offset});
        continue;
      }
      leftovers_.push_back(user);
    }
    return true;
  }

  // The use must cover whole members.
  bool take_members(Use& use, std::uint64_t size, llvm::MaybeAlign alignment) {
    Member* first = llvm::find_if(members_, [&](const Member& member) { return member.offset == use.offset; });
    Member* last =
        std::find_if(first, members_.end(), [&](const Member& member) { return end_of(member) == use.offset + size; });
    if (last == members_.end() || !llvm::isAligned(alignment.valueOrOne(), use.offset)) return false;
    use.members = {first, last + 1};
    return true;
  }

  bool find_members(Use& use) {
    if (use.instruction->isVolatile() || use.instruction->isAtomic()) return false;
    if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(use.instruction)) return find_in_block(use, *block);
    const bool is_store =
        llvm::isa<llvm::StoreInst>(use.instruction) && use.operand == llvm::StoreInst::getPointerOperandIndex();
    if (!is_store && !llvm::isa<llvm::LoadInst>(use.instruction)) return false;
    llvm::Type* type = llvm::getLoadStoreType(use.instruction);
    llvm::Type* scalar = type->getScalarType();
    return (scalar->isIntOrPtrTy() || scalar->isFloatingPointTy()) &&
           take_members(use, types_.getTypeStoreSize(type), llvm::getLoadStoreAlignment(use.instruction)) &&
           llvm::all_of(use.members, [&](const Member& member) {
             return member.type->isPointerTy() == scalar->isPointerTy() &&
                    types_.getTypeSizeInBits(member.type) == types_.getTypeSizeInBits(scalar);
           });
  }

  bool find_in_block(Use& use, const llvm::MemIntrinsic& block) {
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(block.getLength());
    if (length == nullptr) return false;
    const std::uint64_t size = length->getZExtValue();
    const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&block);
    if (copy == nullptr) {
      const auto* byte = llvm::dyn_cast<llvm::ConstantInt>(block.getArgOperand(1));
      return byte != nullptr && byte->isZero() && take_members(use, size, block.getDestAlign());
    }
    const auto is_same = [&](const Use& other) { return other.instruction == copy; };
    return llvm::count_if(uses_, is_same) == 1 &&
           is_within_own_memory(copy->getArgOperand(1 - use.operand), size, types_) &&
           take_members(use, size, copy->getParamAlign(use.operand));
  }

  // Follows each path from an end of the variable's lifetime to the next start.
  bool is_used_out_of_scope() {
    auto pending = lifetime_markers(variable_, llvm::Intrinsic::lifetime_end);
    const auto starts = lifetime_starts(variable_);
    llvm::SmallPtrSet<const llvm::BasicBlock*, 16> entered;
    while (!pending.empty()) {
      llvm::Instruction* from = pending.pop_back_val();
      const auto follows = [&](const llvm::Instruction* other) {
        return other->getParent() == from->getParent() && !other->comesBefore(from);
      };
      const llvm::Instruction* next_start = nullptr;
      for (const llvm::Instruction* start : starts) {
        if (follows(start) && (next_start == nullptr || start->comesBefore(next_start))) next_start = start;
      }
      for (const Use& use : uses_) {
        if (follows(use.instruction) && (next_start == nullptr || use.instruction->comesBefore(next_start)))
          return true;
      }
      if (next_start != nullptr) continue;
      for (llvm::BasicBlock* block : llvm::successors(from->getParent())) {
        if (entered.insert(block).second) pending.push_back(&block->front());
      }
    }
    return false;
  }

  static void replace(const Use& use) {
    llvm::IRBuilder<> builder(use.instruction);
    const auto load = [&](const Member& member) { return builder.CreateLoad(member.type, member.variable); };
    if (llvm::isa<llvm::LoadInst>(use.instruction)) {
      llvm::Type* type = use.instruction->getType();
      llvm::Value* value = llvm::Constant::getNullValue(type);
      for (const auto [index, member] : llvm::enumerate(use.members)) {
        llvm::Value* part = reinterpret(builder, load(member), type->getScalarType());
        value = type->isVectorTy() ? builder.CreateInsertElement(value, part, index) : part;
      }
      return use.instruction->replaceAllUsesWith(value);
    }
    for (const auto [index, member] : llvm::enumerate(use.members)) {
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(use.instruction)) {
        llvm::Value* value = store->getValueOperand();
        if (value->getType()->isVectorTy()) value = builder.CreateExtractElement(value, index);
        builder.CreateStore(reinterpret(builder, value, member.type), member.variable);
      } else if (llvm::isa<llvm::MemSetInst>(use.instruction)) {
        builder.CreateStore(llvm::Constant::getNullValue(member.type), member.variable);
      } else {
        const auto* copy = llvm::cast<llvm::MemTransferInst>(use.instruction);
        const std::uint64_t offset = member.offset - use.offset;
        llvm::Value* other = builder.CreatePtrAdd(copy->getArgOperand(1 - use.operand), builder.getInt64(offset));
        const llvm::Align alignment = llvm::commonAlignment(copy->getParamAlign(1 - use.operand).valueOrOne(), offset);
        use.operand == 0
            ? builder.CreateStore(builder.CreateAlignedLoad(member.type, other, alignment), member.variable)
            : builder.CreateAlignedStore(load(member), other, alignment);
      }
    }
  }

  llvm::AllocaInst& variable_;
  const llvm::DataLayout& types_;
  llvm::SmallVector<Member> members_;
  llvm::SmallVector<Use> uses_;
  llvm::SmallVector<llvm::Instruction*> leftovers_;  // addresses and markers, each after its own users
};

// An index that was passed to a function is now a constant, or a cast of one.
void fold_indices(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!llvm::isa<llvm::SExtInst, llvm::ZExtInst, llvm::TruncInst>(instruction) ||
        !llvm::isa<llvm::ConstantInt>(instruction.getOperand(0))) {
      continue;
    }
    instruction.replaceAllUsesWith(llvm::ConstantFoldInstruction(&instruction, function.getDataLayout()));
    instruction.eraseFromParent();
  }
}

}  // namespace

// One variable may hold the address of another, which can be split once the first is gone.
void split_variables(llvm::Function& function) {
  for (bool has_more = true; std::exchange(has_more, false);) {
    fold_indices(function);
    llvm::SmallVector<llvm::AllocaInst*> variables;
    for (llvm::Instruction& instruction : function.getEntryBlock()) {
      if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) variables.push_back(variable);
    }
    llvm::SmallVector<llvm::AllocaInst*> parts;
    for (llvm::AllocaInst* variable : variables) {
      Split split(*variable);
      if (!split.is_possible()) continue;
      split.make(parts);
      has_more = true;
    }
    if (has_more) promote(function, parts);
  }
}

}  // namespace refcl::compiler::instrument
