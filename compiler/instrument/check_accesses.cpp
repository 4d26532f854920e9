// Each kind of access is made only if it is within its object: otherwise a read gives zero and a write is dropped.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <functional>

#include "compiler/instrument/access.hpp"
#include "compiler/instrument/steps.hpp"

namespace refcl::compiler::instrument {
namespace {

llvm::Value* size_of(Builder& builder, llvm::Type* type) {
  return builder.getInt64(builder.GetInsertBlock()->getDataLayout().getTypeStoreSize(type));
}

// A result, followed by its planes.
Values with_states(llvm::Value* value, const States& states) {
  Values results = {value};
  llvm::append_range(results, states.planes);
  return results;
}

States states_in(const Values& results) {
  States states;
  std::copy_n(results.begin() + 1, kPlanes.size(), states.planes.begin());
  return states;
}

Values zeros(llvm::Type* type) { return with_states(llvm::Constant::getNullValue(type), States::clean(type)); }

// Programs load four bytes to get a pixel of three. The fault is reported, but the bytes in bounds are still returned.
llvm::Value* load_fitting_part(CheckedFunction& function, Builder& builder, const Access& access,
                               llvm::LoadInst& load) {
  llvm::Value* part = function.spare(load.getType());
  builder.CreateAlignedStore(llvm::Constant::getNullValue(load.getType()), part, llvm::Align(1));
  builder.CreateMemCpy(part, llvm::Align(1), load.getPointerOperand(), llvm::Align(1), access.room());
  return builder.CreateAlignedLoad(load.getType(), part, llvm::Align(1));
}

template <class LoadOrStore>
llvm::Value* copy_at(Builder& builder, const LoadOrStore& access, llvm::Value* pointer) {
  auto* copy = llvm::cast<LoadOrStore>(access.clone());
  copy->setOperand(LoadOrStore::getPointerOperandIndex(), pointer);
  copy->setAlignment(llvm::Align(1));
  return builder.Insert(copy);
}

void check_load(CheckedFunction& function, llvm::LoadInst& load) {
  Builder builder(&load);
  llvm::Type* type = load.getType();
  Access access(function, builder, load.isAtomic() ? Operation::atomic_read : Operation::read, load.getPointerOperand(),
                size_of(builder, type), load.getAlign());
  const auto fix_up = [&](Values made) {
    if (type->isVectorTy() && access.place().may_be_shared)
      made[0] = load_fitting_part(function, builder, access, load);
    return made;
  };
  if (access.can_redirect(type)) {
    const Values results =
        access.redirect([&](llvm::Value* pointer) { return Values{copy_at(builder, load, pointer)}; },
                        [&] { return fix_up({llvm::Constant::getNullValue(type)}); });
    return function.replace(load, results[0], States::clean(type));
  }
  const Values results = access.guard(
      [&] {
        // The states are read after the value and written before it, so that an atomic flag covers them too.
        access.announce();
        if (load.isAtomic()) access.add_marks(abi::check::kOrder);
        if (is_overwritten_unseen(load)) access.update_states(States::clean(type), type);
        llvm::Value* value = builder.Insert(load.clone());
        Values made = with_states(value, access.load_states(type));
        if (type->isPointerTy()) made.push_back(function.provenance.object_of_loaded(builder, access.place(), value));
        return made;
      },
      [&] {
        Values made = fix_up(zeros(type));
        if (type->isPointerTy()) made.push_back(function.provenance.nowhere());
        return made;
      });
  function.replace(load, results[0], states_in(results), type->isPointerTy() ? results.back() : nullptr);
}

void check_store(CheckedFunction& function, llvm::StoreInst& store) {
  Builder builder(&store);
  llvm::Value* value = store.getValueOperand();
  llvm::Value* size = size_of(builder, value->getType());
  const bool is_in_register = value->getType()->isSingleValueType();
  Access access(function, builder, store.isAtomic() ? Operation::atomic_write : Operation::write,
                store.getPointerOperand(), size, store.getAlign());
  if (access.can_redirect(value->getType())) {
    const auto make = [&](llvm::Value* pointer) {
      copy_at(builder, store, pointer);
      return Values();
    };
    access.redirect(make, [] { return Values(); });
    return function.erase(store);
  }
  const auto spill = [&]() -> llvm::Value* {
    if (store.isAtomic() || !is_in_register) return access.null();
    llvm::Value* copy = function.spare(value->getType());
    builder.CreateAlignedStore(value, copy, llvm::Align(1));
    return copy;
  };
  access.guard(
      [&] {
        access.announce(spill);
        if (store.isAtomic()) access.add_marks(abi::check::kOrder);
        if (value->getType()->isPointerTy() && store.getPointerAddressSpace() == spir::kGlobal)
          access.add_marks(abi::check::kUnspecified);
        if (is_in_register) {
          access.store_states(function.states.of(value), value->getType());
        } else {
          access.copy_shadow();
        }
        if (value->getType()->isPointerTy()) function.provenance.note_stored(builder, access.place(), value);
        builder.Insert(store.clone());
        return Values();
      },
      [] { return Values(); });
  function.erase(store);
}

// As abi::check::Checker::update_marks takes it.
unsigned commuting_operation(const llvm::AtomicRMWInst* update) {
  using llvm::AtomicRMWInst;
  if (update == nullptr || update->getOperation() == AtomicRMWInst::Xchg || update->isFloatingPointOperation())
    return 0;
  return 1 + (update->getOperation() == AtomicRMWInst::Sub ? AtomicRMWInst::Add : update->getOperation());
}

void check_update(CheckedFunction& function, llvm::Instruction& update, llvm::Align alignment) {
  Builder builder(&update);
  llvm::Value* operand = update.getOperand(update.getNumOperands() - 1);
  llvm::Type* type = operand->getType();
  const auto* modify = llvm::dyn_cast<llvm::AtomicRMWInst>(&update);
  const auto operation = modify != nullptr ? modify->getOperation() : llvm::AtomicRMWInst::BAD_BINOP;
  Access access(function, builder, Operation::atomic_write, update.getOperand(0), size_of(builder, type), alignment);
  const Values results = access.guard(
      [&] {
        access.announce();
        States old = access.load_states(type);
        const States given = function.states.of(operand);
        if (operation == llvm::AtomicRMWInst::And || operation == llvm::AtomicRMWInst::Or) {
          access.mask_states(old, given, operation == llvm::AtomicRMWInst::Or ? operand : builder.CreateNot(operand));
        } else {
          access.update_states(operation == llvm::AtomicRMWInst::Xchg ? given : derive(builder, type, {old, given}),
                               type);
        }
        old[kMarks] =
            builder.CreateOr(access.update_marks(given[kMarks], commuting_operation(modify)), abi::check::kOrder);
        if (modify == nullptr) old = derive(builder, update.getType(), {old, function.states.of(update.getOperand(1))});
        return with_states(builder.Insert(update.clone()), old);
      },
      [&] {
        Values made = zeros(update.getType());
        // An exchange that is skipped reports success, or a loop around it would never end.
        if (modify == nullptr) made[0] = builder.CreateInsertValue(made[0], builder.getTrue(), 1);
        return made;
      });
  function.replace(update, results[0], states_in(results));
}

void check_fill(CheckedFunction& function, llvm::MemSetInst& fill) {
  Builder builder(&fill);
  Access access(function, builder, Operation::write, fill.getRawDest(),
                builder.CreateZExt(fill.getLength(), builder.getInt64Ty()), fill.getDestAlign().valueOrOne());
  access.guard(
      [&] {
        access.announce();
        access.copy_shadow();
        builder.Insert(fill.clone());
        return Values();
      },
      [] { return Values(); });
  function.erase(fill);
}

void mark_padding(Builder& builder, const Access& to, const llvm::MemTransferInst& copy) {
  if (to.place().shadow[kMarks] == nullptr) return;
  llvm::Value* marks = to.shadow()[kMarks];
  for_each_padding(copy, [&](std::uint64_t offset, std::uint64_t size) {
    unless(builder, builder.CreateIsNull(marks), [&] {
      builder.CreateMemSet(builder.CreatePtrAdd(marks, builder.getInt64(offset)), builder.getInt8(abi::check::kPadding),
                           size, llvm::Align(1));
    });
  });
}

// The checker stores an announced value at once, which must leave the source as it is for the copy itself.
llvm::Value* keeps_its_source(Builder& builder, const llvm::MemTransferInst& copy, llvm::Value* size) {
  if (!llvm::isa<llvm::MemMoveInst>(copy)) return builder.getTrue();
  llvm::Value* target = builder.CreatePtrToInt(copy.getRawDest(), size->getType());
  llvm::Value* distance = builder.CreateSub(target, builder.CreatePtrToInt(copy.getRawSource(), size->getType()));
  distance = builder.CreateBinaryIntrinsic(llvm::Intrinsic::abs, distance, builder.getFalse());
  return builder.CreateOr(builder.CreateICmpUGE(distance, size), builder.CreateIsNull(distance));
}

void check_copy(CheckedFunction& function, llvm::MemTransferInst& copy) {
  Builder builder(&copy);
  llvm::Value* size = builder.CreateZExt(copy.getLength(), builder.getInt64Ty());
  Access from(function, builder, Operation::read, copy.getRawSource(), size, copy.getSourceAlign().valueOrOne());
  Access to(function, builder, Operation::write, copy.getRawDest(), size, copy.getDestAlign().valueOrOne());
  // Whether the source fits, the marks of the read, and the source's shadow.
  const Values source = from.guard(
      [&] {
        from.announce();
        Values made = {builder.getTrue(), from.marks()};
        llvm::append_range(made, from.shadow());
        return made;
      },
      [&] { return Values{builder.getFalse(), builder.getInt8(0), from.null(), from.null(), from.null()}; });
  const auto write = [&] {
    to.announce([&] {
      return builder.CreateSelect(builder.CreateAnd(source[0], keeps_its_source(builder, copy, size)),
                                  copy.getRawSource(), llvm::Constant::getNullValue(copy.getRawSource()->getType()));
    });
    return either(
        builder, source[0],
        [&] {
          to.copy_shadow(Values(llvm::drop_begin(source, 2)), source[1], from.place().is_private_variable());
          mark_padding(builder, to, copy);
          function.provenance.note_copied(builder, from.place(), to.place(), size);
          builder.Insert(copy.clone());
          return Values();
        },
        [&] {
          to.copy_shadow();
          builder.CreateMemSet(copy.getRawDest(), builder.getInt8(0), size, llvm::Align(1));
          return Values();
        });
  };
  to.guard(write, [] { return Values(); });
  function.erase(copy);
}

// Of a run of elements, those that fit are copied as usual, and only the rest is the fault.
void check_run(CheckedFunction& function, llvm::MemTransferInst& copy) {
  Builder builder(&copy);
  llvm::Value* size = builder.CreateZExt(copy.getLength(), builder.getInt64Ty());
  llvm::Value* fitting = size;
  for (llvm::Value* pointer : {copy.getRawSource(), copy.getRawDest()}) {
    const Place place = function.provenance.place_of(builder, pointer);
    llvm::Value* room = builder.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, place.size, place.offset);
    fitting = builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, fitting, room);
  }
  llvm::Value* rest_size = builder.CreateSub(size, fitting);
  auto* rest = llvm::cast<llvm::MemTransferInst>(copy.clone());
  rest->setDest(builder.CreatePtrAdd(copy.getRawDest(), fitting));
  rest->setSource(builder.CreatePtrAdd(copy.getRawSource(), fitting));
  rest->setLength(builder.CreateTrunc(rest_size, copy.getLength()->getType()));
  rest->setDestAlignment(llvm::Align(1));
  rest->setSourceAlignment(llvm::Align(1));
  rest->insertAfter(copy.getIterator());
  copy.setLength(builder.CreateTrunc(fitting, copy.getLength()->getType()));
  check_copy(function, copy);
  check_copy(function, *rest);
}

}  // namespace

bool is_access(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst, llvm::MemSetInst,
                   llvm::MemTransferInst>(instruction);
}

void check_access(CheckedFunction& function, llvm::Instruction& access) {
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) return check_load(function, *load);
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) return check_store(function, *store);
  if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&access))
    return check_update(function, access, update->getAlign());
  if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&access))
    return check_update(function, access, swap->getAlign());
  if (auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&access)) return check_fill(function, *fill);
  auto& copy = llvm::cast<llvm::MemTransferInst>(access);
  const bool is_run = is_async_access(copy) || !llvm::isa<llvm::Constant>(copy.getLength());
  is_run && !function.frame.checks.screens ? check_run(function, copy) : check_copy(function, copy);
}

}  // namespace refcl::compiler::instrument
