#include "compiler/instrument/access.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

#include "compiler/instrument/steps.hpp"
#include "compiler/ir/redirection.hpp"
#include "compiler/ir/screen_calls.hpp"

namespace refcl::compiler::instrument {
namespace {

using abi::check::kWritten;

// Memory for accesses that have no other: either with one byte throughout, or one whose contents are never used.
llvm::Constant* substitute(llvm::Module& module, llvm::Type* type, bool for_store, std::uint8_t byte) {
  const std::vector<std::uint8_t> bytes(room_for(module, type), byte);
  const std::string name =
      (for_store ? kDummyPrefix.str() : "refcl.filled." + std::to_string(byte) + '.') + std::to_string(bytes.size());
  llvm::Constant* contents = llvm::ConstantDataArray::get(module.getContext(), bytes);
  return module.getOrInsertGlobal(name, contents->getType(), [&] {
    return new llvm::GlobalVariable(module, contents->getType(), !for_store, llvm::GlobalValue::PrivateLinkage,
                                    contents, name, nullptr, llvm::GlobalValue::NotThreadLocal,
                                    0);  // owned by the module
  });
}

}  // namespace

Access::Access(CheckedFunction& function, Builder& builder, Operation operation, llvm::Value* pointer,
               llvm::Value* size, llvm::Align alignment)
    : function_(function),
      frame_(function.frame),
      builder_(builder),
      instruction_(*builder.GetInsertPoint()),
      operation_(operation),
      pointer_(pointer),
      size_(size),
      alignment_(alignment),
      site_(frame_.site(operation, instruction_)),
      marks_(function.states.of(pointer)[kMarks]) {
  function.require_defined(builder, function.states.of(pointer), Operation::address, instruction_);
  place_ = function.provenance.place_of(builder, pointer);
  if (operation == Operation::read || operation == Operation::atomic_read) return;
  unless(builder, builder.CreateIsNull(marks_), [&] { steer(frame_, builder, place_, marks_); });
  marks_ = merge(builder, kMarks, marks_, function.control.current(builder));
}

Values Access::guard(llvm::function_ref<Values()> make, llvm::function_ref<Values()> skip) {
  if (frame_.checks.screens) {
    screen();
    return make();
  }
  return either(
      builder_, frame_.checks.needs_bounds() ? fits() : builder_.getTrue(),
      [&] {
        if (frame_.checks.bounds) check_subscripts(builder_.getTrue());
        if (frame_.checks.alignment) check_alignment(builder_.getTrue());
        return make();
      },
      [&] {
        if (frame_.checks.bounds) report(hook::out_of_bounds, place_.offset, size_);
        return skip();
      });
}

bool Access::can_redirect(llvm::Type* type) const {
  return frame_.checks.bounds && !frame_.checks.needs_shadows() && !frame_.checks.screens && !place_.may_be_private &&
         !instruction_.isAtomic() && (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy());
}

// Loads and stores share the dummy, so that LLVM can keep an element in a register.
Values Access::redirect(llvm::function_ref<Values(llvm::Value* pointer)> make, llvm::function_ref<Values()> skip) {
  llvm::Value* is_within = fits();
  llvm::Value* dummy = builder_.CreateAddrSpaceCast(
      substitute(*instruction_.getModule(), llvm::getLoadStoreType(&instruction_), true, 0), pointer_->getType());
  Values made = make(select_address(builder_, is_within, pointer_, dummy));
  const Values results = either(
      builder_, is_within, [&] { return made; },
      [&] {
        report(hook::out_of_bounds, place_.offset, size_);
        return skip();
      });
  check_subscripts(is_within);
  if (frame_.checks.alignment) check_alignment(is_within);
  return results;
}

void Access::announce(llvm::function_ref<llvm::Value*()> written_value) {
  if (!is_watched() || frame_.checks.screens) return;
  const Values added = either(
      builder_, place_.is_private != nullptr ? place_.is_private : builder_.getFalse(),
      [&] { return Values{builder_.getInt32(0)}; }, [&] { return Values{call_checker(written_value)}; });
  if (frame_.checks.marks)
    marks_ = merge(builder_, kMarks, marks_, builder_.CreateTrunc(added.front(), builder_.getInt8Ty()));
}

// Of a value's causes, only that of each lane's first byte is loaded. The others are the same unless types are punned.
States Access::load_states(llvm::Type* type) {
  States states = States::clean(type);
  const unsigned lanes = spir::component_count(*type);
  for (const Plane plane : kPlanes) {
    if (place_.shadow[plane] == nullptr || !type->isSingleValueType()) continue;
    llvm::Type* stored =
        plane == kCause && !type->isVectorTy() ? states[kCause]->getType() : type_in_memory(plane, type);
    llvm::Value* value = builder_.CreateAlignedLoad(stored, shadow_or_substitute(plane, stored, false), llvm::Align(1));
    const unsigned count = spir::component_count(*stored);
    if (plane == kCause && count > lanes && count % lanes == 0)
      value = builder_.CreateShuffleVector(value, llvm::createStrideMask(0, count / lanes, lanes));
    states[plane] = plane == kUnset ? builder_.CreateNot(value) : regroup(builder_, plane, value, type);
  }
  states[kMarks] = merge(builder_, kMarks, states[kMarks], spread(builder_, kMarks, marks_, type));
  return states;
}

void Access::store_states(const States& states, llvm::Type* type) {
  store_plane(kUnset, states[kUnset], type);
  store_plane(kCause, states[kCause], type);
  store_plane(kMarks, merge(builder_, kMarks, states[kMarks], spread(builder_, kMarks, marks_, type)), type);
  report_causes(states, type);
}

void Access::update_states(const States& states, llvm::Type* type) {
  store_plane(kUnset, states[kUnset], type);
  store_plane(kCause, states[kCause], type);
  report_causes(states, type);
}

// Other threads decide other bits of the word at the same time.
void Access::mask_states(const States& old, const States& operand, llvm::Value* decided) {
  llvm::Type* type = decided->getType();
  decided = builder_.CreateAnd(decided, builder_.CreateNot(operand[kUnset]));
  if (place_.shadow[kUnset] != nullptr) {
    llvm::Value* address = shadow_or_substitute(kUnset, type, true);
    const auto update = [&](llvm::AtomicRMWInst::BinOp operation, llvm::Value* bits) {
      builder_.CreateAtomicRMW(operation, address, bits, llvm::MaybeAlign(), llvm::AtomicOrdering::Monotonic);
    };
    update(llvm::AtomicRMWInst::Or, decided);
    if (!is_zero(operand[kUnset])) update(llvm::AtomicRMWInst::And, builder_.CreateNot(operand[kUnset]));
  }
  States left = derive(builder_, type, operand);
  inherit(builder_, left, old);
  left[kUnset] = merge(builder_, kUnset, left[kUnset], builder_.CreateAnd(old[kUnset], builder_.CreateNot(decided)));
  blame_unset_lanes(builder_, left, abi::check::kCopiedAndMasked);
  store_plane(kCause, left[kCause], type);
  report_causes(left, type);
}

// Other threads add theirs at the same time, so the checker does that.
llvm::Value* Access::update_marks(llvm::Value* marks, unsigned operation) {
  if (!frame_.checks.marks) return builder_.getInt8(0);
  llvm::Value* all = frame_.call(
      builder_, hook::update_marks,
      {place_.id, place_.offset, size_, builder_.getInt32(operation), merge(builder_, kMarks, marks, marks_)});
  return builder_.CreateTrunc(all, builder_.getInt8Ty());
}

llvm::Type* Access::type_in_memory(Plane plane, llvm::Type* type) const {
  llvm::Type* in_register = plane_type(plane, type);
  if (plane == kUnset) return in_register;
  return llvm::FixedVectorType::get(in_register->getScalarType(), instruction_.getDataLayout().getTypeStoreSize(type));
}

llvm::Value* Access::as_in_memory(Plane plane, llvm::Value* lanes, llvm::Type* type) {
  return plane == kUnset ? builder_.CreateNot(lanes) : regroup(builder_, plane, lanes, type_in_memory(plane, type));
}

void Access::store_plane(Plane plane, llvm::Value* lanes, llvm::Type* type) {
  if (place_.shadow[plane] == nullptr) return;
  llvm::Value* value = as_in_memory(plane, lanes, type);
  builder_.CreateAlignedStore(value, shadow_or_substitute(plane, value->getType(), true), llvm::Align(1));
}

void Access::report_causes(const States& states, llvm::Type* type) {
  if (frame_.checks.screens) return expect_if_shared(builder_.CreateNot(function_.is_undefined(builder_, states)));
  if (!place_.may_be_shared || space() == spir::kLocal) return;
  unless(builder_, builder_.CreateNot(has_any(builder_, states[kCause])), [&] {
    const auto spill = [&](Plane plane) {
      llvm::Value* value = as_in_memory(plane, states[plane], type);
      llvm::Value* room = function_.spare(value->getType(), plane);
      builder_.CreateAlignedStore(value, room, llvm::Align(1));
      return room;
    };
    frame_
        .call(builder_, hook::stored,
              {frame_.item, site_, place_.id, place_.offset, size_, builder_.getInt32(spir::component_count(*type)),
               spill(kUnset), spill(kCause)})
        ->addFnAttr(llvm::Attribute::Cold);
  });
}

Values Access::shadow() const {
  Values addresses;
  for (const Plane plane : kPlanes) {
    llvm::Value* start = place_.shadow[plane];
    addresses.push_back(start == nullptr ? null()
                        : place_.is_private_variable()
                            ? shadow_address(plane)
                            : builder_.CreateSelect(builder_.CreateIsNull(start), null(), shadow_address(plane)));
  }
  return addresses;
}

// Between private variables it takes no call, so that they can still become registers.
void Access::copy_shadow(const Values& from, llvm::Value* from_marks, bool is_from_variable) {
  if (!frame_.checks.needs_states()) return;
  const Values to = shadow();
  const Values source = from.empty() ? Values(kPlanes.size(), null()) : from;
  const bool has_source = llvm::any_of(source, [&](const llvm::Value* address) { return address != null(); });
  if (frame_.checks.screens) return screen_copy(to, source);
  if (frame_.checks.marks || !place_.is_private_variable() || (has_source && !is_from_variable)) {
    llvm::SmallVector<llvm::Value*> arguments = {frame_.item, site_, place_.id, place_.offset, size_};
    llvm::append_range(arguments, to);
    llvm::append_range(arguments, source);
    arguments.push_back(from_marks != nullptr ? merge(builder_, kMarks, marks_, from_marks) : marks_);
    frame_.call(builder_, hook::copy_shadow, arguments);
    return;
  }
  for (const Plane plane : kPlanes) {
    if (to[plane] == null()) continue;
    llvm::Value* size = builder_.CreateMul(size_, builder_.getInt64(shadow_scale(plane)));
    if (has_source) {
      builder_.CreateMemMove(to[plane], llvm::Align(1), source[plane], llvm::Align(1), size);
    } else {
      builder_.CreateMemSet(to[plane], builder_.getInt8(plane == kUnset ? kWritten : 0), size, llvm::Align(1));
    }
  }
}

bool Access::is_watched() const {
  const Checks& checks = frame_.checks;
  return place_.may_be_shared &&
         (checks.races || checks.initialization || checks.marks || (checks.global_accesses && space() != spir::kLocal));
}

llvm::Value* Access::less(llvm::Value* minuend, llvm::Value* subtrahend) const {
  return builder_.CreateSelect(builder_.CreateICmpULT(minuend, subtrahend), builder_.getInt64(0),
                               builder_.CreateSub(minuend, subtrahend));
}

llvm::Value* Access::fits() const {
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(size_);
  if (known == nullptr || known->isZero()) return builder_.CreateICmpULE(size_, room());
  return builder_.CreateICmpULT(place_.offset, less(place_.size, builder_.getInt64(known->getZExtValue() - 1)));
}

void Access::report(const Hook& hook, llvm::Value* first, llvm::Value* second) {
  frame_.report(builder_, hook, {frame_.item, site_, place_.id, first, second});
}

void Access::require(llvm::Value* condition, llvm::Value* is_within, const Hook& hook, llvm::Value* first,
                     std::uint64_t second) {
  if (frame_.checks.screens) return screen::expect(builder_, frame_.group, condition);
  unless(builder_, condition, [&] {
    unless(builder_, builder_.CreateNot(is_within), [&] { report(hook, first, builder_.getInt64(second)); });
  });
}

void Access::check_subscripts(llvm::Value* is_within) {
  for_each_subscript(*pointer_, [&](llvm::Value* subscript, std::uint64_t extent) {
    llvm::Value* index = builder_.CreateSExtOrTrunc(subscript, builder_.getInt64Ty());
    require(builder_.CreateICmpULT(index, builder_.getInt64(extent)), is_within, hook::bad_subscript, index, extent);
  });
}

void Access::check_alignment(llvm::Value* is_within) {
  if (alignment_ == 1) return;
  const bool is_by_offset = place_.base == nullptr && llvm::isa<llvm::Constant>(place_.offset);
  llvm::Value* address = is_by_offset ? place_.offset : builder_.CreatePtrToInt(pointer_, builder_.getInt64Ty());
  require(builder_.CreateIsNull(builder_.CreateAnd(address, alignment_.value() - 1)), is_within, hook::misaligned,
          place_.offset, alignment_.value());
}

llvm::Value* Access::call_checker(llvm::function_ref<llvm::Value*()> written_value) {
  if (operation_ == Operation::read || operation_ == Operation::atomic_read) {
    return frame_.call(builder_, hook::read, {frame_.item, site_, place_.id, place_.offset, size_});
  }
  llvm::Value* value = written_value && frame_.checks.races ? written_value() : null();
  return frame_.call(builder_, hook::write, {frame_.item, site_, place_.id, place_.offset, size_, value});
}

llvm::Value* Access::shadow_address(Plane plane) const {
  return builder_.CreateGEP(builder_.getIntNTy(8 * shadow_scale(plane)), place_.shadow[plane], place_.offset);
}

llvm::Value* Access::shadow_or_substitute(Plane plane, llvm::Type* type, bool for_store) {
  if (place_.is_private_variable()) return shadow_address(plane);
  return builder_.CreateSelect(builder_.CreateIsNull(place_.shadow[plane]),
                               substitute(*instruction_.getModule(), type, for_store, plane == kUnset ? kWritten : 0),
                               shadow_address(plane));
}

}  // namespace refcl::compiler::instrument
