// Goes through a function with definitions before their uses, and hands each instruction to what checks it.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/checked_function.hpp"
#include "compiler/instrument/signatures.hpp"
#include "compiler/instrument/steps.hpp"

namespace refcl::compiler::instrument {
namespace {

llvm::Value* object_if_pointer(CheckedFunction& function, llvm::Value* value) {
  if (value->getType()->isPointerTy()) return function.provenance.object_of(value);
  return llvm::PoisonValue::get(llvm::PointerType::getUnqual(value->getContext()));
}

void widen_call(CheckedFunction& function, llvm::CallInst& call, llvm::Function& callee) {
  const Frame& frame = function.frame;
  Builder builder(&call);
  llvm::SmallVector<llvm::Value*> arguments(call.args());
  for (llvm::Value* argument : call.args()) arguments.push_back(function.states.of(argument));
  for (llvm::Value* argument : call.args()) arguments.push_back(object_if_pointer(function, argument));
  arguments.append({frame.group, frame.item, frame.callee_positions.lookup_or(&call, builder.getInt64(0))});
  llvm::Value* results = builder.CreateCall(&callee, arguments);
  if (call.getType()->isVoidTy()) return function.replace(call);
  const auto result = [&](Aspect aspect) { return builder.CreateExtractValue(results, static_cast<unsigned>(aspect)); };
  function.replace(call, result(Aspect::value), result(Aspect::states), result(Aspect::object));
}

void widen_return(CheckedFunction& function, llvm::ReturnInst& exit) {
  llvm::Value* value = exit.getReturnValue();
  if (value == nullptr) return;
  std::array aspects = {value, function.states.of(value), object_if_pointer(function, value)};
  Builder(&exit).CreateAggregateRet(aspects.data(), aspects.size());
  exit.eraseFromParent();
}

// A condition may be on another line than its `if`.
void check_branch(const CheckedFunction& function, llvm::Instruction& branch, llvm::Value* condition) {
  const llvm::Instruction* test = llvm::dyn_cast<llvm::CmpInst>(condition);
  Builder builder(&branch);
  function.require_written(builder, function.states.of(condition), Operation::branch,
                           test != nullptr && test->getParent() == branch.getParent() ? *test : branch);
}

void visit(CheckedFunction& function, llvm::Instruction& instruction, const Signatures& signatures) {
  const Checks& checks = function.frame.checks;
  if (llvm::CallInst* first = function.frame.second_results.lookup(&instruction)) {
    Builder builder(&instruction);
    return function.states.set(&instruction, derive(builder, instruction.getType(), function.states.of(first)));
  }
  if (is_access(instruction) && (checks.needs_bounds() || checks.alignment)) return check_access(function, instruction);
  if (auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&instruction)) return widen_return(function, *exit);
  if (auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction); branch != nullptr && branch->isConditional()) {
    return check_branch(function, *branch, branch->getCondition());
  }
  if (auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction)) {
    return check_branch(function, *choice, choice->getCondition());
  }
  if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    if (calls_program_function(*call))
      return widen_call(function, *call, signatures.replacement(*call->getCalledFunction()));
    const Kind kind = builtin_of(*call).kind;
    if (kind == Kind::read_image && checks.needs_bounds()) return check_image_read(function, *call);
    if (kind == Kind::write_image && checks.needs_bounds()) return check_image_write(function, *call);
  }
  function.states.propagate(instruction);
  function.provenance.propagate(instruction);
}

}  // namespace

void CheckedFunction::require_written(Builder& builder, llvm::Value* used_states, Operation operation,
                                      const llvm::Instruction& where) const {
  llvm::Value* is_written = are_all_written(builder, used_states);
  if (is_written == builder.getTrue()) return;
  llvm::Value* site = frame.site(operation, where);
  unless(builder, is_written, [&] { frame.report(builder, hook::used_unwritten, {frame.item, site}); });
}

void CheckedFunction::replace(llvm::Instruction& instruction, llvm::Value* result, llvm::Value* result_states,
                              llvm::Value* object) {
  if (result != nullptr) instruction.replaceAllUsesWith(result);
  if (llvm::isa_and_nonnull<llvm::Instruction>(result)) {
    if (frame.checks.initialization && result_states != nullptr) states.set(result, result_states);
    if (object != nullptr) provenance.set(result, object);
  }
  states.forget(instruction);
  instruction.eraseFromParent();
}

void instrument_values(Frame& frame, const Signatures& signatures) {
  llvm::EliminateUnreachableBlocks(frame.function);
  std::vector<llvm::Instruction*> instructions;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&frame.function)) {
    for (llvm::Instruction& instruction : *block) instructions.push_back(&instruction);
  }
  CheckedFunction function(frame);
  for (llvm::Instruction* instruction : instructions) visit(function, *instruction, signatures);
  function.states.finish();
  function.provenance.finish();
}

}  // namespace refcl::compiler::instrument
