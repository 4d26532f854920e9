#include "compiler/instrument/value_states.hpp"

#include <llvm/IR/InstIterator.h>

#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/hazards.hpp"
#include "compiler/instrument/signatures.hpp"
#include "compiler/instrument/steps.hpp"

namespace refcl::compiler::instrument {
namespace {

bool is_source(Plane plane, const llvm::Instruction& instruction, const Checks& checks) {
  if (const std::optional<Marker> marker = as_marker(instruction))
    return plane == kMarks || (plane == kCause && marker->gives_cause(checks));
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
    return calls_program_function(*call) || builtin_of(*call).kind == Kind::read_image;
  const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
  if (checks.screens && pointer != nullptr && !spir::may_be_private(*pointer->getType())) return false;
  return llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction) ||
         (plane == kMarks ? llvm::isa<llvm::PHINode>(instruction) : is_unwritten_value(instruction));
}

}  // namespace

ValueStates::ValueStates(const Frame& frame) : frame_(frame) {
  Builder builder = frame.setup();
  if (!frame.is_kernel) {
    for (llvm::Argument& parameter : own_parameters(frame.function))
      set(&parameter, unpack(builder, aspect_parameter(parameter, Aspect::states), parameter.getType(), frame.checks));
  }
  for (const Plane plane : kPlanes) {
    if (is_tracked(plane, frame.checks)) find_doubtful_values(plane);
  }
}

// The optimizer would not see that a loop which starts with good values keeps them so.
void ValueStates::find_doubtful_values(Plane plane) {
  llvm::SmallVector<const llvm::Value*> pending(llvm::make_first_range(states_));
  for (const llvm::Instruction& instruction : llvm::instructions(frame_.function)) {
    if (is_source(plane, instruction, frame_.checks)) pending.push_back(&instruction);
  }
  while (!pending.empty()) {
    const llvm::Value* value = pending.pop_back_val();
    if (!value->getType()->isVoidTy() && !is_marker_condition(*value) && doubtful_[plane].insert(value).second)
      llvm::append_range(pending, value->users());
  }
}

States ValueStates::of(llvm::Value* value) const {
  const auto known = states_.find(value);
  return known != states_.end() ? known->second : States::clean(value->getType());
}

void ValueStates::set(llvm::Value* value, const States& states) {
  States& kept = states_[value] = States::clean(value->getType());
  for (const Plane plane : kPlanes) {
    if (is_tracked(plane, frame_.checks)) kept[plane] = states[plane];
  }
  kept.is_derived = states.is_derived;
}

void ValueStates::propagate(llvm::Instruction& instruction) {
  const auto is_doubtful = [&](Plane plane) { return doubtful_[plane].contains(&instruction); };
  if (llvm::none_of(kPlanes, is_doubtful)) return;
  auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction);
  if (phi == nullptr) return set(&instruction, states_of_result(frame_, *this, instruction));
  States states = States::clean(phi->getType());
  for (const Plane plane : llvm::make_filter_range(kPlanes, is_doubtful))
    states[plane] = Builder(phi).CreatePHI(states[plane]->getType(), phi->getNumIncomingValues());
  set(phi, states);
  phis_.push_back(phi);
}

void ValueStates::forget(llvm::Instruction& instruction) {
  for (auto& values : doubtful_) values.erase(&instruction);
  states_.erase(&instruction);
}

void ValueStates::finish(llvm::function_ref<llvm::Value*(llvm::BasicBlock&)> marks_at_end) {
  for (llvm::PHINode* phi : phis_) {
    for (const Plane plane : kPlanes) {
      auto* joined = llvm::dyn_cast<llvm::PHINode>(of(phi)[plane]);
      if (joined == nullptr) continue;
      for (const auto [value, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
        const int known = joined->getBasicBlockIndex(block);
        llvm::Value* incoming = known >= 0 ? joined->getIncomingValue(known) : of(value)[plane];
        if (plane == kMarks && known < 0) {
          llvm::Value* control = marks_at_end(*block);
          Builder builder(block->getTerminator());
          incoming = merge(builder, kMarks, incoming, spread(builder, kMarks, control, phi->getType()));
        }
        joined->addIncoming(incoming, block);
      }
    }
  }
}

}  // namespace refcl::compiler::instrument
