// Lets what the checks know cross calls, so that no function has to be inlined for their sake.
//
// A function's own parameters are followed by their states, then by their objects, then by the context. It returns
// its result with the states and the object of that. The kernel stays as it is.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>

#include "compiler/checks.hpp"

namespace refcl::compiler::instrument {

enum class Aspect : unsigned { value, states, object };
inline constexpr unsigned kAspectCount = 3;

enum class Context : unsigned { group, item, position, control, lasting_table };
inline constexpr unsigned kContextCount = 5;

// Of a function that has the wider signature.
llvm::iterator_range<llvm::Argument*> own_parameters(llvm::Function& function);
llvm::Argument* aspect_parameter(const llvm::Argument& parameter, Aspect aspect);
llvm::Argument* context_parameter(const llvm::Function& function, Context context);

// Makes callers copy the structures that they pass by value, so that the copy is checked like any other.
void copy_structure_arguments(llvm::ArrayRef<llvm::Function*> functions, const llvm::Function& kernel);

class Signatures {
 public:
  // Moves each body to a function with the wider signature. Its calls and returns are still the old ones.
  Signatures(llvm::ArrayRef<llvm::Function*> functions, llvm::Function& kernel, const Checks& checks);

  llvm::Function& replacement(llvm::Function& original) const { return *replacements_.lookup(&original); }

  // Whether a barrier, an asynchronous copy or the like can be reached from the function.
  bool may_wait(const llvm::Function& original) const { return waiting_.contains(&original); }

  void erase_originals();

 private:
  llvm::MapVector<llvm::Function*, llvm::Function*> replacements_;
  llvm::SmallPtrSet<const llvm::Function*, 16> waiting_;
};

}  // namespace refcl::compiler::instrument
