#include "compiler/instrument/builtin_calls.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>

namespace refcl::compiler::instrument {
namespace {

constexpr const char* kProgramAttribute = "refcl-program";

}  // namespace

void mark_program_function(llvm::Function& function) { function.addFnAttr(kProgramAttribute); }

bool is_program_function(const llvm::Function& function) { return function.hasFnAttribute(kProgramAttribute); }

llvm::StringRef name_of(const llvm::CallInst& call) {
  llvm::StringRef symbol = call.getCalledOperand()->getName();
  std::size_t length = 0;
  return symbol.consume_front("_Z") && !symbol.consumeInteger(10, length) ? symbol.take_front(length) : symbol;
}

CallKind kind_of(const llvm::CallInst& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr || is_program_function(*callee)) {
    return callee != nullptr ? CallKind::program : CallKind::computation;
  }
  // The first that matches counts.
  return llvm::StringSwitch<CallKind>(name_of(call))
      .Cases({"fract", "frexp", "lgamma_r", "modf", "remquo", "sincos"}, CallKind::second_result)
      .Cases({"select", "bitselect", "shuffle", "shuffle2"}, CallKind::selection)
      .StartsWith("vload", CallKind::load)
      .StartsWith("vstore", CallKind::store)
      .Case("atomic_init", CallKind::store)
      .EndsWith("mem_fence", CallKind::fence)
      .Case("atomic_work_item_fence", CallKind::fence)
      .StartsWith("atomic_load", CallKind::atomic)
      .StartsWith("atomic_store", CallKind::atomic)
      .StartsWith("atomic_exchange", CallKind::atomic)
      .StartsWith("atomic_compare_", CallKind::atomic)
      .StartsWith("atomic_fetch_", CallKind::atomic)
      .StartsWith("atomic_flag_", CallKind::atomic)
      .StartsWith("atom", CallKind::legacy_atomic)
      .Cases({"barrier", "work_group_barrier", "sub_group_barrier"}, CallKind::barrier)
      .EndsWith("_group_broadcast", CallKind::broadcast)
      .StartsWith("work_group_", CallKind::fold)
      .StartsWith("sub_group_", CallKind::fold)
      .StartsWith("async_work_group_", CallKind::async_copy)
      .Case("wait_group_events", CallKind::wait_for_copies)
      .StartsWith("read_image", CallKind::read_image)
      .StartsWith("write_image", CallKind::write_image)
      .Default(CallKind::computation);
}

bool waits(CallKind kind) {
  return kind == CallKind::barrier || kind == CallKind::broadcast || kind == CallKind::fold ||
         kind == CallKind::wait_for_copies;
}

llvm::SmallVector<llvm::CallInst*> calls_in(llvm::Function& function) {
  llvm::SmallVector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr && call->getCalledFunction() != nullptr) calls.push_back(call);
  }
  return calls;
}

}  // namespace refcl::compiler::instrument
