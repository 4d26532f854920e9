// A value of any type as a list of scalars, its leaves. In vector code each leaf is a vector across work-items.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/IRBuilder.h>

namespace refcl::compiler::vectorize {

using Builder = llvm::IRBuilder<>;
using Leaves = llvm::SmallVector<llvm::Value*, 4>;

std::uint64_t leaf_count(llvm::Type* type);
llvm::SmallVector<llvm::Type*, 4> leaf_types(llvm::Type* type);

// The place among an aggregate's leaves at which a member starts.
unsigned first_leaf(llvm::Type* aggregate, llvm::ArrayRef<unsigned> indices);

Leaves take_apart(Builder& builder, llvm::Value* value);
llvm::Value* assemble(Builder& builder, llvm::Type* type, llvm::ArrayRef<llvm::Value*> leaves);

// The same bits as `count` leaves of another type. The leaves are vectors, and one size divides the other.
Leaves recast(Builder& builder, llvm::ArrayRef<llvm::Value*> leaves, llvm::Type* leaf, unsigned count);

// Lanes [first, first + count) of a vector, and the reverse.
llvm::Value* slice(Builder& builder, llvm::Value* vector, unsigned first, unsigned count);
llvm::Value* concatenate(Builder& builder, llvm::ArrayRef<llvm::Value*> vectors);

}  // namespace refcl::compiler::vectorize
