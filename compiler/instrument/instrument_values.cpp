// Goes through a function with definitions before their uses, and hands each instruction to what checks it.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/checked_function.hpp"
#include "compiler/instrument/hazards.hpp"
#include "compiler/instrument/signatures.hpp"
#include "compiler/instrument/steps.hpp"
#include "compiler/ir/screen_calls.hpp"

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
  for (llvm::Value* argument : call.args())
    arguments.push_back(pack(builder, function.states.of(argument), argument->getType(), frame.checks));
  for (llvm::Value* argument : call.args()) arguments.push_back(object_if_pointer(function, argument));
  arguments.append({frame.group, frame.item, frame.callee_positions.lookup_or(&call, builder.getInt64(0)),
                    function.control.current(builder), frame.lasting_table});
  llvm::Value* results = builder.CreateCall(&callee, arguments);
  if (call.getType()->isVoidTy()) return function.erase(call);
  const auto result = [&](Aspect aspect) { return builder.CreateExtractValue(results, static_cast<unsigned>(aspect)); };
  llvm::Value* value = result(Aspect::value);
  const States states = unpack(builder, result(Aspect::states), call.getType(), frame.checks);
  function.replace(call, value, states, result(Aspect::object));
}

void widen_return(CheckedFunction& function, llvm::ReturnInst& exit) {
  llvm::Value* value = exit.getReturnValue();
  if (value == nullptr) return;
  Builder builder(&exit);
  States states = function.states.of(value);
  states[kMarks] = merge(builder, kMarks, states[kMarks],
                         spread(builder, kMarks, function.control.current(builder), value->getType()));
  std::array aspects = {value, pack(builder, states, value->getType(), function.frame.checks),
                        object_if_pointer(function, value)};
  builder.CreateAggregateRet(aspects.data(), aspects.size());
  exit.eraseFromParent();
}

// A condition may be on another line than its `if`.
void check_branch(CheckedFunction& function, llvm::Instruction& branch, llvm::Value* condition) {
  const llvm::Instruction* test = llvm::dyn_cast<llvm::CmpInst>(condition);
  Builder builder(&branch);
  const States states = function.states.of(condition);
  function.require_defined(builder, states, Operation::branch,
                           test != nullptr && test->getParent() == branch.getParent() ? *test : branch);
  function.control.branch(builder, function.provenance, branch, states[kMarks]);
}

// The marked value may have other users, and so the states go with a copy of it.
void remove_marker(CheckedFunction& function, llvm::Instruction& call, const Marker& marker) {
  Builder builder(&call);
  if (marker.stops_at_once(function.frame.checks))
    screen::expect(builder, function.frame.group, builder.CreateNot(has_any(builder, marker.is_open)));
  function.states.propagate(call);
  llvm::Value* copy = builder.Insert(new llvm::BitCastInst(marker.value, marker.value->getType()));
  function.replace(call, copy, function.states.of(&call));
}

void derive_second_result(CheckedFunction& function, llvm::Instruction& second, llvm::CallInst& call) {
  Builder builder(&second);
  States states = derive(builder, second.getType(), function.states.of(&call));
  if (function.frame.checks.marks && builtin_of(call).domain == builtins::Domain::quotient_7_bit) {
    llvm::Value* quotient = builder.CreateFDiv(call.getArgOperand(0), call.getArgOperand(1));
    llvm::Value* is_large = builder.CreateFCmpUGE(builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, quotient),
                                                  llvm::ConstantFP::get(quotient->getType(), 127));
    states[kMarks] =
        builder.CreateSelect(is_large, builder.CreateOr(states[kMarks], abi::check::kUnspecified), states[kMarks]);
  }
  function.states.set(&second, states);
}

void visit(CheckedFunction& function, llvm::Instruction& instruction, const Signatures& signatures) {
  const Checks& checks = function.frame.checks;
  if (llvm::CallInst* first = function.frame.second_results.lookup(&instruction))
    return derive_second_result(function, instruction, *first);
  if (const std::optional<Marker> marker = as_marker(instruction)) return remove_marker(function, instruction, *marker);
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

// Each check splits its block, which moves all that follows. So long ones are cut first, from the end.
void cut_long_blocks(llvm::Function& function) {
  constexpr unsigned kLongestPiece = 500;
  llvm::SmallVector<llvm::Instruction*> starts;
  for (llvm::BasicBlock& block : function) {
    unsigned length = 0;
    for (llvm::Instruction& instruction : block) {
      if (++length < kLongestPiece || !is_access(instruction) || block.isEntryBlock()) continue;
      starts.push_back(&instruction);
      length = 0;
    }
  }
  for (llvm::Instruction* start : llvm::reverse(starts)) start->getParent()->splitBasicBlock(start);
}

}  // namespace

std::uint64_t room_for(const llvm::Module& module, llvm::Type* type) {
  constexpr std::uint64_t kCausesOfLong16 = 128 * sizeof(abi::check::Cause);
  return std::max<std::uint64_t>(kCausesOfLong16, module.getDataLayout().getTypeStoreSize(type));
}

llvm::Value* CheckedFunction::is_undefined(Builder& builder, const States& states) const {
  llvm::Value* cause = frame.checks.hazards ? fold(builder, kCause, states[kCause]) : builder.getInt16(0);
  return merge(builder, kUnset, has_any(builder, states[kUnset]),
               builder.CreateICmpUGE(cause, builder.getInt16(abi::check::kLeastHazard)));
}

void CheckedFunction::require_defined(Builder& builder, const States& used, Operation operation,
                                      const llvm::Instruction& where) const {
  llvm::Value* is_bad = is_undefined(builder, used);
  if (is_zero(is_bad)) return;
  if (frame.checks.screens) return screen::expect(builder, frame.group, builder.CreateNot(is_bad));
  llvm::Value* site = frame.site(operation, where);
  unless(builder, builder.CreateNot(is_bad), [&] {
    llvm::Value* cause = frame.checks.hazards ? fold(builder, kCause, used[kCause]) : builder.getInt16(0);
    frame.report(builder, hook::used, {frame.item, site, has_any(builder, used[kUnset]), cause});
  });
}

void CheckedFunction::replace(llvm::Instruction& instruction, llvm::Value* result, const States& result_states,
                              llvm::Value* object) {
  instruction.replaceAllUsesWith(result);
  if (llvm::isa<llvm::Instruction>(result)) {
    states.set(result, result_states);
    if (object != nullptr) provenance.set(result, object);
  }
  erase(instruction);
}

void CheckedFunction::erase(llvm::Instruction& instruction) {
  states.forget(instruction);
  instruction.eraseFromParent();
}

llvm::Value* CheckedFunction::spare(llvm::Type* type, std::optional<Plane> plane) {
  const std::uint64_t size = room_for(*frame.function.getParent(), type);
  llvm::AllocaInst*& room = plane ? spares_[*plane] : spares_.back();
  if (room == nullptr || room->getAllocatedType()->getArrayNumElements() < size)
    room = frame.add_variable(llvm::ArrayType::get(llvm::Type::getInt8Ty(type->getContext()), size), llvm::Align(16));
  return room;
}

void instrument_values(Frame& frame, const Signatures& signatures) {
  llvm::EliminateUnreachableBlocks(frame.function);
  cut_long_blocks(frame.function);
  if (frame.checks.marks) close_loops(frame.function);
  std::vector<llvm::Instruction*> instructions;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&frame.function)) {
    for (llvm::Instruction& instruction : *block) instructions.push_back(&instruction);
  }
  CheckedFunction function(frame);
  for (llvm::Instruction* instruction : instructions) visit(function, *instruction, signatures);
  function.states.finish([&](llvm::BasicBlock& block) {
    Builder builder(block.getTerminator());
    return function.control.current(builder);
  });
  function.provenance.finish();
}

}  // namespace refcl::compiler::instrument
