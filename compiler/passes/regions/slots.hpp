// The places in which a work-item's values wait at barriers.
//
// A sum in a loop with two barriers is one value at the first and another at the second. If both have one slot, the
// region that leaves the sum alone need not copy it.
#pragma once

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Instructions.h>

#include <cstdint>
#include <vector>

namespace refcl::compiler::passes {

class Slots {
 public:
  // The value is live at the barriers, which are in rising order.
  void add(const llvm::Instruction& value, llvm::ArrayRef<unsigned> barriers);

  // Gives each phi the slot of its incoming values, where no two are live at one barrier.
  void coalesce();

  unsigned of(const llvm::Instruction& value) const { return classes_.findLeader(numbers_.lookup(&value)); }

 private:
  void join_unless_both_live(unsigned one, unsigned other);

  llvm::MapVector<const llvm::Value*, unsigned> numbers_;
  llvm::IntEqClasses classes_;
  std::vector<llvm::SmallVector<unsigned>> barriers_;  // of each class, by its leader
};

// Marks a load at the start of a region, or a store at its end. The number is the same for all that share a slot.
void note_slot(llvm::Instruction& access, std::uint64_t slot);

// In the copy of one region, erases the stores that put back what was loaded, and the loads that served only them.
void drop_idle_saves(llvm::ArrayRef<llvm::BasicBlock*> region);

}  // namespace refcl::compiler::passes
