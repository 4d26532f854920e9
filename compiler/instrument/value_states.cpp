#include "compiler/instrument/value_states.hpp"

#include <llvm/IR/InstIterator.h>

#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/signatures.hpp"
#include "compiler/instrument/steps.hpp"

namespace refcl::compiler::instrument {
namespace {

using abi::check::kWritten;

bool is_zero(const llvm::Value* states) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(states);
  return constant != nullptr && constant->isNullValue();
}

unsigned lane_count(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? vector->getNumElements() : 0;
}

llvm::Value* merge(Builder& builder, llvm::Value* one, llvm::Value* other) {
  return is_zero(one) ? other : is_zero(other) ? one : builder.CreateOr(one, other);
}

llvm::Value* any_lane(Builder& builder, llvm::Value* lanes) {
  return lanes->getType()->isVectorTy() ? builder.CreateOrReduce(lanes) : lanes;
}

// All ones in each byte that is not zero.
llvm::Value* spread(Builder& builder, llvm::Value* bits) {
  if (is_zero(bits)) return bits;
  llvm::Type* bytes = llvm::FixedVectorType::get(builder.getInt8Ty(), bits->getType()->getPrimitiveSizeInBits() / 8);
  llvm::Value* is_set = builder.CreateIsNotNull(builder.CreateBitCast(bits, bytes));
  return builder.CreateBitCast(builder.CreateSExt(is_set, bytes), bits->getType());
}

bool is_source(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    return calls_program_function(*call) || builtin_of(*call).kind == Kind::read_image;
  }
  return llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction) ||
         is_unwritten_value(instruction);
}

llvm::Value* call_again(Builder& builder, llvm::CallInst& call, llvm::ArrayRef<llvm::Value*> first_arguments) {
  auto* copy = llvm::cast<llvm::CallInst>(builder.Insert(call.clone()));
  for (const auto [index, argument] : llvm::enumerate(first_arguments)) copy->setArgOperand(index, argument);
  return copy;
}

// The same reduction of marks tells each work-item whether an unwritten value went into its result.
llvm::Value* reduce_marks(Builder& builder, llvm::CallInst& call, llvm::Value* states) {
  const bool keeps_least = builtin_of(call).reduction == builtins::Reduction::minimum;
  llvm::Type* type = call.getType();
  llvm::Value* zero = llvm::Constant::getNullValue(type);
  llvm::Value* is_one = keeps_least ? builder.CreateIsNull(states) : builder.CreateIsNotNull(states);
  if (type->isIntegerTy()) {
    llvm::Value* mark = call_again(builder, call, builder.CreateZExt(is_one, type));
    return keeps_least ? builder.CreateICmpEQ(mark, zero) : builder.CreateICmpSGT(mark, zero);
  }
  llvm::Value* mark = call_again(builder, call, builder.CreateUIToFP(is_one, type));
  return keeps_least ? builder.CreateFCmpOEQ(mark, zero) : builder.CreateFCmpOGT(mark, zero);
}

}  // namespace

llvm::Type* states_type(llvm::Type* type) {
  llvm::LLVMContext& context = type->getContext();
  if (!type->isSingleValueType()) return llvm::Type::getInt8Ty(context);
  const unsigned bits = type->isPtrOrPtrVectorTy() ? 64 : llvm::alignTo(type->getScalarSizeInBits(), 8);
  return type->getWithNewType(llvm::Type::getIntNTy(context, bits));
}

llvm::Constant* repeated(llvm::Type* states_type, std::uint8_t byte) {
  return llvm::ConstantInt::get(states_type, llvm::APInt::getSplat(states_type->getScalarSizeInBits(), {8, byte}));
}

llvm::Value* recode(Builder& builder, llvm::Value* states) {
  return builder.CreateXor(states, repeated(states->getType(), kWritten));
}

llvm::Value* are_all_written(Builder& builder, llvm::Value* states) {
  return is_zero(states) ? builder.getTrue() : builder.CreateNot(any_lane(builder, builder.CreateIsNotNull(states)));
}

llvm::Value* is_none_derived(Builder& builder, llvm::Value* states) {
  return are_all_written(builder, builder.CreateAnd(states, repeated(states->getType(), abi::check::kDerived)));
}

llvm::Value* derive(Builder& builder, llvm::Type* type, llvm::ArrayRef<llvm::Value*> inputs) {
  llvm::Type* result = states_type(type);
  llvm::Value* lanes = llvm::Constant::getNullValue(result->getWithNewBitWidth(1));
  for (llvm::Value* states : inputs) {
    if (is_zero(states)) continue;
    llvm::Value* bad = builder.CreateIsNotNull(states);
    if (lane_count(bad->getType()) != lane_count(result)) {
      bad = any_lane(builder, bad);
      if (result->isVectorTy()) bad = builder.CreateVectorSplat(lane_count(result), bad);
    }
    lanes = merge(builder, lanes, bad);
  }
  return builder.CreateSExt(lanes, result);
}

// The optimizer would not see that a loop which starts with written values keeps them so.
ValueStates::ValueStates(const Frame& frame) {
  if (!frame.checks.initialization) return;
  llvm::SmallVector<const llvm::Value*> pending;
  for (llvm::Argument& parameter : frame.function.args()) {
    if (frame.is_kernel || (parameter.getArgNo() + 1) * kAspectCount + kContextCount > frame.function.arg_size()) break;
    set(&parameter, aspect_parameter(parameter, Aspect::states));
    pending.push_back(&parameter);
  }
  for (const llvm::Instruction& instruction : llvm::instructions(frame.function)) {
    if (is_source(instruction)) pending.push_back(&instruction);
  }
  while (!pending.empty()) {
    const llvm::Value* value = pending.pop_back_val();
    if (!value->getType()->isVoidTy() && maybe_unwritten_.insert(value).second)
      llvm::append_range(pending, value->users());
  }
}

llvm::Value* ValueStates::of(llvm::Value* value) const {
  llvm::Value* states = states_.lookup(value);
  return states != nullptr ? states : llvm::Constant::getNullValue(states_type(value->getType()));
}

void ValueStates::propagate(llvm::Instruction& instruction) {
  if (!may_be_unwritten(instruction)) return;
  Builder builder(&instruction);
  set(&instruction, compute(builder, instruction));
}

void ValueStates::forget(llvm::Instruction& instruction) {
  maybe_unwritten_.erase(&instruction);
  states_.erase(&instruction);
}

void ValueStates::finish() {
  for (llvm::PHINode* phi : phis_) {
    for (const auto [value, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
      llvm::cast<llvm::PHINode>(of(phi))->addIncoming(of(value), block);
    }
  }
}

llvm::Value* ValueStates::compute(Builder& builder, llvm::Instruction& instruction) {
  using llvm::Instruction;
  llvm::Type* type = instruction.getType();
  llvm::Type* result = states_type(type);
  const auto value = [&](unsigned index) { return instruction.getOperand(index); };
  const auto states = [&](unsigned index) { return of(value(index)); };
  const auto chosen_by = [&](unsigned index, llvm::Value* moved) {
    return merge(builder, moved, derive(builder, type, states(index)));
  };

  switch (instruction.getOpcode()) {
    case Instruction::PHI:
      phis_.push_back(llvm::cast<llvm::PHINode>(&instruction));
      return builder.CreatePHI(result, 2);
    case Instruction::Freeze: return is_unwritten_value(instruction) ? repeated(result, kWritten) : states(0);
    case Instruction::Trunc:
    case Instruction::ZExt:
    case Instruction::SExt:
    case Instruction::PtrToInt:
    case Instruction::IntToPtr:
    case Instruction::AddrSpaceCast: return builder.CreateZExtOrTrunc(states(0), result);
    case Instruction::BitCast:
      if (!llvm::CastInst::isBitCastable(states(0)->getType(), result)) break;
      return builder.CreateBitCast(states(0), result);
    case Instruction::Select: return chosen_by(0, builder.CreateSelect(value(0), states(1), states(2)));
    case Instruction::ExtractElement:
      return chosen_by(1, builder.CreateFreeze(builder.CreateExtractElement(states(0), value(1))));
    case Instruction::InsertElement:
      return chosen_by(2, builder.CreateFreeze(builder.CreateInsertElement(states(0), states(1), value(2))));
    case Instruction::ShuffleVector: {
      // Lanes that come from nowhere, like the fourth of a 3-component vector, count as written.
      const llvm::ArrayRef<int> mask = llvm::cast<llvm::ShuffleVectorInst>(instruction).getShuffleMask();
      llvm::SmallVector<int> defined;
      for (const auto [lane, source] : llvm::enumerate(mask))
        defined.push_back(static_cast<int>(source >= 0 ? lane : mask.size()));
      return builder.CreateShuffleVector(builder.CreateShuffleVector(states(0), states(1), mask),
                                         llvm::Constant::getNullValue(result), defined);
    }
    case Instruction::And:
    case Instruction::Or:
    case Instruction::Xor:
    case Instruction::Mul: return through_bitwise(builder, instruction);
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr: {
      if (type != result) break;
      const auto shift = static_cast<Instruction::BinaryOps>(instruction.getOpcode());
      return chosen_by(1, spread(builder, builder.CreateBinOp(shift, spread(builder, states(0)), value(1))));
    }
    case Instruction::Call: return through_call(builder, llvm::cast<llvm::CallInst>(instruction));
    default: break;
  }
  return from_operands(builder, type, instruction.operands());
}

llvm::Value* ValueStates::through_bitwise(Builder& builder, llvm::Instruction& instruction) const {
  const unsigned opcode = instruction.getOpcode();
  const bool by_lane = opcode == llvm::Instruction::Mul;
  llvm::Value* result =
      by_lane ? from_operands(builder, instruction.getType(), instruction.operands())
              : spread(builder, merge(builder, of(instruction.getOperand(0)), of(instruction.getOperand(1))));
  if (opcode == llvm::Instruction::Xor) return result;
  for (llvm::Value* operand : instruction.operands()) {
    llvm::Value* bits = builder.CreateSExt(operand, result->getType());
    if (opcode == llvm::Instruction::Or) bits = builder.CreateNot(bits);
    llvm::Value* undecided = merge(builder, bits, of(operand));
    result =
        builder.CreateAnd(result, by_lane ? derive(builder, result->getType(), undecided) : spread(builder, undecided));
  }
  return result;
}

llvm::Value* ValueStates::through_call(Builder& builder, llvm::CallInst& call) const {
  llvm::Type* type = call.getType();
  const Kind kind = builtin_of(call).kind;
  if (kind == Kind::reduction)
    return builder.CreateSExt(reduce_marks(builder, call, of(call.getArgOperand(0))), states_type(type));
  if (kind != Kind::selection && kind != Kind::broadcast) return from_operands(builder, type, call.args());

  // The function moves the states just as it moves the bytes.
  const unsigned moved_count = kind == Kind::broadcast ? 1 : call.arg_size() - 1;
  Values moved;
  for (llvm::Value* argument : llvm::drop_end(call.args(), call.arg_size() - moved_count)) {
    moved.push_back(builder.CreateBitCast(of(argument), argument->getType()));
  }
  return merge(builder, builder.CreateBitCast(call_again(builder, call, moved), states_type(type)),
               from_operands(builder, type, llvm::drop_begin(call.args(), moved_count)));
}

llvm::Value* ValueStates::from_operands(Builder& builder, llvm::Type* type,
                                        llvm::iterator_range<llvm::Use*> operands) const {
  Values inputs;
  for (llvm::Value* operand : operands) inputs.push_back(of(operand));
  return derive(builder, type, inputs);
}

}  // namespace refcl::compiler::instrument
