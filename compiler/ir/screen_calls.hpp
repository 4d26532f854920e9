// The calls that a screened kernel has between the passes. abi/screen.hpp tells what a screen is.
//
// Beside the hooks there are two kinds of test, which become branches only at the end. Until then the control flow is
// the program's own, so vector code needs no more masks than it does unchecked.
#pragma once

#include "compiler/ir/hooks.hpp"

namespace refcl::compiler::screen {

// Both take the refcl_group and an i1, and stop the kernel unless that is true. A requirement does so at once, because
// what follows relies on it. An expectation may be put off, as far as the end of its block or the next barrier.
inline constexpr const char* kRequire = "__refcl_screen_require";
inline constexpr const char* kExpect = "__refcl_screen_expect";

void require(llvm::IRBuilder<>& builder, llvm::Value* group, llvm::Value* condition);
void expect(llvm::IRBuilder<>& builder, llvm::Value* group, llvm::Value* condition);

// As call_hook. The optimizer learns that it touches none of the program's memory, and may not return.
llvm::CallInst* call(llvm::IRBuilder<>& builder, const Hook& hook, llvm::Value* group,
                     llvm::ArrayRef<llvm::Value*> arguments);

// The operands of screen_hook::access, of screen_hook::arrive and of the tests.
enum AccessOperand : unsigned { kItem = 1, kObject, kKind, kAddress, kSize, kStep, kCount };
enum ArrivalOperand : unsigned { kMeeting = 2, kMeetingValue };
inline constexpr unsigned kCondition = 1;

inline bool is_access(const llvm::Instruction& instruction) {
  return is_call_of(instruction, screen_hook::access.symbol);
}
inline bool is_arrival(const llvm::Instruction& instruction) {
  return is_call_of(instruction, screen_hook::arrive.symbol);
}
inline bool is_test(const llvm::Instruction& instruction) {
  return is_call_of(instruction, kRequire) || is_call_of(instruction, kExpect);
}

abi::screen::AccessKind kind_of(const llvm::CallInst& access);

}  // namespace refcl::compiler::screen
