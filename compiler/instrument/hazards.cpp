#include "compiler/instrument/hazards.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <cmath>

#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/provenance.hpp"
#include "compiler/ir/mangling.hpp"
#include "compiler/ir/sub_group_intrinsics.hpp"

namespace refcl::compiler::instrument {
namespace {

using abi::check::HazardKind;
using abi::check::Marks;
using builtins::Domain;
using builtins::Rounding;
using llvm::Value;

constexpr llvm::StringLiteral kMarkerPrefix = "refcl.marker.";
constexpr const char* kCondition = "refcl.condition";
constexpr unsigned kNoHazard = 0xff;

bool is_real(const Value* value) { return value->getType()->isFPOrFPVectorTy(); }

// Clang stores a 3-component vector as four lanes, of which the last is undefined.
bool has_padding_lane(Value* value) {
  if (spir::component_count(*value->getType()) != 4) return false;
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(value)) {
    const int last = shuffle->getMaskValue(3);
    const auto lanes = static_cast<int>(spir::component_count(*shuffle->getOperand(0)->getType()));
    return last < 0 || (last >= lanes && llvm::isa<llvm::UndefValue>(shuffle->getOperand(1)));
  }
  const auto* known = llvm::dyn_cast<llvm::Constant>(value);
  return known != nullptr && llvm::isa_and_present<llvm::UndefValue>(known->getAggregateElement(3));
}

// Puts the markers on one instruction's result.
class Marking {
 public:
  Marking(llvm::Instruction& instruction, const Checks& checks)
      : instruction_(instruction),
        checks_(checks),
        builder_(instruction.getContext(), llvm::ConstantFolder(),
                 llvm::IRBuilderCallbackInserter([](llvm::Instruction* added) {
                   added->setMetadata(kCondition, llvm::MDNode::get(added->getContext(), {}));
                 })) {}

  void run() {
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction_)) return mark_stored(*store);
    if (instruction_.use_empty() || llvm::isa<llvm::PHINode>(instruction_) || instruction_.getType()->isAggregateType())
      return;
    const llvm::SmallVector<llvm::Use*> uses(llvm::make_pointer_range(instruction_.uses()));
    builder_.SetInsertPoint(instruction_.getNextNode());
    builder_.SetCurrentDebugLocation(instruction_.getDebugLoc());
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction_);
    call != nullptr ? mark_call(*call) : mark_operator();
    if (instruction_.getFunction()->hasFnAttribute(spir::kFiniteMath)) mark_not_finite();
    if (result_ == &instruction_) return;
    for (llvm::Use* use : uses) use->set(result_);
  }

 private:
  Value* operand(unsigned index) const { return instruction_.getOperand(index); }

  // A condition on a scalar holds for all lanes, and one on a vector for a result with other lanes if any lane has it.
  Value* for_lanes_of(const Value* value, Value* condition) {
    const unsigned lanes = spir::component_count(*value->getType());
    if (condition->getType() == value->getType()->getWithNewType(builder_.getInt1Ty())) return condition;
    if (condition->getType()->isVectorTy()) condition = builder_.CreateOrReduce(condition);
    return value->getType()->isVectorTy() ? builder_.CreateVectorSplat(lanes, condition) : condition;
  }

  void add_marker(Value* is_open, Marks marks, unsigned hazard) {
    if (const auto* known = llvm::dyn_cast<llvm::Constant>(is_open); known != nullptr && known->isNullValue()) return;
    is_open = for_lanes_of(result_, is_open);
    std::string name = kMarkerPrefix.str();
    llvm::raw_string_ostream(name) << *result_->getType();
    llvm::Type* byte = builder_.getInt8Ty();
    const llvm::FunctionCallee marker = instruction_.getModule()->getOrInsertFunction(
        name, result_->getType(), result_->getType(), is_open->getType(), byte, byte);
    llvm::CallInst* call =
        builder_.CreateCall(marker, {result_, is_open, builder_.getInt8(marks), builder_.getInt8(hazard)});
    call->setMetadata(kCondition, nullptr);
    result_ = call;
  }

  void undefined_if(Value* condition, HazardKind hazard) {
    add_marker(condition, abi::check::kUndefined, static_cast<unsigned>(hazard));
  }

  void unspecified_if(llvm::function_ref<Value*()> condition, Marks marks = abi::check::kUnspecified) {
    if (checks_.marks) add_marker(condition(), marks, kNoHazard);
  }

  Value* either(Value* one, Value* other) {
    return builder_.CreateOr(for_lanes_of(result_, one), for_lanes_of(result_, other));
  }
  static Value* real(const Value* like, double value) { return llvm::ConstantFP::get(like->getType(), value); }
  Value* magnitude(Value* value) { return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value); }
  Value* is_nan(Value* value) { return builder_.CreateFCmpUNO(value, value); }
  Value* is_infinite(Value* value) { return builder_.CreateFCmpOEQ(magnitude(value), real(value, INFINITY)); }
  Value* is_not_finite(Value* value) { return builder_.CreateFCmpUEQ(magnitude(value), real(value, INFINITY)); }

  void mark_stored(llvm::StoreInst& store) {
    result_ = store.getValueOperand();
    if (!has_padding_lane(result_)) return;
    builder_.SetInsertPoint(&store);
    llvm::Constant* no = builder_.getFalse();
    unspecified_if([&] { return llvm::ConstantVector::get({no, no, no, builder_.getTrue()}); }, abi::check::kPadding);
    store.setOperand(0, result_);
  }

  void mark_operator() {
    using llvm::Instruction;
    switch (instruction_.getOpcode()) {
      case Instruction::Add: return mark_overflow(llvm::Intrinsic::sadd_with_overflow);
      case Instruction::Sub: return mark_overflow(llvm::Intrinsic::ssub_with_overflow);
      case Instruction::Mul: return mark_overflow(llvm::Intrinsic::smul_with_overflow);
      case Instruction::SDiv:
      case Instruction::SRem: mark_division_overflow(); [[fallthrough]];
      case Instruction::UDiv:
      case Instruction::URem: return undefined_if(builder_.CreateIsNull(operand(1)), HazardKind::division_by_zero);
      case Instruction::FPToSI: return mark_conversion(true, Rounding::to_zero);
      case Instruction::FPToUI: return mark_conversion(false, Rounding::to_zero);
      case Instruction::ExtractElement: return mark_component_index(operand(1));
      case Instruction::InsertElement: return mark_component_index(operand(2));
      case Instruction::PtrToInt:
        if (is_only_subtracted(llvm::cast<llvm::PtrToIntInst>(instruction_))) return;
        return unspecified_if([&] { return builder_.getTrue(); });
      case Instruction::BitCast:
        if (is_real(operand(0))) unspecified_if([&] { return is_nan(operand(0)); });
        return;
      default: return;
    }
  }

  // The flag tells that scalars are signed. It goes, or LLVM could assume away what is being checked.
  void mark_overflow(llvm::Intrinsic::ID checked) {
    if (!instruction_.hasNoSignedWrap() && !instruction_.hasMetadata(spir::kSigned)) return;
    instruction_.setHasNoSignedWrap(false);
    undefined_if(builder_.CreateExtractValue(builder_.CreateBinaryIntrinsic(checked, operand(0), operand(1)), 1),
                 HazardKind::signed_overflow);
  }

  void mark_division_overflow() {
    llvm::Type* type = instruction_.getType();
    Value* is_minus_one = builder_.CreateICmpEQ(operand(1), llvm::Constant::getAllOnesValue(type));
    if (is_minus_one == llvm::Constant::getNullValue(is_minus_one->getType())) return;
    Value* least = llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(type->getScalarSizeInBits()));
    undefined_if(builder_.CreateAnd(is_minus_one, builder_.CreateICmpEQ(operand(0), least)),
                 HazardKind::division_overflow);
  }

  void mark_component_index(Value* subscript) {
    Value* index = builder_.CreateZExt(subscript, builder_.getInt64Ty());
    undefined_if(builder_.CreateICmpUGE(index, builder_.getInt64(spir::component_count(*operand(0)->getType()))),
                 HazardKind::component_index);
  }

  // The range is that of the rounded value. The bounds are exact in double, or else no double lies between them and
  // the exact ones.
  void mark_conversion(bool is_signed, Rounding rounding) {
    Value* x = builder_.CreateFPExt(operand(0), operand(0)->getType()->getWithNewType(builder_.getDoubleTy()));
    const double end =
        std::ldexp(1.0, static_cast<int>(instruction_.getType()->getScalarSizeInBits()) - (is_signed ? 1 : 0));
    const double least = is_signed ? -end : 0;
    const auto above = [](double bound) { return std::nextafter(bound, INFINITY); };
    const double first = rounding == Rounding::down      ? least
                         : rounding == Rounding::to_even ? least - 0.5
                                                         : std::min(least, above(least - 1));
    const double beyond = rounding == Rounding::up        ? std::min(end, above(end - 1))
                          : rounding == Rounding::to_even ? end - 0.5
                                                          : end;
    undefined_if(either(builder_.CreateFCmpULT(x, real(x, first)), builder_.CreateFCmpOGE(x, real(x, beyond))),
                 HazardKind::conversion);
  }

  void mark_call(llvm::CallInst& call) {
    if (call.getIntrinsicID() == llvm::Intrinsic::fptosi_sat) return mark_conversion(true, Rounding::to_zero);
    if (call.getIntrinsicID() == llvm::Intrinsic::fptoui_sat) return mark_conversion(false, Rounding::to_zero);
    const Builtin& builtin = builtin_of(call);
    if (call.hasMetadata(kOpenActiveSet)) unspecified_if([&] { return builder_.getTrue(); });
    if (builtin.kind == Kind::read_image) return mark_coordinates(call.getArgOperand(call.arg_size() - 1));
    if (builtin.kind == Kind::exchange) return mark_exchange(call, builtin);
    if (builtin.domain == Domain::all) return;
    if (builtin.domain == Domain::none) return unspecified_if([&] { return builder_.getTrue(); });
    const bool is_signed = !has_unsigned_first_parameter(call.getCalledFunction()->getName());
    switch (builtin.domain) {
      case Domain::factors_24_bit:
        return undefined_if(either(is_wide(operand(0), is_signed), is_wide(operand(1), is_signed)),
                            HazardKind::wide_factor);
      case Domain::some_bit_set:  // the library's results for none
        return undefined_if(builder_.CreateICmpUGE(&call, builder_.getInt32(128)), HazardKind::empty_ballot);
      case Domain::field_in_type: return mark_bit_field(call);
      case Domain::ordered_bounds: {
        const auto greater = is_real(&call) ? llvm::CmpInst::FCMP_OGT
                             : is_signed    ? llvm::CmpInst::ICMP_SGT
                                            : llvm::CmpInst::ICMP_UGT;
        return undefined_if(builder_.CreateCmp(greater, operand(1), operand(2)), HazardKind::reversed_bounds);
      }
      default:
        if (is_real(operand(0))) mark_real_function(call, builtin);
    }
  }

  // The library gives zeros for a work-item that is not active, so the same call with ones tells.
  void mark_exchange(llvm::CallInst& call, const Builtin& builtin) {
    llvm::Type* bits = call.getType()->getWithNewType(builder_.getIntNTy(call.getType()->getScalarSizeInBits()));
    llvm::Instruction* probe = builder_.Insert(call.clone());
    for (unsigned index = 0; index < std::max(builtin.moved_arguments, 1U); ++index)
      probe->setOperand(index, builder_.CreateBitCast(llvm::ConstantInt::get(bits, 1), call.getType()));
    if (const llvm::MDNode* shift = call.getMetadata(spir::kShift)) {
      probe->setOperand(llvm::mdconst::extract<llvm::ConstantInt>(shift->getOperand(0))->getZExtValue(),
                        llvm::Constant::getNullValue(call.getType()));
    }
    undefined_if(builder_.CreateIsNull(builder_.CreateBitCast(probe, bits)), HazardKind::inactive_source);
  }

  void mark_real_function(llvm::CallInst& call, const Builtin& builtin) {
    Value* x = operand(0);
    switch (builtin.domain) {
      case Domain::fits_signed: return mark_conversion(true, builtin.rounding);
      case Domain::fits_unsigned: return mark_conversion(false, builtin.rounding);
      case Domain::no_nan:
        // An infinity is as undefined, but so many maxima start at one that a warning would bury the others.
        unspecified_if([&] { return either(is_infinite(x), is_infinite(operand(1))); });
        return undefined_if(either(is_nan(x), is_nan(operand(1))), HazardKind::nan_extremum);
      case Domain::ordered_edges:
        return undefined_if(either(builder_.CreateFCmpUGE(x, operand(1)), is_nan(operand(2))),
                            HazardKind::reversed_bounds);
      case Domain::blend_factor:
        return undefined_if(either(builder_.CreateFCmpULT(operand(2), real(operand(2), 0)),
                                   builder_.CreateFCmpOGT(operand(2), real(operand(2), 1))),
                            HazardKind::blend_factor);
      case Domain::small_angle:
        return unspecified_if([&] { return builder_.CreateFCmpOGT(magnitude(x), real(x, 0x1p16)); });
      case Domain::sign_of_last: return unspecified_if([&] { return is_nan(operand(call.arg_size() - 1)); });
      default: return;
    }
  }

  Value* is_wide(Value* factor, bool is_signed) {
    Value* shifted = builder_.CreateShl(factor, 8);
    return builder_.CreateICmpNE(factor, is_signed ? builder_.CreateAShr(shifted, 8) : builder_.CreateLShr(shifted, 8));
  }

  void mark_bit_field(const llvm::CallInst& call) {
    const auto wide = [&](unsigned index) { return builder_.CreateZExt(operand(index), builder_.getInt64Ty()); };
    Value* end = builder_.CreateAdd(wide(call.arg_size() - 2), wide(call.arg_size() - 1));
    undefined_if(builder_.CreateICmpUGT(end, builder_.getInt64(call.getType()->getScalarSizeInBits())),
                 HazardKind::bit_field);
  }

  // The fourth component of a coordinate is ignored.
  void mark_coordinates(Value* coordinates) {
    if (!is_real(coordinates)) return;
    if (spir::component_count(*coordinates->getType()) == 4)
      coordinates = builder_.CreateShuffleVector(coordinates, {0, 1, 2});
    undefined_if(is_not_finite(coordinates), HazardKind::image_coordinate);
  }

  // A NaN or an infinity among the operands of a sum or a product shows in its result.
  void mark_not_finite() {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction_);
    const bool is_function =
        call != nullptr && !calls_program_function(*call) && builtin_of(*call).kind == Kind::computation;
    if (!is_function && !llvm::isa<llvm::BinaryOperator, llvm::FCmpInst>(instruction_)) return;
    llvm::SmallVector<Value*> values = {&instruction_};
    if (!is_real(&instruction_) || instruction_.getOpcode() == llvm::Instruction::FDiv ||
        (is_function && !llvm::isa<llvm::IntrinsicInst>(call))) {
      llvm::append_range(values, instruction_.operand_values());
    }
    Value* condition = nullptr;
    for (Value* value : llvm::make_filter_range(values, is_real))
      condition = condition != nullptr ? either(condition, is_not_finite(value)) : is_not_finite(value);
    if (condition != nullptr) undefined_if(condition, HazardKind::not_finite);
  }

  llvm::Instruction& instruction_;
  const Checks& checks_;
  llvm::IRBuilder<llvm::ConstantFolder, llvm::IRBuilderCallbackInserter> builder_;
  Value* result_ = &instruction_;  // with the markers so far
};

}  // namespace

void mark_hazards(llvm::Function& function, const Checks& checks) {
  const std::vector<llvm::Instruction*> instructions = [&] {
    const auto all = llvm::make_pointer_range(llvm::instructions(function));
    return std::vector<llvm::Instruction*>(all.begin(), all.end());
  }();
  for (llvm::Instruction* instruction : instructions) Marking(*instruction, checks).run();
}

std::optional<Marker> as_marker(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  if (call == nullptr || !call->getCalledOperand()->getName().starts_with(kMarkerPrefix)) return std::nullopt;
  const auto number = [&](unsigned index) {
    return llvm::cast<llvm::ConstantInt>(call->getArgOperand(index))->getZExtValue();
  };
  return Marker{call->getArgOperand(0), call->getArgOperand(1), static_cast<Marks>(number(2)),
                number(3) != kNoHazard ? std::optional(static_cast<HazardKind>(number(3))) : std::nullopt};
}

bool is_marker_condition(const llvm::Value& value) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
  return instruction != nullptr && instruction->hasMetadata(kCondition);
}

}  // namespace refcl::compiler::instrument
