// Takes values apart and puts them together.
#include "compiler/vectorize/leaves.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace refcl::compiler::vectorize {
namespace {

std::uint64_t member_count(llvm::Type* type) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

llvm::Type* member_type(llvm::Type* type, unsigned index) {
  return type->getContainedType(type->isStructTy() ? index : 0);
}

bool is_leaf(const llvm::Type* type) { return !type->isVectorTy() && !type->isAggregateType(); }

}  // namespace

std::uint64_t leaf_count(llvm::Type* type) {
  if (is_leaf(type)) return type->isVoidTy() ? 0 : 1;
  if (!type->isStructTy()) return member_count(type) * leaf_count(member_type(type, 0));
  std::uint64_t count = 0;
  for (llvm::Type* member : type->subtypes()) count += leaf_count(member);
  return count;
}

llvm::SmallVector<llvm::Type*, 4> leaf_types(llvm::Type* type) {
  if (type->isVoidTy()) return {};
  if (is_leaf(type)) return {type};
  llvm::SmallVector<llvm::Type*, 4> types;
  for (unsigned index = 0; index < member_count(type); ++index) types.append(leaf_types(member_type(type, index)));
  return types;
}

unsigned first_leaf(llvm::Type* aggregate, llvm::ArrayRef<unsigned> indices) {
  unsigned first = 0;
  for (const unsigned index : indices) {
    for (unsigned before = 0; before < index; ++before) first += leaf_count(member_type(aggregate, before));
    aggregate = member_type(aggregate, index);
  }
  return first;
}

Leaves take_apart(Builder& builder, llvm::Value* value) {
  llvm::Type* type = value->getType();
  if (type->isVoidTy()) return {};
  if (is_leaf(type)) return {value};
  Leaves leaves;
  for (unsigned index = 0; index < member_count(type); ++index) {
    leaves.append(take_apart(builder, type->isVectorTy() ? builder.CreateExtractElement(value, index)
                                                         : builder.CreateExtractValue(value, index)));
  }
  return leaves;
}

llvm::Value* assemble(Builder& builder, llvm::Type* type, llvm::ArrayRef<llvm::Value*> leaves) {
  if (is_leaf(type)) return leaves.front();
  llvm::Value* whole = llvm::PoisonValue::get(type);
  for (unsigned index = 0; index < member_count(type); ++index) {
    llvm::Value* member = assemble(builder, member_type(type, index), leaves);
    leaves = leaves.drop_front(leaf_count(member->getType()));
    whole = type->isVectorTy() ? builder.CreateInsertElement(whole, member, index)
                               : builder.CreateInsertValue(whole, member, index);
  }
  return whole;
}

Leaves recast(Builder& builder, llvm::ArrayRef<llvm::Value*> leaves, llvm::Type* leaf, unsigned count) {
  llvm::Type* source = leaves.front()->getType();
  const llvm::DataLayout& types = builder.GetInsertBlock()->getDataLayout();
  const unsigned from_bits = types.getTypeSizeInBits(source->getScalarType());
  const unsigned to_bits = types.getTypeSizeInBits(leaf);
  llvm::Type* target = source->getWithNewType(builder.getIntNTy(to_bits));
  const auto piece = [&](unsigned index, unsigned bit) {
    // Frozen, because an undefined component must not poison its neighbours.
    llvm::Value* bits = from_bits < to_bits ? builder.CreateFreeze(leaves[index]) : leaves[index];
    bits = builder.CreateBitOrPointerCast(bits, source->getWithNewType(builder.getIntNTy(from_bits)));
    return builder.CreateZExtOrTrunc(bit != 0 ? builder.CreateLShr(bits, bit) : bits, target);
  };

  Leaves results;
  for (unsigned index = 0; index < count; ++index) {
    const unsigned first = index * to_bits / from_bits;
    llvm::Value* bits = piece(first, index * to_bits % from_bits);
    for (unsigned next = 1; next * from_bits < to_bits && first + next < leaves.size(); ++next) {
      bits = builder.CreateOr(bits, builder.CreateShl(piece(first + next, 0), next * from_bits));
    }
    results.push_back(builder.CreateBitOrPointerCast(bits, source->getWithNewType(leaf)));
  }
  return results;
}

llvm::Value* slice(Builder& builder, llvm::Value* vector, unsigned first, unsigned count) {
  if (count == member_count(vector->getType())) return vector;
  return builder.CreateShuffleVector(vector, llvm::createSequentialMask(first, count, 0));
}

llvm::Value* concatenate(Builder& builder, llvm::ArrayRef<llvm::Value*> vectors) {
  return vectors.size() == 1 ? vectors.front() : llvm::concatenateVectors(builder, vectors);
}

}  // namespace refcl::compiler::vectorize
