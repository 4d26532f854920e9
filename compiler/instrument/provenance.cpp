#include "compiler/instrument/provenance.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include "compiler/instrument/signatures.hpp"
#include "compiler/instrument/steps.hpp"
#include "compiler/ir/lifetimes.hpp"

namespace refcl::compiler::instrument {
namespace {

using abi::check::Object;

// An entry of Object::origins. It counts only while the slot still holds that pointer.
struct Origin {
  std::uint64_t pointer;
  const Object* object;
};
constexpr std::uint64_t kPointerSize = 8;

llvm::Value* field(Builder& builder, llvm::Value* structure, std::size_t offset) {
  return builder.CreatePtrAdd(structure, builder.getInt64(offset));
}

llvm::Type* bytes_type(Builder& builder, std::uint64_t size) { return llvm::ArrayType::get(builder.getInt8Ty(), size); }

// The pointer that this one is computed from by offsets and casts alone.
llvm::Value* root_of(llvm::Value* pointer, llvm::function_ref<void(llvm::GEPOperator&)> visit = nullptr) {
  while (llvm::isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator>(pointer)) {
    if (auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer); step != nullptr && visit) visit(*step);
    pointer = llvm::cast<llvm::User>(pointer)->getOperand(0);
  }
  return pointer;
}

// Collects the pointers that an integer was computed from. It is an address only if exactly one is found.
void collect_addresses(llvm::Value* integer, Values& pointers, unsigned depth = 0) {
  constexpr unsigned kDeepest = 8;
  auto* step = llvm::dyn_cast<llvm::Operator>(integer);
  if (step == nullptr || depth == kDeepest) return;
  if (step->getOpcode() == llvm::Instruction::PtrToInt) pointers.push_back(step->getOperand(0));
  if (!llvm::isa<llvm::BinaryOperator, llvm::BitCastInst>(step)) return;
  for (llvm::Value* operand : step->operands()) collect_addresses(operand, pointers, depth + 1);
  if (step->getOpcode() == llvm::Instruction::Xor && !pointers.empty()) pointers.push_back(nullptr);
}

std::size_t shadow_field(Plane plane) {
  return plane == kUnset   ? offsetof(Object, states)
         : plane == kCause ? offsetof(Object, causes)
                           : offsetof(Object, marks);
}

// For a field of an object in the checker's table, which is fixed while a group runs.
void never_changes(llvm::LoadInst& load) {
  load.setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(load.getContext(), {}));
}

llvm::Value* table_of_objects(const Frame& frame) {
  if (frame.checks.screens) return frame.catalog.bare_objects();
  Builder builder = frame.setup();
  return builder.CreateLoad(builder.getPtrTy(spir::kConstant),
                            field(builder, frame.group, offsetof(refcl_group, checked_objects)));
}

}  // namespace

bool is_only_subtracted(const llvm::PtrToIntInst& address) {
  return llvm::all_of(address.users(), [](const llvm::User* user) {
    return llvm::isa<llvm::SubOperator>(user) && llvm::all_of(user->operands(), llvm::IsaPred<llvm::PtrToIntOperator>);
  });
}

void steer(const Frame& frame, Builder& builder, const Place& place, llvm::Value* marks) {
  llvm::Value* shadow = place.shadow[kMarks];
  if (shadow == nullptr) shadow = llvm::ConstantPointerNull::get(builder.getPtrTy());
  frame.call(builder, hook::steer, {place.id, shadow, place.size, marks})->addFnAttr(llvm::Attribute::Cold);
}

Provenance::Provenance(const Frame& frame) : frame_(frame), table_(table_of_objects(frame)) {}

// The one variable or argument of the kernel that all paths to the root start from, or null.
llvm::Value* Provenance::static_source(llvm::Value* root) const {
  llvm::SmallVector<const llvm::Value*> sources;
  llvm::getUnderlyingObjects(root, sources, nullptr, 0);
  if (sources.size() != 1) return nullptr;
  auto* source = const_cast<llvm::Value*>(sources.front());
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(source))
    return variable->isStaticAlloca() ? source : nullptr;
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(source)) {
    return frame_.catalog.id_of(*global) != abi::check::kUntracked ? source : nullptr;
  }
  return frame_.is_kernel && llvm::isa<llvm::Argument>(source) ? source : nullptr;
}

const Place& Provenance::describe(llvm::Value* source) {
  if (const auto known = sources_.find(source); known != sources_.end()) return known->second;
  Builder builder = frame_.setup();
  const llvm::DataLayout& types = frame_.function.getDataLayout();
  Place place;
  if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(source)) {
    place = describe_private(*variable, variable->getAllocatedType(), *variable->getAllocationSize(types));
  } else if (auto* global = llvm::dyn_cast<llvm::GlobalVariable>(source)) {
    place = {.size = builder.getInt64(types.getTypeAllocSize(global->getValueType())),
             .id = builder.getInt64(frame_.catalog.id_of(*global)),
             .is_variable = true,
             .may_be_shared = global->getAddressSpace() != spir::kConstant};
    if (place.may_be_shared && frame_.checks.needs_states()) {
      llvm::Value* object = field(builder, table_, frame_.catalog.id_of(*global) * sizeof(Object));
      place.shadow = read_object(builder, object, global->getAddressSpace()).shadow;
    }
  } else if (llvm::Type* structure = llvm::cast<llvm::Argument>(source)->getParamByValType()) {
    place = describe_private(*source, structure, types.getTypeAllocSize(structure));
    place.origins = origins_of_members(llvm::cast<llvm::Argument>(*source), types.getTypeAllocSize(structure));
  } else {
    const ObjectId id = abi::check::kFirstArgument + llvm::cast<llvm::Argument>(source)->getArgNo();
    place =
        read_object(builder, field(builder, table_, id * sizeof(Object)), source->getType()->getPointerAddressSpace());
    place.id = builder.getInt64(id);
  }
  return sources_[source] = place;
}

Place Provenance::describe_private(llvm::Value& source, llvm::Type* type, std::uint64_t size) {
  Builder builder = frame_.setup();
  auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&source);
  const auto starts = variable != nullptr ? lifetime_starts(*variable) : llvm::SmallVector<llvm::Instruction*>();
  Place place{
      .size = builder.getInt64(size),
      .id = builder.getInt64(frame_.catalog.add_private_variable(type, size, starts.empty() ? nullptr : starts.back())),
      .is_variable = true,
      .may_be_private = true,
      .may_be_shared = false};
  if (variable == nullptr) return place;

  const auto fill_at_start = [&](llvm::Value* bytes, std::uint64_t count, std::uint8_t byte) {
    if (starts.empty()) builder.CreateMemSet(bytes, builder.getInt8(byte), count, llvm::Align(1));
    for (llvm::Instruction* start : starts) {
      Builder(start->getNextNode()).CreateMemSet(bytes, builder.getInt8(byte), count, llvm::Align(1));
    }
    return bytes;
  };
  const auto add_filled = [&](std::uint64_t count, std::uint8_t byte) {
    return fill_at_start(frame_.add_variable(bytes_type(builder, count), llvm::Align(alignof(Origin))), count, byte);
  };
  const Checks& checks = frame_.checks;
  if (checks.alignment) variable->setAlignment(generous_alignment(size, variable->getAlign()));
  if (holds_pointer(type)) place.origins = add_filled((size / kPointerSize + 1) * sizeof(Origin), 0);
  static_assert(abi::check::kUnwritten == 0 && abi::check::kUnassigned == 0x0101);
  for (const Plane plane : kPlanes) {
    if (is_tracked(plane, checks))
      place.shadow[plane] = add_filled(size * shadow_scale(plane), plane == kCause && checks.initialization ? 1 : 0);
  }
  if (checks.initialization) fill_at_start(variable, size, 0);  // or the optimizer could delete the code that reads it
  return place;
}

// The screen cannot look an address up, so the pointers in an argument of the kernel start with objects of their own.
llvm::Value* Provenance::origins_of_members(llvm::Argument& structure, std::uint64_t size) {
  const auto members = frame_.catalog.members_of(structure);
  if (members.empty()) return nullptr;
  Builder builder = frame_.setup();
  const std::uint64_t bytes = (size / kPointerSize + 1) * sizeof(Origin);
  llvm::Value* origins = frame_.add_variable(bytes_type(builder, bytes), llvm::Align(alignof(Origin)));
  builder.CreateMemSet(origins, builder.getInt8(0), bytes, llvm::Align(1));
  for (const auto& [offset, id] : members) {
    llvm::Value* origin = field(builder, origins, offset / kPointerSize * sizeof(Origin));
    builder.CreateStore(
        builder.CreateAlignedLoad(builder.getInt64Ty(), field(builder, &structure, offset), llvm::Align(1)), origin);
    builder.CreateStore(listed_object(id), field(builder, origin, offsetof(Origin, object)));
  }
  return origins;
}

Place Provenance::read_object(Builder& builder, llvm::Value* object, unsigned space) const {
  const auto read = [&](llvm::Type* type, std::size_t offset) {
    llvm::LoadInst* value = builder.CreateLoad(type, field(builder, object, offset));
    if (object->getType()->getPointerAddressSpace() == spir::kConstant) never_changes(*value);
    return value;
  };
  Place place{.base = read(builder.getInt64Ty(), offsetof(Object, base)),
              .size = read(builder.getInt64Ty(), offsetof(Object, size)),
              .id = read(builder.getInt64Ty(), offsetof(Object, id)),
              .may_be_private = space == spir::kPrivate || space == spir::kGeneric,
              .may_be_shared = space != spir::kPrivate};
  if (frame_.checks.screens && !place.may_be_private) return place;
  for (const Plane plane : kPlanes) {
    if (is_tracked(plane, frame_.checks) && (plane != kCause || (space != spir::kGlobal && space != spir::kConstant)))
      place.shadow[plane] = read(builder.getPtrTy(), shadow_field(plane));
  }
  if (!place.may_be_private) return place;
  place.origins = read(builder.getPtrTy(), offsetof(Object, origins));
  if (place.may_be_shared && (frame_.checks.needs_shadows() || frame_.checks.screens))
    place.is_private = builder.CreateIsNotNull(read(builder.getInt64Ty(), offsetof(Object, is_private)));
  return place;
}

Place Provenance::place_of(Builder& builder, llvm::Value* pointer) {
  llvm::Value* offset = builder.getInt64(0);
  llvm::Value* root = root_of(pointer, [&](llvm::GEPOperator& step) {
    offset = builder.CreateAdd(llvm::emitGEPOffset(&builder, frame_.function.getDataLayout(), &step, true), offset);
  });
  llvm::Value* source = static_source(root);
  Place place = source != nullptr ? describe(source)
                                  : read_object(builder, object_of(root), pointer->getType()->getPointerAddressSpace());
  if (source != nullptr && is_escaping_variable(*source))
    place.size = builder.CreateLoad(builder.getInt64Ty(), field(builder, object_of(source), offsetof(Object, size)));
  // A variable whose address is not turned into a number can still become registers.
  if (!place.is_variable || root != source) {
    llvm::Value* base = place.is_variable ? builder.CreatePtrToInt(source, builder.getInt64Ty()) : place.base;
    offset = builder.CreateAdd(offset, builder.CreateSub(builder.CreatePtrToInt(root, builder.getInt64Ty()), base));
  }
  place.offset = offset;
  return place;
}

llvm::Value* Provenance::listed_object(ObjectId id) {
  Builder builder = frame_.setup();
  return builder.CreateAddrSpaceCast(field(builder, table_, id * sizeof(Object)), builder.getPtrTy());
}

llvm::Value* Provenance::make_object(llvm::Value* source) {
  const Place place = describe(source);
  if (!place.may_be_private) return listed_object(llvm::cast<llvm::ConstantInt>(place.id)->getZExtValue());
  Builder builder = frame_.setup();
  llvm::Value* object = nullptr;
  if (frame_.lasting != nullptr && !frame_.is_kernel) {
    object =
        lasting_objects_.emplace_back(field(builder, frame_.lasting_table, frame_.lasting->count++ * sizeof(Object)));
  } else {
    object = frame_.add_variable(bytes_type(builder, sizeof(Object)), llvm::Align(alignof(Object)));
  }
  const auto write = [&](llvm::Value* value, std::size_t offset) {
    builder.CreateStore(value != nullptr ? value : llvm::ConstantPointerNull::get(builder.getPtrTy()),
                        field(builder, object, offset));
  };
  write(builder.CreatePtrToInt(source, builder.getInt64Ty()), offsetof(Object, base));
  write(place.size, offsetof(Object, size));
  for (const Plane plane : kPlanes) write(place.shadow[plane], shadow_field(plane));
  write(place.origins, offsetof(Object, origins));
  write(place.id, offsetof(Object, id));
  write(builder.getInt64(1), offsetof(Object, is_private));
  if (is_escaping_variable(*source)) follow_scope(*llvm::cast<llvm::AllocaInst>(source), place.size, object);
  return object;
}

// Out of its scope a variable has no bytes, so that any access is out of bounds.
void Provenance::follow_scope(llvm::AllocaInst& variable, llvm::Value* size, llvm::Value* object) {
  for (const llvm::Intrinsic::ID kind : {llvm::Intrinsic::lifetime_start, llvm::Intrinsic::lifetime_end}) {
    for (llvm::Instruction* marker : lifetime_markers(variable, kind)) {
      Builder builder(marker);
      builder.CreateStore(kind == llvm::Intrinsic::lifetime_start ? size : builder.getInt64(0),
                          field(builder, object, offsetof(Object, size)));
    }
  }
}

llvm::Value* Provenance::object_of(llvm::Value* pointer) {
  llvm::Value* root = root_of(pointer);
  llvm::Value* source = static_source(root);
  if (llvm::Value* known = objects_.lookup(source != nullptr ? source : root)) return known;
  if (source != nullptr) {
    llvm::Value* object = make_object(source);
    return objects_[source] = object;
  }
  if (auto* parameter = llvm::dyn_cast<llvm::Argument>(root)) return aspect_parameter(*parameter, Aspect::object);
  if (llvm::isa<llvm::ConstantPointerNull, llvm::UndefValue, llvm::FreezeInst>(root)) return nowhere();
  if (!llvm::isa<llvm::ConstantExpr>(root)) return listed_object(abi::check::kUntracked);
  Builder builder = frame_.setup();
  return find(builder, root);
}

// Goes away if nothing is accessed through the pointer.
llvm::Value* Provenance::find(Builder& builder, llvm::Value* pointer) const {
  if (frame_.checks.screens) return table_;  // kNowhere, so that an access through the pointer stops the kernel
  llvm::CallInst* object = frame_.call(builder, hook::find, {pointer});
  object->setOnlyReadsMemory();
  object->addFnAttr(llvm::Attribute::WillReturn);
  return object;
}

void Provenance::propagate(llvm::Instruction& instruction) {
  Builder builder(&instruction);
  if (auto* address = llvm::dyn_cast<llvm::PtrToIntInst>(&instruction)) {
    if (!is_only_subtracted(*address)) lose_track(builder, address->getPointerOperand(), builder.getTrue());
  }
  if (!instruction.getType()->isPointerTy()) return;
  if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    step->setNoWrapFlags(llvm::GEPNoWrapFlags::none());  // the optimizer must not take it to be in bounds
  } else if (llvm::isa<llvm::PHINode, llvm::SelectInst>(instruction) && static_source(&instruction) != nullptr) {
    return;
  } else if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
    phis_.push_back(phi);
    set(phi, builder.CreatePHI(builder.getPtrTy(), 2));
  } else if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction)) {
    set(select, builder.CreateSelect(select->getCondition(), object_of(select->getTrueValue()),
                                     object_of(select->getFalseValue())));
  } else if (llvm::isa<llvm::IntToPtrInst>(instruction)) {
    Values pointers;
    collect_addresses(instruction.getOperand(0), pointers);
    set(&instruction, pointers.size() == 1 ? object_of(pointers.front()) : find(builder, instruction.getOperand(0)));
  } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    // to_global and its kin.
    if (call->arg_size() == 1 && call->getArgOperand(0)->getType()->isPointerTy()) {
      set(call, object_of(call->getArgOperand(0)));
    } else if (call->getCalledOperand()->getName() == "__refcl_block_address") {
      builder.SetInsertPoint(call->getNextNode());
      set(call, find(builder, call));
    }
  }
}

void Provenance::finish() {
  for (llvm::PHINode* phi : phis_) {
    auto* object = llvm::cast<llvm::PHINode>(objects_.lookup(phi));
    for (const auto [value, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
      const int known = object->getBasicBlockIndex(block);
      object->addIncoming(known >= 0 ? object->getIncomingValue(known) : object_of(value), block);
    }
  }
  for (llvm::BasicBlock& block : frame_.function) {
    if (!llvm::isa<llvm::ReturnInst>(block.getTerminator())) continue;
    Builder builder(block.getTerminator());
    for (llvm::Value* object : lasting_objects_)
      builder.CreateStore(builder.getInt64(0), field(builder, object, offsetof(Object, size)));
  }
}

// `find` does not know private variables, so from here on one may be written unseen.
void Provenance::lose_track(Builder& builder, llvm::Value* pointer, llvm::Value* condition) {
  if (!frame_.checks.initialization || !spir::may_be_private(*pointer->getType())) return;
  const Place place = place_of(builder, pointer);
  llvm::Value* states = place.shadow[kUnset];
  if (states == nullptr || !place.may_be_private) return;
  if (place.is_private != nullptr) condition = builder.CreateAnd(place.is_private, condition);
  unless(builder, builder.CreateNot(builder.CreateAnd(builder.CreateIsNotNull(states), condition)),
         [&] { builder.CreateMemSet(states, builder.getInt8(abi::check::kWritten), place.size, llvm::Align(1)); });
}

llvm::Value* Provenance::origin_at(Builder& builder, const Place& slot, llvm::Value* otherwise) const {
  llvm::Value* index = builder.CreateUDiv(slot.offset, builder.getInt64(kPointerSize));
  llvm::Value* origin = builder.CreateGEP(bytes_type(builder, sizeof(Origin)), slot.origins, index);
  if (slot.is_variable || otherwise == nullptr) return origin;
  return builder.CreateSelect(builder.CreateIsNull(slot.origins), otherwise, origin);
}

void Provenance::note_stored(Builder& builder, const Place& slot, llvm::Value* pointer) {
  if (slot.origins == nullptr) return lose_track(builder, pointer, builder.getTrue());
  llvm::Value* has_none = slot.is_variable ? builder.getFalse() : builder.CreateIsNull(slot.origins);
  if (!slot.is_variable) lose_track(builder, pointer, has_none);
  unless(builder, has_none, [&] {
    llvm::Value* origin = origin_at(builder, slot, nullptr);
    builder.CreateStore(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), origin);
    builder.CreateStore(object_of(pointer), field(builder, origin, offsetof(Origin, object)));
  });
}

llvm::Value* Provenance::object_of_loaded(Builder& builder, const Place& slot, llvm::Value* pointer) {
  if (slot.origins == nullptr) return find(builder, pointer);
  // The object that has no bytes starts with two zeros, which make an empty Origin.
  static_assert(offsetof(Object, size) + sizeof(Object::size) == sizeof(Origin));
  llvm::Value* origin = origin_at(builder, slot, nowhere());
  llvm::Value* stored = builder.CreateLoad(builder.getInt64Ty(), origin);
  llvm::Value* object = builder.CreateLoad(builder.getPtrTy(), field(builder, origin, offsetof(Origin, object)));
  llvm::Value* is_same = builder.CreateICmpEQ(stored, builder.CreatePtrToInt(pointer, builder.getInt64Ty()));
  return either(
             builder, builder.CreateAnd(is_same, builder.CreateIsNotNull(object)), [&] { return Values{object}; },
             [&] { return Values{find(builder, pointer)}; })
      .front();
}

void Provenance::note_copied(Builder& builder, const Place& from, const Place& to, llvm::Value* size) {
  if (from.origins == nullptr || to.origins == nullptr) return;
  unless(builder, builder.CreateOr(builder.CreateIsNull(from.origins), builder.CreateIsNull(to.origins)), [&] {
    llvm::Value* count = builder.CreateUDiv(size, builder.getInt64(kPointerSize));
    builder.CreateMemMove(origin_at(builder, to, nullptr), llvm::Align(1), origin_at(builder, from, nullptr),
                          llvm::Align(1), builder.CreateMul(count, builder.getInt64(sizeof(Origin))));
  });
}

}  // namespace refcl::compiler::instrument
