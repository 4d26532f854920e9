// After this, the program's memory is touched only by its own functions' instructions, and by the image functions.
// Inlined code that has no line tables takes the line of its call.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <stdexcept>

#include "compiler/abi/launch.hpp"
#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/frame.hpp"
#include "compiler/instrument/steps.hpp"

namespace refcl::compiler::instrument {
namespace {

constexpr const char* kAsync = "refcl.async";

bool accesses_through_pointer(const Builtin& builtin) {
  return llvm::is_contained({Kind::load, Kind::store, Kind::block_read, Kind::block_write, Kind::atomic_init,
                             Kind::atomic, Kind::legacy_atomic, Kind::async_copy},
                            builtin.kind);
}

// Of a function that a built-in calls: whether it is one of the library's own helpers, which have no row.
// Those that only look at refcl's own data have a reserved name.
bool is_helper(const llvm::Function& function) {
  return builtins::find(function.getName()) == nullptr && !function.getName().starts_with("__refcl_");
}

void mark_async_accesses(llvm::Function& copy) {
  for (llvm::Instruction& instruction : llvm::instructions(copy)) {
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::MemIntrinsic>(instruction)) {
      instruction.setMetadata(kAsync, llvm::MDNode::get(copy.getContext(), {}));
    }
  }
}

// These functions are long, and branch on their arguments. They store to a variable instead, which is then copied.
void redirect_second_result(Frame& frame, llvm::CallInst& call) {
  Builder builder(&call);
  llvm::Use& pointer = call.getArgOperandUse(call.arg_size() - 1);
  const bool is_integer = builtin_of(call).second_result == builtins::SecondResult::integer;
  llvm::Type* type = is_integer ? call.getType()->getWithNewType(builder.getInt32Ty()) : call.getType();
  llvm::Value* target = pointer;
  llvm::Value* variable = frame.add_variable(type, llvm::Align(abi::kAlignment));
  pointer = builder.CreateAddrSpaceCast(variable, target->getType());

  builder.SetInsertPoint(call.getNextNode());
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  llvm::Value* result = builder.CreateLoad(type, variable);
  builder.CreateStore(result, target);
  frame.second_results[result] = &call;
}

// `is_in_builtin` if inlining a built-in has brought the call here. Its helpers make its accesses for it.
void expose(Frame& frame, llvm::CallInst& call, bool is_in_builtin) {
  const Builtin& builtin = builtin_of(call);
  if (builtin.second_result != builtins::SecondResult::none) redirect_second_result(frame, call);
  if (call.getCalledFunction()->isDeclaration()) return;
  if (!accesses_through_pointer(builtin) && !(is_in_builtin && is_helper(*call.getCalledFunction()))) return;
  if (builtin.kind == Kind::async_copy) mark_async_accesses(*call.getCalledFunction());
  llvm::InlineFunctionInfo info;
  const llvm::InlineResult result = llvm::InlineFunction(call, info);
  if (!result.isSuccess()) throw std::runtime_error(std::string("cannot inline: ") + result.getFailureReason());
  for (llvm::CallBase* inner : llvm::reverse(info.InlinedCallSites))
    expose(frame, llvm::cast<llvm::CallInst>(*inner), true);
}

}  // namespace

// Backwards, because inlining moves all that follows the call in its block.
void expose_accesses(Frame& frame) {
  const llvm::SmallVector<llvm::CallInst*> calls = calls_in(frame.function);
  for (llvm::CallInst* call : llvm::reverse(calls)) expose(frame, *call, false);
}

bool is_async_access(const llvm::Instruction& access) { return access.hasMetadata(kAsync); }

}  // namespace refcl::compiler::instrument
