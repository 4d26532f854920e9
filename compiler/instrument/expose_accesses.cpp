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

bool is_about_memory(CallKind kind) {
  return kind == CallKind::load || kind == CallKind::store || kind == CallKind::atomic ||
         kind == CallKind::legacy_atomic || kind == CallKind::async_copy;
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
  const bool is_integer = llvm::is_contained({"frexp", "lgamma_r", "remquo"}, name_of(call));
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

}  // namespace

void expose_accesses(Frame& frame) {
  llvm::SmallVector<llvm::CallInst*> pending = calls_in(frame.function);
  while (!pending.empty()) {
    llvm::CallInst& call = *pending.pop_back_val();
    const CallKind kind = kind_of(call);
    if (kind == CallKind::second_result) redirect_second_result(frame, call);
    if (!is_about_memory(kind) || call.getCalledFunction()->isDeclaration()) continue;
    if (kind == CallKind::async_copy) mark_async_accesses(*call.getCalledFunction());
    llvm::InlineFunctionInfo info;
    const llvm::InlineResult result = llvm::InlineFunction(call, info);
    if (!result.isSuccess()) throw std::runtime_error(std::string("cannot inline: ") + result.getFailureReason());
    for (llvm::CallBase* inner : info.InlinedCallSites) pending.push_back(llvm::cast<llvm::CallInst>(inner));
  }
}

bool is_async_access(const llvm::Instruction& access) { return access.hasMetadata(kAsync); }

}  // namespace refcl::compiler::instrument
