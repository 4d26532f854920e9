// The checks on one pointer of one instruction. On the good path, bounds and alignment cost a comparison each, and the
// checker is called only if it keeps shadow memory.
#pragma once

#include "compiler/instrument/checked_function.hpp"

namespace refcl::compiler::instrument {

class Access {
 public:
  Access(CheckedFunction& function, Builder& builder, Operation operation, llvm::Value* pointer, llvm::Value* size,
         llvm::Align alignment);

  const Place& place() const { return place_; }

  // The bytes from the pointer to the end of its object.
  llvm::Value* room() const { return less(place_.size, place_.offset); }

  // Returns the results of `make`, or else of `skip`.
  Values guard(llvm::function_ref<Values()> make, llvm::function_ref<Values()> skip);

  // Whether `redirect` can take the place of `guard`. A private variable must keep its plain uses, to be interleaved.
  bool can_redirect(llvm::Type* type) const;

  // Makes the access in any case, at a dummy if it does not fit, so that vector code needs no mask for it.
  // Returns the results of `make`, or in that case of `skip`.
  Values redirect(llvm::function_ref<Values(llvm::Value* pointer)> make, llvm::function_ref<Values()> skip);

  // Tells the checker, if it needs to know. What follows is for the code that `guard` makes, and comes after this.
  void announce(llvm::function_ref<llvm::Value*()> written_value = nullptr);
  void add_marks(abi::check::Marks marks) {
    if (frame_.checks.marks) marks_ = builder_.CreateOr(marks_, marks);
  }

  States load_states(llvm::Type* type);
  void store_states(const States& states, llvm::Type* type);

  // For an atomic update: one that leaves these states, and an `and` or `or` that decides these bits of the old value.
  void update_states(const States& states, llvm::Type* type);
  void mask_states(const States& old, const States& operand, llvm::Value* decided);

  // Adds the operand's, and returns all of the atomic object's. `operation` is as the checker takes it.
  llvm::Value* update_marks(llvm::Value* marks, unsigned operation);

  // The address of the accessed bytes in each plane of shadow memory. It is a null pointer where there is none.
  Values shadow() const;

  // For a block that is written. `from` is the shadow of its source, or empty if all of the block counts as good.
  void copy_shadow(const Values& from = {}, llvm::Value* from_marks = nullptr, bool is_from_variable = false);

  // Of the address, and of what `announce` has found.
  llvm::Value* marks() const { return marks_; }

  llvm::Value* null() const { return llvm::ConstantPointerNull::get(builder_.getPtrTy()); }

 private:
  unsigned space() const { return pointer_->getType()->getPointerAddressSpace(); }

  bool is_watched() const;

  // A saturating subtraction.
  llvm::Value* less(llvm::Value* minuend, llvm::Value* subtrahend) const;

  // With a constant size, only the comparison depends on the pointer.
  llvm::Value* fits() const;
  void report(const Hook& hook, llvm::Value* first, llvm::Value* second);

  // For faults that do not stop the access. One that is outside its object has been reported already.
  void require(llvm::Value* condition, llvm::Value* is_within, const Hook& hook, llvm::Value* first,
               std::uint64_t second);
  void check_subscripts(llvm::Value* is_within);
  void check_alignment(llvm::Value* is_within);
  llvm::Value* call_checker(llvm::function_ref<llvm::Value*()> written_value);
  llvm::Value* shadow_address(Plane plane) const;
  llvm::Value* shadow_or_substitute(Plane plane, llvm::Type* type, bool for_store);
  llvm::Type* type_in_memory(Plane plane, llvm::Type* type) const;
  llvm::Value* as_in_memory(Plane plane, llvm::Value* lanes, llvm::Type* type);
  void store_plane(Plane plane, llvm::Value* lanes, llvm::Type* type);
  void report_causes(const States& states, llvm::Type* type);

  // screen_access.cpp: what takes the place of the above in a screened kernel.
  void screen();
  void screen_private();
  void screen_shared();
  void screen_copy(const Values& to, const Values& from);
  void expect_if_shared(llvm::Value* condition);
  void expect_good_bytes(Plane plane, llvm::Value* shadow);

  CheckedFunction& function_;
  const Frame& frame_;
  Builder& builder_;
  llvm::Instruction& instruction_;
  const Operation operation_;
  llvm::Value* const pointer_;
  llvm::Value* const size_;
  const llvm::Align alignment_;
  llvm::Value* const site_;
  Place place_;
  llvm::Value* marks_;
};

}  // namespace refcl::compiler::instrument
