// Keeps the vector function's values and masks.
#include "compiler/vectorize/wide_code.hpp"

#include <llvm/IR/MDBuilder.h>

namespace refcl::compiler::vectorize {
namespace {

bool is_true(const llvm::Value* condition) {
  const auto* known = llvm::dyn_cast<llvm::Constant>(condition);
  return known != nullptr && known->isAllOnesValue();
}

}  // namespace

WideCode::WideCode(llvm::Function& function, const Divergence& divergence, const Simd& simd)
    : divergence(divergence), tile(divergence.tile()), simd(simd), builder(function.getContext()), function_(function) {
  builder.SetInsertPoint(add_block("entry"));
  mask.assign(tile.rows, splat(builder.getTrue()));
}

llvm::Value* WideCode::base(llvm::Value* value, unsigned row) const {
  const auto known = values_.find(key(value, row));
  return known != values_.end() ? known->second.base : value;  // a constant is itself
}

llvm::Value* WideCode::guard(llvm::Value* value, unsigned row) {
  return shape(value).is_guarded() ? values_[key(value, row)].guard : builder.getTrue();
}

void WideCode::define_base(const llvm::Value& value, unsigned row, llvm::Value* base, llvm::Value* guard) {
  values_[key(&value, row)] = {.base = base, .guard = guard};
}

void WideCode::define(const llvm::Value& value, unsigned row, Leaves leaves) {
  values_[key(&value, row)].leaves = std::move(leaves);
}

// Computing them late keeps them out of the paths that need only the base.
Leaves WideCode::leaves(llvm::Value* value, unsigned row) {
  if (llvm::isa<llvm::Constant>(value)) return spread(value, row);
  if (!shape(value).is_varying() && values_[key(value, row)].computed_in != builder.GetInsertBlock()) {
    define(*value, row, spread(value, row));
    values_[key(value, row)].computed_in = builder.GetInsertBlock();
  }
  return values_[key(value, row)].leaves;
}

Leaves WideCode::spread(llvm::Value* value, unsigned row) {
  const Shape form = shape(value);
  if (form.is_guarded()) return widen_operation(*this, llvm::cast<llvm::Instruction>(*value), row);
  llvm::Value* first = base(value, row);
  if (form.stride == 0) {
    Leaves result = take_apart(builder, first);
    for (llvm::Value*& leaf : result) leaf = splat(leaf);
    return result;
  }
  const bool is_pointer = first->getType()->isPointerTy();
  llvm::Type* type = is_pointer ? builder.getInt64Ty() : first->getType();
  llvm::SmallVector<llvm::Constant*> offsets;
  for (std::uint64_t lane = 0; lane < tile.width; ++lane) {
    offsets.push_back(
        llvm::ConstantInt::get(type, llvm::APInt(64, lane * form.stride).trunc(type->getIntegerBitWidth())));
  }
  llvm::Constant* steps = llvm::ConstantVector::get(offsets);
  return {is_pointer ? builder.CreatePtrAdd(first, steps) : builder.CreateAdd(splat(first), steps)};
}

bool WideCode::has_all_lanes() const { return llvm::all_of(mask, is_true); }

llvm::Value* WideCode::lanes_for(const Shape& shape, unsigned row) {
  if (shape.by_row) return mask[row];
  llvm::Value* lanes = mask.front();
  for (llvm::Value* other : llvm::drop_begin(mask)) lanes = either(lanes, other);
  return lanes;
}

// The second may be poison wherever the first is false.
llvm::Value* WideCode::both(llvm::Value* first, llvm::Value* second) {
  if (is_true(first)) return second;
  return is_true(second) || first == second ? first : builder.CreateLogicalAnd(first, second);
}

llvm::Value* WideCode::either(llvm::Value* first, llvm::Value* second) {
  return first == second || is_true(first) ? first : builder.CreateOr(first, second);
}

llvm::Value* WideCode::any(llvm::ArrayRef<llvm::Value*> rows) {
  llvm::Value* lanes = rows.front();
  for (llvm::Value* other : rows.drop_front()) lanes = either(lanes, other);
  if (is_true(lanes)) return builder.getTrue();
  return builder.CreateOrReduce(lanes);
}

llvm::Value* WideCode::all(llvm::ArrayRef<llvm::Value*> rows) {
  llvm::Value* lanes = rows.front();
  for (llvm::Value* other : rows.drop_front()) lanes = both(lanes, other);
  if (is_true(lanes)) return builder.getTrue();
  return builder.CreateAndReduce(lanes);
}

Leaves WideCode::choose(llvm::Value* condition, llvm::function_ref<Leaves()> usually,
                        llvm::function_ref<Leaves()> otherwise, unsigned odds) {
  if (is_true(condition)) return usually();
  llvm::BasicBlock* first = add_block("usually");
  llvm::BasicBlock* second = add_block("otherwise");
  llvm::BasicBlock* join = add_block("chosen");
  builder.CreateCondBr(builder.CreateFreeze(condition), first, second,
                       llvm::MDBuilder(builder.getContext()).createBranchWeights(odds, 1));
  const auto run = [&](llvm::BasicBlock*& block, llvm::function_ref<Leaves()> side) {
    builder.SetInsertPoint(block);
    Leaves values = side();
    block = builder.GetInsertBlock();
    builder.CreateBr(join);
    return values;
  };
  Leaves results = run(first, usually);
  const Leaves others = run(second, otherwise);
  builder.SetInsertPoint(join);
  for (auto [result, other] : llvm::zip_equal(results, others)) {
    llvm::PHINode* phi = builder.CreatePHI(result->getType(), 2);
    phi->addIncoming(result, first);
    phi->addIncoming(other, second);
    result = phi;
  }
  return results;
}

llvm::BasicBlock* WideCode::add_block(const llvm::Twine& name) {
  return llvm::BasicBlock::Create(function_.getContext(), name, &function_);
}

llvm::AllocaInst* WideCode::add_variable(llvm::Type* type, llvm::Value* count) {
  return Builder(&function_.front(), function_.front().begin()).CreateAlloca(type, count);
}

llvm::Value* WideCode::buffer(unsigned index) {
  while (buffers_.size() <= index) {
    llvm::AllocaInst* storage = add_variable(llvm::ArrayType::get(builder.getInt8Ty(), kBufferSize));
    storage->setAlignment(llvm::Align(simd.register_bits / 8));
    buffers_.push_back(storage);
  }
  return buffers_[index];
}

}  // namespace refcl::compiler::vectorize
