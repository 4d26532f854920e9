// The rules by which shapes follow from shapes. Each guess that is made here has its condition in guards.cpp.
#include "compiler/vectorize/shape.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include "compiler/ir/sub_group_intrinsics.hpp"
#include "compiler/vectorize/instructions.hpp"
#include "compiler/vectorize/variation_hooks.hpp"

namespace refcl::compiler::vectorize {
namespace {

constexpr const char* kShapeMetadata = "refcl.shape";

// A guarded value's lanes are computed anew wherever they are needed, so long chains of them would cost much code.
constexpr unsigned kDeepestGuard = 16;

// Arithmetic on strides wraps, as that on the values does.
struct Stride {
  std::uint64_t value;
  bool needs_guard = false;
  bool is_risky = false;
};

std::optional<std::int64_t> constant(const llvm::Value* value) {
  const auto* number = llvm::dyn_cast<llvm::ConstantInt>(value);
  return number != nullptr ? number->getValue().trySExtValue() : std::nullopt;
}

unsigned bits_of(const llvm::Value* value) {
  return value->getType()->isPointerTy() ? 64 : value->getType()->getScalarSizeInBits();
}

bool can_have_stride(const llvm::Value* value) {
  return value->getType()->isIntOrPtrTy() && bits_of(value) >= 8 && bits_of(value) <= 64;
}

bool is_counter(const llvm::Value* value) {
  if (llvm::isa<llvm::CastInst>(value)) value = llvm::cast<llvm::CastInst>(value)->getOperand(0);
  const auto* sum = llvm::dyn_cast<llvm::AddOperator>(value);
  return llvm::isa<llvm::PHINode>(value) ||
         (sum != nullptr && llvm::any_of(sum->operands(), llvm::IsaPred<llvm::PHINode>));
}

// For an instruction with no varying operand, and one at least that is not the same in a row.
class StrideRules {
 public:
  StrideRules(const llvm::Instruction& instruction, ShapeOf shape_of, unsigned width)
      : instruction_(instruction), shape_of_(shape_of), width_(width) {}

  std::optional<Stride> apply() const {
    if (const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&instruction_)) return of_comparison(*comparison);
    if (!can_have_stride(&instruction_)) return std::nullopt;
    if (const auto* address = llvm::dyn_cast<llvm::GEPOperator>(&instruction_)) return of_address(*address);
    if (llvm::isa<llvm::SelectInst>(instruction_)) return of_selection();
    const bool is_extreme = llvm::isa<llvm::MinMaxIntrinsic>(instruction_);
    if (!is_extreme && !llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::FreezeInst>(instruction_)) {
      return std::nullopt;
    }
    if (llvm::isa<llvm::CastInst>(instruction_) && operand(0)->getType()->isIntegerTy(1)) return Stride{0};
    if (!can_have_stride(operand(0))) return std::nullopt;
    if (instruction_.getNumOperands() == 1) return of_cast();
    if (stride(0) == 0 && stride(1) == 0) return Stride{0};
    if (std::optional<Stride> exact = is_extreme ? std::nullopt : of_linear()) return exact;

    const unsigned moving = instruction_.isCommutative() && stride(0) == 0 ? 1 : 0;
    if (stride(1 - moving) != 0 || !has_short_span(moving)) return std::nullopt;
    return is_extreme ? Stride{stride(moving), true} : guess(moving);
  }

 private:
  const llvm::Value* operand(unsigned index) const { return instruction_.getOperand(index); }
  std::uint64_t stride(unsigned index) const { return shape_of_(operand(index)).stride; }
  std::uint64_t step(unsigned index) const { return std::min(stride(index), -stride(index)); }

  // The conditions compare the first lane with the last, which tells of those between only if a row cannot wrap around.
  bool has_short_span(unsigned index) const {
    return step(index) <= (std::uint64_t{1} << (bits_of(operand(index)) - 1)) / width_;
  }

  std::optional<Stride> of_address(const llvm::GEPOperator& address) const {
    llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> scales;
    llvm::APInt fixed(64, 0);
    if (!address.collectOffset(instruction_.getDataLayout(), 64, scales, fixed)) return std::nullopt;
    std::uint64_t total = stride(0);
    for (const auto& [index, scale] : scales) {
      if (bits_of(index) != 64 && shape_of_(index).stride != 0) return std::nullopt;
      total += shape_of_(index).stride * scale.getZExtValue();
    }
    return Stride{total};
  }

  // All lanes are on one side of a bound that is seldom crossed, as that of a buffer is, or the edge of a grid in
  // `x == 0 ? here : here - 1`.
  std::optional<Stride> of_comparison(const llvm::ICmpInst& comparison) const {
    const bool is_foreseen = llvm::any_of(comparison.users(), [&](const llvm::User* user) {
      if (expected_condition(*llvm::cast<llvm::Instruction>(user))) return comparison.isRelational();
      return llvm::isa<llvm::SelectInst, llvm::ZExtInst, llvm::SExtInst>(user) && can_have_stride(user);
    });
    if (!is_foreseen || !operand(0)->getType()->isIntegerTy()) return std::nullopt;
    const unsigned moving = stride(0) == 0 ? 1 : 0;
    if (!can_have_stride(operand(0)) || stride(1 - moving) != 0 || !has_short_span(moving)) return std::nullopt;
    return Stride{0, true};
  }

  std::optional<Stride> of_selection() const {
    if (has_stride_either_way(instruction_, shape_of_)) return Stride{stride(1)};
    const std::optional<bool> expected = likely_side(instruction_, shape_of_);
    const bool is_risky = shape_of_(operand(0)).is_same_in_row() && !expected_condition(instruction_);
    return expected ? std::optional(Stride{stride(*expected ? 1 : 2), true, is_risky}) : std::nullopt;
  }

  std::optional<Stride> of_cast() const {
    if (stride(0) == 0 || bits_of(&instruction_) <= bits_of(operand(0))) return Stride{stride(0)};
    if (!llvm::isa<llvm::SExtInst, llvm::ZExtInst>(instruction_) || !has_short_span(0)) return std::nullopt;
    return Stride{stride(0), true};
  }

  std::optional<Stride> of_linear() const {
    const std::optional<std::int64_t> right = constant(operand(1));
    switch (instruction_.getOpcode()) {
      case llvm::Instruction::Add: return Stride{stride(0) + stride(1)};
      case llvm::Instruction::Sub: return Stride{stride(0) - stride(1)};
      case llvm::Instruction::Or:
        if (llvm::cast<llvm::PossiblyDisjointInst>(instruction_).isDisjoint()) return Stride{stride(0) + stride(1)};
        break;
      case llvm::Instruction::Xor:
        if (right == -1) return Stride{-stride(0)};
        break;
      case llvm::Instruction::Mul:
        if (right) return Stride{stride(0) * *right};
        break;
      case llvm::Instruction::Shl:
        if (right && *right >= 0 && *right < bits_of(&instruction_)) return Stride{stride(0) << *right};
        break;
      default: break;
    }
    return std::nullopt;
  }

  // Division, masking and shifting leave a row alone, or make it one value, unless it straddles a boundary.
  // Where the boundaries are known to be closer than a row is long, it always would.
  std::optional<Stride> guess(unsigned moving) const {
    const std::optional<std::int64_t> other = constant(operand(1 - moving));
    const std::uint64_t span = step(moving) * width_;
    const std::uint64_t changing = (llvm::PowerOf2Ceil(span) - 1) & ~bits_below_stride(stride(moving));
    const auto when = [&](bool is_likely, std::uint64_t value) {
      return is_likely ? std::optional(Stride{value, true, !other}) : std::nullopt;
    };
    const bool divides_widely = static_cast<std::int64_t>(stride(0)) > 0 && (!other || *other >= std::int64_t(span));
    switch (instruction_.getOpcode()) {
      case llvm::Instruction::And:
        if (other && (*other & changing) == 0) return Stride{0, true};
        return when(!other || (*other & changing) == changing, stride(moving));
      // A counter's factor is guessed to be 1, as a BLAS increment usually is.
      case llvm::Instruction::Mul: return when(is_counter(operand(moving)), stride(moving));
      case llvm::Instruction::Or:
      case llvm::Instruction::Xor: return when(!other || (*other & changing) == 0, stride(moving));
      case llvm::Instruction::UDiv:
      case llvm::Instruction::SDiv: return when(divides_widely, 0);
      case llvm::Instruction::URem:
      case llvm::Instruction::SRem: return when(divides_widely, stride(0));
      case llvm::Instruction::LShr:
      case llvm::Instruction::AShr:
        if (!other) return when(moving == 0, 0);
        if (*other < 0 || *other >= bits_of(&instruction_)) return std::nullopt;
        if (llvm::countr_zero(stride(0)) >= *other) {
          return when(true, static_cast<std::int64_t>(stride(0)) >> *other);
        }
        return when(changing >> *other == 0, 0);
      default: return std::nullopt;
    }
  }

  const llvm::Instruction& instruction_;
  const ShapeOf shape_of_;
  const unsigned width_;
};

// Whether each work-item must do it for itself, whatever its operands.
bool acts_for_each_item(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::FenceInst>(instruction)) return false;
  return instruction.isAtomic() || (llvm::isa<llvm::CallInst>(instruction) && instruction.mayReadOrWriteMemory());
}

// Of a sub-group intrinsic, in a tile that is a sub-group.
bool is_same_in_sub_group(const llvm::Instruction& instruction, ShapeOf shape_of, const Tile& tile) {
  if (!is_sub_group_call(instruction)) return true;
  const llvm::Value* argument = instruction.getOperand(kCallArgument);
  switch (operation_of(instruction)->action) {
    case REFCL_SHUFFLE: return shape_of(argument).is_uniform();
    case REFCL_REDUCE_CLUSTERS: return constant(argument) == tile.width;
    case REFCL_SCAN_INCLUSIVE:
    case REFCL_SCAN_EXCLUSIVE: return false;
    default: return true;
  }
}

std::optional<Shape> noted_shape(const llvm::Instruction& instruction) {
  const llvm::MDNode* note = instruction.getMetadata(kShapeMetadata);
  if (note == nullptr) return std::nullopt;
  const auto number = [&](unsigned index) {
    return llvm::mdconst::extract<llvm::ConstantInt>(note->getOperand(index))->getSExtValue();
  };
  return Shape{.by_row = number(0) != 0, .stride = number(1)};
}

}  // namespace

Shape infer_shape(const llvm::Instruction& instruction, ShapeOf shape_of, const Tile& tile) {
  if (const std::optional<Shape> noted = noted_shape(instruction)) {
    return {.by_row = noted->by_row && tile.rows > 1, .stride = noted->stride};
  }
  if (tile.is_sub_group && is_sub_group_intrinsic(instruction) && is_same_in_sub_group(instruction, shape_of, tile))
    return {};
  if (is_uniform_hook(instruction)) return {};
  if (acts_for_each_item(instruction) || llvm::isa<llvm::AllocaInst>(instruction)) return Shape::varying(tile.rows > 1);

  Shape shape;
  bool is_same_in_row = true;
  for (const llvm::Value* operand : instruction.operand_values()) {
    const Shape input = shape_of(operand);
    shape.kind = std::max(shape.kind, input.kind);
    shape.by_row |= input.by_row;
    shape.is_risky |= input.is_risky;
    shape.depth = std::max(shape.depth, input.depth);
    is_same_in_row &= input.is_same_in_row();
  }
  // A function may never return, or may crash, for the operands of a row that has no active lane.
  if (shape.by_row && is_real_call(instruction)) return Shape::varying(true);
  if (is_same_in_row) return shape;
  if (shape.is_varying() || shape.depth == kDeepestGuard) return Shape::varying(shape.by_row);
  const std::optional<Stride> stride = StrideRules(instruction, shape_of, tile.width).apply();
  if (!stride) return Shape::varying(shape.by_row);
  shape.stride = llvm::SignExtend64(stride->value, bits_of(&instruction));
  if (stride->needs_guard) shape.kind = Shape::Kind::guarded;
  shape.is_risky |= stride->is_risky;
  if (shape.is_guarded()) ++shape.depth;
  return shape;
}

bool has_stride_either_way(const llvm::Instruction& selection, ShapeOf shape_of) {
  return (shape_of(selection.getOperand(0)).is_same_in_row() || !expected_condition(selection)) &&
         shape_of(selection.getOperand(1)).stride == shape_of(selection.getOperand(2)).stride;
}

std::optional<bool> likely_side(const llvm::Instruction& selection, ShapeOf shape_of) {
  if (const std::optional<bool> expected = expected_condition(selection)) return expected;
  // The side that rises is preferred to one that falls, as beyond a mirrored edge or in a division by -1, and either to
  // one that stands still.
  const auto rank = [&](unsigned side) {
    const std::int64_t stride = shape_of(selection.getOperand(side)).stride;
    return stride > 0 ? 2 : stride < 0 ? 1 : 0;
  };
  return rank(1) != rank(2) ? std::optional(rank(1) > rank(2)) : std::nullopt;
}

void note_shape(llvm::Instruction& instruction, const Shape& shape) {
  llvm::LLVMContext& context = instruction.getContext();
  const auto number = [&](std::int64_t value) {
    return llvm::ConstantAsMetadata::get(llvm::ConstantInt::getSigned(llvm::Type::getInt64Ty(context), value));
  };
  instruction.setMetadata(kShapeMetadata, llvm::MDNode::get(context, {number(shape.by_row), number(shape.stride)}));
}

}  // namespace refcl::compiler::vectorize
