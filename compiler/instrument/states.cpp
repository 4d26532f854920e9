#include "compiler/instrument/states.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace refcl::compiler::instrument {
namespace {

unsigned lanes_of(const llvm::Value* value) { return spir::component_count(*value->getType()); }

llvm::Type* with_lanes_of(llvm::Type* type, const llvm::Value* lanes) {
  return type->getWithNewType(lanes->getType()->getScalarType());
}

}  // namespace

bool is_tracked(Plane plane, const Checks& checks) {
  return plane == kUnset ? checks.initialization : plane == kCause ? checks.needs_causes() : checks.marks;
}

llvm::Type* plane_type(Plane plane, llvm::Type* type) {
  unsigned bits = 8 * (plane == kCause ? sizeof(abi::check::Cause) : sizeof(abi::check::Marks));
  if (plane == kUnset && type->isSingleValueType())
    bits = type->isPtrOrPtrVectorTy() ? 64 : llvm::alignTo(type->getScalarSizeInBits(), 8);
  return type->getWithNewType(llvm::Type::getIntNTy(type->getContext(), bits));
}

States States::clean(llvm::Type* type) {
  States states;
  for (const Plane plane : kPlanes) states[plane] = llvm::Constant::getNullValue(plane_type(plane, type));
  return states;
}

bool is_zero(const llvm::Value* plane) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(plane);
  return constant != nullptr && constant->isNullValue();
}

llvm::Value* has_any(Builder& builder, llvm::Value* plane) {
  return builder.CreateIsNotNull(fold(builder, kUnset, plane));
}

llvm::Value* merge(Builder& builder, Plane plane, llvm::Value* one, llvm::Value* other) {
  if (is_zero(one) || one == other) return other;
  if (is_zero(other)) return one;
  return plane == kCause ? builder.CreateBinaryIntrinsic(llvm::Intrinsic::umax, one, other)
                         : builder.CreateOr(one, other);
}

llvm::Value* fold(Builder& builder, Plane plane, llvm::Value* lanes) {
  if (!lanes->getType()->isVectorTy()) return lanes;
  if (is_zero(lanes)) return llvm::Constant::getNullValue(lanes->getType()->getScalarType());
  return plane == kCause ? builder.CreateIntMaxReduce(lanes) : builder.CreateOrReduce(lanes);
}

llvm::Value* spread(Builder& builder, Plane plane, llvm::Value* lanes, llvm::Type* type) {
  if (with_lanes_of(type, lanes) == lanes->getType()) return lanes;
  llvm::Value* all = fold(builder, plane, lanes);
  return type->isVectorTy() ? builder.CreateVectorSplat(spir::component_count(*type), all) : all;
}

llvm::Value* regroup(Builder& builder, Plane plane, llvm::Value* lanes, llvm::Type* type) {
  const unsigned from = lanes_of(lanes);
  const unsigned to = spir::component_count(*type);
  if (from == 1 || to == 1 || from == to || std::max(from, to) % std::min(from, to) != 0)
    return spread(builder, plane, lanes, type);
  if (from < to) return builder.CreateShuffleVector(lanes, llvm::createReplicatedMask(to / from, from));
  llvm::Value* result = llvm::Constant::getNullValue(with_lanes_of(type, lanes));
  for (unsigned first = 0; first < from / to; ++first) {
    result =
        merge(builder, plane, result, builder.CreateShuffleVector(lanes, llvm::createStrideMask(first, from / to, to)));
  }
  return result;
}

void inherit(Builder& builder, States& result, const States& input) {
  for (const Plane plane : {kCause, kMarks})
    result[plane] =
        merge(builder, plane, result[plane], spread(builder, plane, input[plane], result[plane]->getType()));
}

void blame_unset_lanes(Builder& builder, States& result, abi::check::Cause cause) {
  if (is_zero(result[kUnset])) return;
  llvm::Type* type = result[kCause]->getType();
  llvm::Value* blame = builder.CreateSelect(builder.CreateIsNotNull(result[kUnset]),
                                            llvm::ConstantInt::get(type, cause), llvm::Constant::getNullValue(type));
  result[kCause] = merge(builder, kCause, result[kCause], blame);
}

States derive(Builder& builder, llvm::Type* type, llvm::ArrayRef<States> inputs) {
  States result = States::clean(type);
  llvm::Value* lanes = llvm::Constant::getNullValue(result[kUnset]->getType()->getWithNewBitWidth(1));
  bool is_blamed = true;
  for (const States& input : inputs) {
    inherit(builder, result, input);
    if (is_zero(input[kUnset])) continue;
    lanes = merge(builder, kUnset, lanes, spread(builder, kUnset, builder.CreateIsNotNull(input[kUnset]), type));
    is_blamed = is_blamed && input.is_derived;
  }
  result[kUnset] = builder.CreateSExt(lanes, result[kUnset]->getType());
  if (!is_blamed) blame_unset_lanes(builder, result, abi::check::kDerived);
  result.is_derived = true;
  return result;
}

llvm::StructType* packed_type(llvm::Type* type, const Checks& checks) {
  llvm::SmallVector<llvm::Type*> planes;
  for (const Plane plane : kPlanes) {
    if (is_tracked(plane, checks)) planes.push_back(plane_type(plane, type));
  }
  return llvm::StructType::get(type->getContext(), planes);
}

llvm::Value* pack(Builder& builder, const States& states, llvm::Type* type, const Checks& checks) {
  llvm::Value* packed = llvm::Constant::getNullValue(packed_type(type, checks));
  unsigned index = 0;
  for (const Plane plane : kPlanes) {
    if (is_tracked(plane, checks)) packed = builder.CreateInsertValue(packed, states[plane], index++);
  }
  return packed;
}

States unpack(Builder& builder, llvm::Value* packed, llvm::Type* type, const Checks& checks) {
  States states = States::clean(type);
  unsigned index = 0;
  for (const Plane plane : kPlanes) {
    if (is_tracked(plane, checks)) states[plane] = builder.CreateExtractValue(packed, index++);
  }
  return states;
}

}  // namespace refcl::compiler::instrument
