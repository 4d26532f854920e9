// The checks on one pointer of one instruction. On the good path, bounds and alignment cost a comparison each, and the
// checker is called only if it keeps shadow memory.
#pragma once

#include "compiler/instrument/checked_function.hpp"

namespace refcl::compiler::instrument {

// Room for a value of the type. One size serves all of OpenCL C's own, but Clang's attributes declare longer vectors.
std::uint64_t room_for(const llvm::Module& module, llvm::Type* type);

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

  // Makes the access in any case, at a substitute if it does not fit, so that vector code needs no mask for it.
  // Returns the results of `make`, which `fix_up` may change in that case.
  Values redirect(llvm::function_ref<Values(llvm::Value* pointer)> make, llvm::function_ref<Values(Values)> fix_up);

  // Tells the checker, if it needs to know. Returns the address of the bytes' states: null if there certainly are
  // none, and it may be null at run time unless they are those of a known private variable.
  llvm::Value* announce(llvm::function_ref<llvm::Value*()> written_value = nullptr);

  llvm::Value* load_states(llvm::Value* address, llvm::Type* type);

  // What has been reported counts as written from then on, so that one fault is one finding.
  void store_states(llvm::Value* address, llvm::Value* states);

  // `from` is as `announce` returns it. The two are plain if they are certainly those of private variables.
  void copy_states(llvm::Value* to, llvm::Value* from, bool is_from_plain);

  llvm::Value* null() const { return llvm::ConstantPointerNull::get(builder_.getPtrTy()); }

 private:
  unsigned space() const { return pointer_->getType()->getPointerAddressSpace(); }
  bool is_plain() const { return place_.is_variable && place_.states != nullptr; }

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
  llvm::Value* or_substitute(llvm::Value* address, llvm::Type* type, bool for_store);

  const Frame& frame_;
  Builder& builder_;
  llvm::Instruction& instruction_;
  const Operation operation_;
  llvm::Value* const pointer_;
  llvm::Value* const size_;
  const llvm::Align alignment_;
  llvm::Value* const site_;
  Place place_;
};

}  // namespace refcl::compiler::instrument
