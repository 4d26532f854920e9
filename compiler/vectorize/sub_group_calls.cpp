// Sub-group calls (abi/sub_group_call.h) in a tile that is a sub-group. The active work-items are the active lanes.
// Floating-point values are combined in the same order as in jit/sub_group_calls.cpp.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "compiler/ir/sub_group_intrinsics.hpp"
#include "compiler/vectorize/wide_code.hpp"

namespace refcl::compiler::vectorize {
namespace {

using llvm::Value;

// Lane i of the result is lane `sources[i]` of `words`, or anything if there is no such lane. Both have 32 bits.
Value* permute_words(WideCode& code, Value* words, Value* sources) {
  Builder& builder = code.builder;
  const unsigned width = code.tile.width;
  const unsigned part = std::min(width, code.simd.words());
  if (part < 8) {
    Value* result = words;
    sources = builder.CreateAnd(sources, width - 1);
    for (unsigned lane = 0; lane < width; ++lane) {
      Value* word = builder.CreateExtractElement(words, builder.CreateExtractElement(sources, lane));
      result = builder.CreateInsertElement(result, word, lane);
    }
    return result;
  }
  // LLVM has no permutation by indices that are not constants, and x86 has one only within a register.
  const auto permutation = part == 16 ? llvm::Intrinsic::x86_avx512_permvar_si_512 : llvm::Intrinsic::x86_avx2_permd;
  const auto part_of = [&](Value* whole, unsigned first) {
    return builder.CreateShuffleVector(whole, llvm::createSequentialMask(first, part, 0));
  };
  Leaves results;
  for (unsigned to = 0; to < width; to += part) {
    Value* indices = part_of(sources, to);
    Value*& result = results.emplace_back(builder.CreateIntrinsic(permutation, {part_of(words, 0), indices}));
    for (unsigned from = part; from < width; from += part) {
      result = builder.CreateSelect(builder.CreateICmpUGE(indices, llvm::ConstantInt::get(indices->getType(), from)),
                                    builder.CreateIntrinsic(permutation, {part_of(words, from), indices}), result);
    }
  }
  return results.size() == 1 ? results.front() : llvm::concatenateVectors(builder, results);
}

Value* permute(WideCode& code, Value* values, Value* sources) {
  Builder& builder = code.builder;
  const auto permute_low_words = [&](Value* some) {
    Value* words = permute_words(code, builder.CreateZExtOrTrunc(some, sources->getType()), sources);
    return builder.CreateZExtOrTrunc(words, values->getType());
  };
  Value* low = permute_low_words(values);
  if (values->getType()->getScalarSizeInBits() <= 32) return low;
  return builder.CreateOr(low, builder.CreateShl(permute_low_words(builder.CreateLShr(values, 32)), 32));
}

// Each of the next three returns a scalar where all lanes get the same.

Value* shuffle(WideCode& code, llvm::Instruction& call) {
  Builder& builder = code.builder;
  Value* values = code.vector(call.getOperand(kCallValue), 0);
  values = builder.CreateSelect(code.mask[0], values, llvm::Constant::getNullValue(values->getType()));
  Value* source = call.getOperand(kCallArgument);
  const bool is_uniform = code.shape(source).is_uniform();
  source = is_uniform ? code.base(source, 0) : builder.CreateFreeze(code.vector(source, 0));
  Value* found = is_uniform ? builder.CreateExtractElement(values, source) : permute(code, values, source);
  return builder.CreateSelect(builder.CreateICmpULT(source, llvm::ConstantInt::get(source->getType(), code.tile.width)),
                              found, llvm::Constant::getNullValue(found->getType()));
}

Value* ballot(WideCode& code, llvm::Instruction& call) {
  Builder& builder = code.builder;
  Value* votes = code.both(code.mask[0], builder.CreateIsNotNull(code.vector(call.getOperand(kCallValue), 0)));
  Value* bits =
      builder.CreateZExt(builder.CreateBitCast(votes, builder.getIntNTy(code.tile.width)), builder.getInt64Ty());
  const std::uint64_t first = llvm::cast<llvm::ConstantInt>(call.getOperand(kCallArgument))->getZExtValue();
  return builder.CreateTrunc(builder.CreateLShr(bits, first), call.getType());
}

// A reduction or a scan.
class Fold {
 public:
  Fold(WideCode& code, llvm::Instruction& call)
      : code_(code),
        builder_(code.builder),
        call_(call),
        operation_(*operation_of(call)),
        width_(code.tile.width),
        type_(operation_.kind != REFCL_FLOATING ? call.getType()
              : operation_.size == 2            ? builder_.getHalfTy()
              : operation_.size == 4            ? builder_.getFloatTy()
                                                : builder_.getDoubleTy()) {}

  Value* widen() {
    Value* values = builder_.CreateBitCast(code_.vector(call_.getOperand(kCallValue), 0), code_.wide(type_));
    Value* result = fold(builder_.CreateSelect(code_.mask[0], values, code_.splat(neutral())));
    return builder_.CreateBitCast(result, result->getType()->getWithNewType(call_.getType()));
  }

 private:
  bool is_real() const { return operation_.kind == REFCL_FLOATING; }
  bool is_signed() const { return operation_.kind == REFCL_SIGNED; }

  // What an exclusive scan gives the first work-item.
  llvm::Constant* identity() const {
    const unsigned bits = type_->getScalarSizeInBits();
    const auto integer = [&](const llvm::APInt& value) { return llvm::ConstantInt::get(type_, value); };
    switch (operation_.combiner) {
      case REFCL_MUL: return is_real() ? llvm::ConstantFP::get(type_, 1) : llvm::ConstantInt::get(type_, 1);
      case REFCL_MIN:
        if (is_real()) return llvm::ConstantFP::getInfinity(type_);
        return integer(is_signed() ? llvm::APInt::getSignedMaxValue(bits) : llvm::APInt::getMaxValue(bits));
      case REFCL_MAX:
        if (is_real()) return llvm::ConstantFP::getInfinity(type_, /*Negative=*/true);
        return integer(is_signed() ? llvm::APInt::getSignedMinValue(bits) : llvm::APInt::getZero(bits));
      case REFCL_AND: return llvm::Constant::getAllOnesValue(type_);
      default: return llvm::Constant::getNullValue(type_);
    }
  }

  // Stands for a lane that is not active. It changes no other value, not even a -0 or a NaN.
  llvm::Constant* neutral() const {
    if (!is_real() || operation_.combiner == REFCL_MUL) return identity();
    return operation_.combiner == REFCL_ADD ? llvm::ConstantFP::getNegativeZero(type_)
                                            : llvm::ConstantFP::getQNaN(type_);
  }

  Value* extreme(Value* x, Value* y, bool is_least) {
    if (is_real()) {
      Value* is_beyond = is_least ? builder_.CreateFCmpOLT(y, x) : builder_.CreateFCmpOLT(x, y);
      return builder_.CreateSelect(builder_.CreateFCmpUNO(x, x), y, builder_.CreateSelect(is_beyond, y, x));
    }
    if (is_signed())
      return builder_.CreateBinaryIntrinsic(is_least ? llvm::Intrinsic::smin : llvm::Intrinsic::smax, x, y);
    return builder_.CreateBinaryIntrinsic(is_least ? llvm::Intrinsic::umin : llvm::Intrinsic::umax, x, y);
  }

  Value* combine(Value* x, Value* y) {
    switch (operation_.combiner) {
      case REFCL_ADD: return is_real() ? builder_.CreateFAdd(x, y) : builder_.CreateAdd(x, y);
      case REFCL_MUL: return is_real() ? builder_.CreateFMul(x, y) : builder_.CreateMul(x, y);
      case REFCL_MIN: return extreme(x, y, true);
      case REFCL_MAX: return extreme(x, y, false);
      case REFCL_AND: return builder_.CreateAnd(x, y);
      case REFCL_OR: return builder_.CreateOr(x, y);
      case REFCL_XOR: break;
    }
    return builder_.CreateXor(x, y);
  }

  // Lane i gets lane `source(i)`, or the neutral value if there is none.
  Value* moved(Value* values, llvm::function_ref<unsigned(unsigned)> source) {
    llvm::SmallVector<int> lanes;
    for (unsigned lane = 0; lane < width_; ++lane) lanes.push_back(static_cast<int>(std::min(source(lane), width_)));
    return builder_.CreateShuffleVector(values, code_.splat(neutral()), lanes);
  }

  Value* moved_down(Value* values, unsigned distance) {
    return moved(values, [&](unsigned lane) { return lane + distance; });
  }

  Value* moved_up(Value* values, unsigned distance) {
    return moved(values, [&](unsigned lane) { return lane - distance; });
  }

  Value* lane_numbers() { return builder_.CreateStepVector(code_.wide(builder_.getInt32Ty())); }

  // Each cluster's total is in its first lane.
  Value* add_up(Value* terms, unsigned size) {
    Value* totals = terms;
    unsigned left = size;  // totals in each cluster
    if (is_real()) {
      const unsigned step = size < 8 ? 1 : 8;
      for (unsigned next = step; next < size; next += step) totals = combine(totals, moved_down(terms, next));
      left = step;
    }
    for (unsigned half = left / 2; half != 0; half /= 2) totals = combine(totals, moved_down(totals, half));
    return totals;
  }

  Value* total_of(Value* terms) { return builder_.CreateExtractElement(add_up(terms, width_), std::uint64_t{0}); }

  // The last sub-group may end within an eight, whose values then come last, one by one.
  Value* total_of_short(Value* terms, Value* size) {
    Value* in_eights = builder_.CreateAnd(size, ~7U);
    Value* is_in_eights = builder_.CreateICmpULT(lane_numbers(), code_.splat(in_eights));
    Value* total = total_of(builder_.CreateSelect(is_in_eights, terms, code_.splat(neutral())));
    for (unsigned index = 0; index < std::min(width_ - 1, 7U); ++index) {
      Value* lane = builder_.CreateAdd(in_eights, builder_.getInt32(index));
      total = builder_.CreateSelect(builder_.CreateICmpULT(lane, size),
                                    combine(total, builder_.CreateExtractElement(terms, lane)), total);
    }
    return total;
  }

  Value* reduce(Value* terms) {
    if (!is_real() || code_.has_all_lanes()) return total_of(terms);
    Value* size = call_.getOperand(kCallArgument);
    if (code_.shape(size).is_uniform()) {
      size = code_.base(size, 0);
    } else {
      Value* sizes = code_.vector(size, 0);
      size =
          builder_.CreateIntMaxReduce(builder_.CreateSelect(code_.mask[0], sizes, code_.splat(builder_.getInt32(0))));
    }
    return code_
        .choose(
            builder_.CreateICmpEQ(size, builder_.getInt32(width_)), [&] { return Leaves{total_of(terms)}; },
            [&] { return Leaves{total_of_short(terms, size)}; })
        .front();
  }

  Value* reduce_clusters(Value* terms) {
    const unsigned size = llvm::cast<llvm::ConstantInt>(call_.getOperand(kCallArgument))->getZExtValue();
    if (size == width_) return total_of(terms);
    return moved(add_up(terms, size), [&](unsigned lane) { return lane / size * size; });
  }

  // Only where the order cannot show does the distance double.
  Value* scan(Value* terms) {
    if (!is_real() || operation_.combiner == REFCL_MIN || operation_.combiner == REFCL_MAX) {
      for (unsigned distance = 1; distance < width_; distance *= 2) terms = combine(moved_up(terms, distance), terms);
      return terms;
    }
    Value* totals = terms;
    Value* total = builder_.CreateExtractElement(terms, std::uint64_t{0});
    for (unsigned lane = 1; lane < width_; ++lane) {
      total = combine(total, builder_.CreateExtractElement(terms, lane));
      totals = builder_.CreateInsertElement(totals, total, lane);
    }
    return totals;
  }

  Value* scan_exclusively(Value* terms) {
    Value* totals = moved_up(scan(terms), 1);
    if (neutral() == identity()) return totals;
    Value* active = builder_.CreateBitCast(code_.mask[0], builder_.getIntNTy(width_));
    Value* first = builder_.CreateAnd(active, builder_.CreateNeg(active));
    return builder_.CreateSelect(builder_.CreateBitCast(first, code_.mask[0]->getType()), code_.splat(identity()),
                                 totals);
  }

  Value* fold(Value* terms) {
    switch (operation_.action) {
      case REFCL_REDUCE: return reduce(terms);
      case REFCL_REDUCE_CLUSTERS: return reduce_clusters(terms);
      case REFCL_SCAN_INCLUSIVE: return scan(terms);
      default: return scan_exclusively(terms);
    }
  }

  WideCode& code_;
  Builder& builder_;
  llvm::Instruction& call_;
  const abi::SubGroupOperation operation_;
  const unsigned width_;
  llvm::Type* const type_;
};

}  // namespace

bool can_widen_sub_group_intrinsic(const llvm::Instruction& instruction) {
  if (!is_sub_group_call(instruction)) return true;
  const std::optional<abi::SubGroupOperation> operation = operation_of(instruction);
  return operation && ((operation->action != REFCL_BALLOT && operation->action != REFCL_REDUCE_CLUSTERS) ||
                       llvm::isa<llvm::ConstantInt>(instruction.getOperand(kCallArgument)));
}

void widen_sub_group_intrinsic(WideCode& code, llvm::Instruction& instruction) {
  if (instruction.use_empty()) return;
  const refcl_sub_group_action action = operation_of(instruction)->action;
  Value* result = action == REFCL_SHUFFLE  ? shuffle(code, instruction)
                  : action == REFCL_BALLOT ? ballot(code, instruction)
                                           : Fold(code, instruction).widen();
  result->getType()->isVectorTy() ? code.define(instruction, 0, {result}) : code.define_base(instruction, 0, result);
}

}  // namespace refcl::compiler::vectorize
