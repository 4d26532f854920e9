// How each operation passes its operands' states on.
//
// States move with the bits through whatever only rearranges them. Whatever computes makes its result derived, lane by
// lane, except where a good operand alone decides the result, as in `x & 0`.
#include <llvm/IR/PatternMatch.h>

#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/hazards.hpp"
#include "compiler/instrument/steps.hpp"
#include "compiler/instrument/value_states.hpp"
#include "compiler/ir/sub_group_intrinsics.hpp"

namespace refcl::compiler::instrument {
namespace {

using llvm::Instruction;
using llvm::Value;

llvm::Constant* zero_like(const Value* value) { return llvm::Constant::getNullValue(value->getType()); }

// Whether the value is likely to be a word in which room has been made for a field.
bool has_room_for_field(const Value* value, unsigned depth = 0) {
  constexpr unsigned kDeepest = 4;
  const auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(value);
  if (operation == nullptr) return false;
  if (operation->getOpcode() == Instruction::Or)
    return depth < kDeepest &&
           llvm::any_of(
               operation->operand_values(), [&](const Value* part) { return has_room_for_field(part, depth + 1); });
  return operation->isShift() || operation->getOpcode() == Instruction::And;
}

class Propagation {
 public:
  Propagation(const Frame& frame, const ValueStates& states, Instruction& instruction)
      : frame_(frame),
        states_(states),
        instruction_(instruction),
        type_(instruction.getType()),
        builder_(&instruction) {}

  States run() {
    switch (instruction_.getOpcode()) {
      case Instruction::Freeze: return is_unwritten_value(instruction_) ? unassigned() : states(0);
      case Instruction::Trunc:
      case Instruction::ZExt:
      case Instruction::SExt:
      case Instruction::PtrToInt:
      case Instruction::IntToPtr:
      case Instruction::AddrSpaceCast: return through_resizing();
      case Instruction::BitCast: return through_reinterpretation();
      case Instruction::Select: return chosen_by(states(0), select(value(0), states(1), states(2)));
      case Instruction::ExtractElement:
        return chosen_by(states(1), each_plane([&](Plane plane) { return extract(states(0)[plane], value(1)); }));
      case Instruction::InsertElement: return through_insertion();
      case Instruction::ShuffleVector: return through_shuffle();
      case Instruction::And:
      case Instruction::Or:
      case Instruction::Xor: return through_bitwise();
      case Instruction::Add:
      case Instruction::Sub:
      case Instruction::Mul: return through_carries();
      case Instruction::Shl:
      case Instruction::LShr:
      case Instruction::AShr: return through_shift();
      case Instruction::UDiv:
      case Instruction::URem: return through_unsigned_division();
      case Instruction::ICmp: return through_comparison(llvm::cast<llvm::ICmpInst>(instruction_));
      case Instruction::Call: return through_call(llvm::cast<llvm::CallInst>(instruction_));
      default: return from(instruction_.operands());
    }
  }

 private:
  Value* value(unsigned index) const { return instruction_.getOperand(index); }
  States states(unsigned index) const { return states_.of(value(index)); }
  llvm::Type* unset_type() const { return plane_type(kUnset, type_); }

  // An integer or a floating-point operand, with the type of the result's unset bits.
  Value* bits_of(Value* operand) {
    return operand->getType()->isIntOrIntVectorTy() ? builder_.CreateSExt(operand, unset_type())
                                                    : builder_.CreateBitCast(operand, unset_type());
  }

  static States each_plane(llvm::function_ref<Value*(Plane)> make) {
    States result;
    for (const Plane plane : kPlanes) result[plane] = make(plane);
    return result;
  }

  States from(llvm::iterator_range<llvm::Use*> operands) {
    llvm::SmallVector<States> inputs;
    for (Value* operand : operands) inputs.push_back(states_.of(operand));
    return derive(builder_, type_, inputs);
  }

  States chosen_by(const States& choice, const States& moved) {
    const States derived = derive(builder_, type_, choice);
    return each_plane([&](Plane plane) { return merge(builder_, plane, moved[plane], derived[plane]); });
  }

  States select(Value* condition, const States& one, const States& other) {
    return each_plane([&](Plane plane) {
      return one[plane] == other[plane] ? one[plane] : builder_.CreateSelect(condition, one[plane], other[plane]);
    });
  }

  // An index beyond the vector would give poison.
  Value* extract(Value* lanes, Value* index) {
    if (is_zero(lanes)) return llvm::Constant::getNullValue(lanes->getType()->getScalarType());
    Value* count = llvm::ConstantInt::get(index->getType(), spir::component_count(*lanes->getType()));
    return builder_.CreateExtractElement(lanes, builder_.CreateURem(index, count));
  }

  States unassigned() const {
    States result = States::clean(type_);
    result[kUnset] = llvm::Constant::getAllOnesValue(unset_type());
    result[kCause] = llvm::ConstantInt::get(result[kCause]->getType(), abi::check::kUnassigned);
    return frame_.checks.initialization ? result : States::clean(type_);
  }

  States through_resizing() {
    States result = states(0);
    result[kUnset] =
        builder_.CreateIntCast(result[kUnset], unset_type(), instruction_.getOpcode() == Instruction::SExt);
    return result;
  }

  States through_reinterpretation() {
    const States input = states(0);
    if (!llvm::CastInst::isBitCastable(input[kUnset]->getType(), unset_type())) return from(instruction_.operands());
    return each_plane([&](Plane plane) {
      return plane == kUnset ? builder_.CreateBitCast(input[plane], unset_type())
                             : regroup(builder_, plane, input[plane], type_);
    });
  }

  States through_insertion() {
    return chosen_by(states(2), each_plane([&](Plane plane) -> Value* {
                       if (is_zero(states(0)[plane]) && is_zero(states(1)[plane])) return states(0)[plane];
                       Value* lanes = builder_.CreateInsertElement(states(0)[plane], states(1)[plane], value(2));
                       return llvm::isa<llvm::Constant>(value(2)) ? lanes : builder_.CreateFreeze(lanes);
                     }));
  }

  // Lanes that come from nowhere, like the fourth of a 3-component vector, count as written.
  States through_shuffle() {
    const llvm::ArrayRef<int> mask = llvm::cast<llvm::ShuffleVectorInst>(instruction_).getShuffleMask();
    llvm::SmallVector<int> defined;
    for (const auto [lane, source] : llvm::enumerate(mask))
      defined.push_back(static_cast<int>(source >= 0 ? lane : mask.size()));
    return each_plane([&](Plane plane) {
      Value* lanes = builder_.CreateShuffleVector(states(0)[plane], states(1)[plane], mask);
      return llvm::is_contained(mask, llvm::PoisonMaskElem)
                 ? builder_.CreateShuffleVector(lanes, zero_like(lanes), defined)
                 : lanes;
    });
  }

  // The causes and marks of two operands, either of which alone decides the result if it is good and equals
  // `absorbing`.
  States inherited_unless(llvm::Constant* absorbing) {
    const auto unless_absorbed = [&](Plane plane, unsigned index) {
      Value* own = states(index)[plane];
      if (is_zero(own)) return own;
      Value* absorbs = builder_.CreateICmpEQ(value(1 - index), absorbing);
      if (is_zero(absorbs)) return own;
      return builder_.CreateSelect(builder_.CreateAnd(absorbs, builder_.CreateIsNull(states(1 - index)[plane])),
                                   zero_like(own), own);
    };
    States result = States::clean(type_);
    for (const Plane plane : {kCause, kMarks})
      result[plane] = merge(builder_, plane, unless_absorbed(plane, 0), unless_absorbed(plane, 1));
    return result;
  }

  States inherited() {
    States result = States::clean(type_);
    inherit(builder_, result, states(0));
    inherit(builder_, result, states(1));
    return result;
  }

  // In the lanes where `unset` is not zero.
  void note_masking(States& result, Value* unset) {
    if (is_zero(unset)) return;
    Value* cause = result[kCause];
    const auto number = [&](abi::check::Cause value) { return llvm::ConstantInt::get(cause->getType(), value); };
    Value* masked =
        builder_.CreateSelect(builder_.CreateICmpULT(cause, number(abi::check::kUnassigned)),
                              number(abi::check::kCopiedAndMasked), number(abi::check::kUnassignedAndMasked));
    result[kCause] =
        merge(builder_, kCause, cause, builder_.CreateSelect(builder_.CreateIsNull(unset), number(0), masked));
  }

  // Putting a field into a word only moves the word's other bits.
  void forgive_masking(States& result) {
    Value* cause = result[kCause];
    if (is_zero(result[kUnset]) || is_zero(cause)) return;
    const auto replace = [&](abi::check::Cause masked, abi::check::Cause moved) {
      result[kCause] =
          builder_.CreateSelect(builder_.CreateICmpEQ(cause, llvm::ConstantInt::get(cause->getType(), masked)),
                                llvm::ConstantInt::get(cause->getType(), moved), result[kCause]);
    };
    replace(abi::check::kCopiedAndMasked, abi::check::kCopied);
    replace(abi::check::kUnassignedAndMasked, abi::check::kUnassigned);
  }

  States through_bitwise() {
    using namespace llvm::PatternMatch;
    Value* word = nullptr;
    Value* field = nullptr;
    Value* mask = nullptr;
    if (match(&instruction_, m_c_Xor(m_Value(word), m_c_And(m_c_Xor(m_Deferred(word), m_Value(field)), m_Value(mask)))))
      return through_bit_selection(word, field, mask);

    const bool is_and = instruction_.getOpcode() == Instruction::And;
    const bool is_xor = instruction_.getOpcode() == Instruction::Xor;
    States result = is_xor
                        ? inherited()
                        : inherited_unless(is_and ? zero_like(&instruction_) : llvm::Constant::getAllOnesValue(type_));
    result[kUnset] = merge(builder_, kUnset, states(0)[kUnset], states(1)[kUnset]);
    for (unsigned index = 0; index < 2 && !is_xor && !is_zero(result[kUnset]); ++index) {
      Value* lets_through = is_and ? bits_of(value(index)) : builder_.CreateNot(bits_of(value(index)));
      result[kUnset] = builder_.CreateAnd(result[kUnset], merge(builder_, kUnset, lets_through, states(index)[kUnset]));
    }
    if (is_xor) {
      blame_unset_lanes(builder_, result, abi::check::kDerived);
    } else if (is_and) {
      note_masking(result, result[kUnset]);
    } else {
      Value* bare = zero_like(result[kUnset]);
      for (unsigned index = 0; index < 2; ++index) {
        if (!has_room_for_field(value(index))) bare = merge(builder_, kUnset, bare, states(index)[kUnset]);
      }
      if (has_room_for_field(value(0)) || has_room_for_field(value(1))) forgive_masking(result);
      if (!is_zero(bare)) note_masking(result, builder_.CreateAnd(bare, result[kUnset]));
    }
    return result;
  }

  States through_bit_selection(Value* one, Value* other, Value* choice) {
    Value* mask = bits_of(choice);
    const auto taken = [&](Value* source, Value* bits) {
      return each_plane([&](Plane plane) {
        Value* own = states_.of(source)[plane];
        if (is_zero(own)) return own;
        return plane == kUnset ? builder_.CreateAnd(own, bits)
                               : builder_.CreateSelect(builder_.CreateIsNull(bits), zero_like(own), own);
      });
    };
    const States first = taken(one, builder_.CreateNot(mask));
    const States second = taken(other, mask);
    States result = each_plane([&](Plane plane) { return merge(builder_, plane, first[plane], second[plane]); });
    forgive_masking(result);
    return chosen_by(states_.of(choice), result);
  }

  // A bit affects only the bits above it, and in a product only from a good factor's lowest one upwards.
  States through_carries() {
    const bool is_product = instruction_.getOpcode() == Instruction::Mul;
    States result = is_product ? inherited_unless(zero_like(&instruction_)) : inherited();
    Value* unset = result[kUnset];
    bool is_blamed = true;
    for (unsigned index = 0; index < 2; ++index) {
      Value* own = states(index)[kUnset];
      if (is_zero(own)) continue;
      is_blamed = is_blamed && states(index).is_derived;
      if (is_product) {
        Value* is_open = builder_.CreateSExt(builder_.CreateIsNotNull(states(1 - index)[kUnset]), unset_type());
        own = builder_.CreateMul(own, upwards(merge(builder_, kUnset, bits_of(value(1 - index)), is_open)));
      }
      unset = merge(builder_, kUnset, unset, own);
    }
    result[kUnset] = upwards(unset);
    if (!is_blamed) blame_unset_lanes(builder_, result, abi::check::kDerived);
    result.is_derived = true;
    return result;
  }

  Value* upwards(Value* bits) { return builder_.CreateOr(bits, builder_.CreateNeg(bits)); }

  States through_shift() {
    if (type_ != unset_type()) return from(instruction_.operands());
    States result = states(0);
    if (!is_zero(result[kUnset])) {
      const auto shift = static_cast<Instruction::BinaryOps>(instruction_.getOpcode());
      result[kUnset] = builder_.CreateBinOp(shift, result[kUnset], value(1));
    }
    if (!result.is_derived) note_masking(result, result[kUnset]);
    return chosen_by(states(1), result);
  }

  // By a power of two, it is a shift or a mask.
  States through_unsigned_division() {
    const llvm::APInt* divisor = nullptr;
    if (!llvm::PatternMatch::match(value(1), llvm::PatternMatch::m_Power2(divisor)) || type_ != unset_type())
      return from(instruction_.operands());
    States result = states(0);
    result[kUnset] = instruction_.getOpcode() == Instruction::UDiv
                         ? builder_.CreateLShr(result[kUnset], divisor->logBase2())
                         : builder_.CreateAnd(result[kUnset], *divisor - 1);
    if (!result.is_derived) blame_unset_lanes(builder_, result, abi::check::kDerived);
    return result;
  }

  // One good bit in which they differ shows that two numbers are unequal.
  States through_comparison(const llvm::ICmpInst& comparison) {
    States word = states(0);
    if (!comparison.isEquality() || !llvm::isa<llvm::Constant>(value(1)) ||
        !value(0)->getType()->isIntOrIntVectorTy() || value(0)->getType() != word[kUnset]->getType() ||
        word.is_derived || is_zero(word[kUnset])) {
      return from(instruction_.operands());
    }
    Value* difference = builder_.CreateAnd(builder_.CreateXor(value(0), value(1)), builder_.CreateNot(word[kUnset]));
    word[kUnset] = builder_.CreateSelect(builder_.CreateIsNull(difference), word[kUnset], zero_like(word[kUnset]));
    return derive(builder_, type_, word);
  }

  // The function moves the unset bits just as it moves the others.
  States through_moves(llvm::CallInst& call, unsigned count) {
    States result = States::clean(type_);
    Values unset;
    for (unsigned index = 0; index < count; ++index) {
      inherit(builder_, result, states(index));
      unset.push_back(states(index)[kUnset]);
    }
    if (!llvm::all_of(unset, is_zero)) result[kUnset] = call_again(call, unset);
    return chosen_by(from(llvm::drop_begin(call.args(), count)), result);
  }

  States through_call(llvm::CallInst& call) {
    if (const std::optional<Marker> marker = as_marker(call)) return through_marker(*marker);
    const Builtin& builtin = builtin_of(call);
    switch (builtin.kind) {
      case Kind::selection: {
        Value* is_second = type_->isVectorTy() ? builder_.CreateIsNeg(value(2)) : builder_.CreateIsNotNull(value(2));
        return chosen_by(states(2), select(is_second, states(1), states(0)));
      }
      case Kind::bit_selection: return through_bit_selection(value(0), value(1), value(2));
      case Kind::shuffle: return through_shuffle_function(call);
      case Kind::broadcast:
      case Kind::exchange: return through_exchange(call, std::max(builtin.moved_arguments, 1U));
      case Kind::ballot:
      case Kind::reduction: return through_reduction(call, builtin);
      default: break;
    }
    if (builtin.moved_arguments != 0 && value(0)->getType()->isIntOrIntVectorTy())
      return through_moves(call, builtin.moved_arguments);
    States result = from(call.args());
    if (builtin.mixes_components)
      result[kMarks] = spread(builder_, kMarks, fold(builder_, kMarks, result[kMarks]), type_);
    return result;
  }

  States through_marker(const Marker& marker) {
    States result = states_.of(marker.value);
    const auto add = [&](Plane plane, std::uint64_t number) {
      llvm::Type* type = result[plane]->getType();
      Value* added =
          builder_.CreateSelect(marker.is_open, llvm::ConstantInt::get(type, number), zero_like(result[plane]));
      result[plane] = merge(builder_, plane, result[plane], added);
    };
    if (marker.gives_cause(frame_.checks)) add(kCause, frame_.catalog.cause(*marker.hazard, instruction_));
    if (frame_.checks.marks) add(kMarks, marker.marks);
    return result;
  }

  States through_shuffle_function(llvm::CallInst& call) {
    Value* indices = value(call.arg_size() - 1);
    const unsigned width = spir::component_count(*value(0)->getType());
    const auto lane_of = [&](Plane plane, unsigned lane) {
      Value* index = builder_.CreateExtractElement(indices, lane);
      Value* first = extract(states(0)[plane], index);
      if (call.arg_size() == 2) return first;
      return builder_.CreateSelect(builder_.CreateIsNull(builder_.CreateAnd(index, width)), first,
                                   extract(states(1)[plane], index));
    };
    return chosen_by(states_.of(indices), each_plane([&](Plane plane) {
                       Value* lanes = llvm::Constant::getNullValue(plane_type(plane, type_));
                       if (is_zero(states(0)[plane]) && is_zero(states(call.arg_size() - 2)[plane])) return lanes;
                       for (unsigned lane = 0; lane < spir::component_count(*type_); ++lane)
                         lanes = builder_.CreateInsertElement(lanes, lane_of(plane, lane), lane);
                       return lanes;
                     }));
  }

  Value* call_again(llvm::CallInst& call, llvm::ArrayRef<Value*> first_arguments) {
    auto* copy = llvm::cast<llvm::CallInst>(builder_.Insert(call.clone()));
    for (const auto [index, argument] : llvm::enumerate(first_arguments)) copy->setArgOperand(index, argument);
    return copy;
  }

  // The function moves each plane just as it moves the values of its first arguments: a piece of their size at a time.
  States through_exchange(llvm::CallInst& call, unsigned count) {
    const States moved = each_plane([&](Plane plane) -> Value* {
      llvm::Type* type = plane_type(plane, type_);
      Value* result = llvm::Constant::getNullValue(type);
      if (is_zero(states(0)[plane]) && is_zero(states(count - 1)[plane])) return result;
      for (unsigned shift = 0; shift < type->getScalarSizeInBits(); shift += type_->getScalarSizeInBits()) {
        Values pieces;
        for (unsigned index = 0; index < count; ++index) {
          Value* piece = builder_.CreateZExtOrTrunc(builder_.CreateLShr(states(index)[plane], shift), unset_type());
          pieces.push_back(builder_.CreateBitCast(piece, type_));
        }
        Value* piece = builder_.CreateZExtOrTrunc(builder_.CreateBitCast(call_again(call, pieces), unset_type()), type);
        result = builder_.CreateOr(builder_.CreateShl(piece, shift), result);
      }
      return result;
    });
    return chosen_by(from(llvm::drop_begin(call.args(), count)), moved);
  }

  // Whether any of the active work-items whose values went into this one's result has the flag.
  Value* any_operand_has(llvm::CallInst& call, builtins::Operands operands, Value* flag) {
    using builtins::Operands;
    const refcl_sub_group_action action = operands == Operands::all         ? REFCL_REDUCE
                                          : operands == Operands::cluster   ? REFCL_REDUCE_CLUSTERS
                                          : operands == Operands::up_to_own ? REFCL_SCAN_INCLUSIVE
                                                                            : REFCL_SCAN_EXCLUSIVE;
    // The size of the sub-group only sets the order of a reduction.
    Value* size = operands == Operands::cluster ? call.getArgOperand(1) : builder_.getInt32(0);
    return builder_.CreateIsNotNull(call_sub_group(builder_, builder_.CreateZExt(flag, builder_.getInt8Ty()), size,
                                                   REFCL_SUB_GROUP_OPERATION(action, REFCL_OR, REFCL_UNSIGNED, 1)));
  }

  // The same reduction of flags tells each work-item whether a flagged value went into its result.
  Value* reduce_flags(llvm::CallInst& call, const Builtin& builtin, Value* flag) {
    if (is_zero(flag)) return flag;
    if (builtin.is_partial) return any_operand_has(call, builtin.operands, flag);
    const bool keeps_least = builtin.reduction == builtins::Reduction::minimum;
    Value* is_one = keeps_least ? builder_.CreateNot(flag) : flag;
    Value* zero = zero_like(&call);
    if (type_->isIntegerTy()) {
      Value* total = call_again(call, builder_.CreateZExt(is_one, type_));
      if (builtin.reduction == builtins::Reduction::sum) return builder_.CreateICmpNE(total, zero);
      return keeps_least ? builder_.CreateICmpEQ(total, zero) : builder_.CreateICmpSGT(total, zero);
    }
    Value* total = call_again(call, builder_.CreateUIToFP(is_one, type_));
    return keeps_least ? builder_.CreateFCmpOEQ(total, zero) : builder_.CreateFCmpOGT(total, zero);
  }

  // Which cause and marks those are, the work-items tell each other through the checker.
  States through_reduction(llvm::CallInst& call, const Builtin& builtin) {
    constexpr unsigned kMarksShift = 16;
    const States input = states(0);
    States result = States::clean(type_);
    Value* is_hazard = builder_.CreateICmpUGE(input[kCause], builder_.getInt16(abi::check::kLeastHazard));
    Value* is_open = merge(builder_, kMarks, is_hazard, builder_.CreateIsNotNull(input[kMarks]));
    if (!is_zero(is_open)) {
      Value* site = frame_.site(Operation::call, call);
      const auto pool_if = [&](Value* condition, Value* own) {
        return either(
                   builder_, builder_.CreateNot(condition), [&] { return Values{builder_.getInt32(0)}; },
                   [&] { return Values{frame_.report(builder_, hook::pool, {site, own})}; })
            .front();
      };
      Value* cause = builder_.CreateSelect(is_hazard, input[kCause], builder_.getInt16(0));
      Value* marks = builder_.CreateShl(builder_.CreateZExt(input[kMarks], builder_.getInt32Ty()), kMarksShift);
      pool_if(is_open, builder_.CreateOr(marks, builder_.CreateZExt(cause, builder_.getInt32Ty())));
      Value* pooled = pool_if(reduce_flags(call, builtin, is_open), builder_.getInt32(0));
      result[kCause] = spread(builder_, kCause, builder_.CreateTrunc(pooled, builder_.getInt16Ty()), type_);
      result[kMarks] =
          spread(builder_, kMarks, builder_.CreateTrunc(builder_.CreateLShr(pooled, kMarksShift), builder_.getInt8Ty()),
                 type_);
    }
    Value* is_unset = has_any(builder_, input[kUnset]);
    if (builtin.kind != Kind::ballot) {
      result[kUnset] = builder_.CreateSExt(reduce_flags(call, builtin, is_unset), unset_type());
    } else if (!is_zero(is_unset)) {
      result[kUnset] = call_again(call, builder_.CreateZExt(is_unset, builder_.getInt32Ty()));
    }
    blame_unset_lanes(builder_, result, abi::check::kDerived);
    return result;
  }

  const Frame& frame_;
  const ValueStates& states_;
  Instruction& instruction_;
  llvm::Type* const type_;
  Builder builder_;
};

}  // namespace

States states_of_result(const Frame& frame, const ValueStates& states, llvm::Instruction& instruction) {
  return Propagation(frame, states, instruction).run();
}

}  // namespace refcl::compiler::instrument
