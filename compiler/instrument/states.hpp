// What travels beside a value in registers, and how that combines. Each plane is an integer with the value's lanes,
// and zero is good. An aggregate counts as one lane.
#pragma once

#include <array>

#include "compiler/instrument/frame.hpp"

namespace refcl::compiler::instrument {

enum Plane : unsigned {
  kUnset,  // a bit for each of the value's that nothing has written
  kCause,  // an abi::check::Cause
  kMarks,  // abi::check::Marks
};
inline constexpr std::array kPlanes = {kUnset, kCause, kMarks};

bool is_tracked(Plane plane, const Checks& checks);

// For a value of that type.
llvm::Type* plane_type(Plane plane, llvm::Type* type);

struct States {
  // A constant zero in each plane.
  static States clean(llvm::Type* type);

  llvm::Value*& operator[](Plane plane) { return planes[plane]; }
  llvm::Value* operator[](Plane plane) const { return planes[plane]; }

  std::array<llvm::Value*, kPlanes.size()> planes = {};
  bool is_derived = false;  // if so, each lane that has unset bits is known to have at least kDerived for its cause
};

// Whether that is known before the kernel runs.
bool is_zero(const llvm::Value* plane);

// An i1.
llvm::Value* has_any(Builder& builder, llvm::Value* plane);

// Lane by lane.
llvm::Value* merge(Builder& builder, Plane plane, llvm::Value* one, llvm::Value* other);

// All lanes merged into a scalar.
llvm::Value* fold(Builder& builder, Plane plane, llvm::Value* lanes);

// With the lanes of `type`, for a value that is computed from this one: unless they match, each gets all of these.
llvm::Value* spread(Builder& builder, Plane plane, llvm::Value* lanes, llvm::Type* type);

// With the lanes of `type`, for the same bytes: each gets those that it overlaps. Not for kUnset.
llvm::Value* regroup(Builder& builder, Plane plane, llvm::Value* lanes, llvm::Type* type);

// Adds the causes and the marks of something that went into the result.
void inherit(Builder& builder, States& result, const States& input);

// Gives the lanes of the result that have unset bits at least this cause.
void blame_unset_lanes(Builder& builder, States& result, abi::check::Cause cause);

// Of a result of that type that is computed from the inputs, lane by lane where the lanes match.
States derive(Builder& builder, llvm::Type* type, llvm::ArrayRef<States> inputs);

// The planes that are tracked, as one value that can cross a call.
llvm::StructType* packed_type(llvm::Type* type, const Checks& checks);
llvm::Value* pack(Builder& builder, const States& states, llvm::Type* type, const Checks& checks);
States unpack(Builder& builder, llvm::Value* packed, llvm::Type* type, const Checks& checks);

}  // namespace refcl::compiler::instrument
