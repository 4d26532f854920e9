// An access is made only if it is within its object: otherwise a read gives zero and a write is dropped. On the good
// path, bounds and alignment cost a comparison each, and the checker is called only if it keeps shadow memory.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <functional>

#include "compiler/check/checked_function.hpp"
#include "compiler/check/steps.hpp"

namespace refcl::compiler::check {
namespace {

using abi::check::kWritten;

// Room for a value of the type. One size serves all of OpenCL C's own, but Clang's attributes declare longer vectors.
std::uint64_t room_for(const llvm::Module& module, llvm::Type* type) {
  constexpr std::uint64_t kSizeOfLong16 = 128;
  return std::max<std::uint64_t>(kSizeOfLong16, module.getDataLayout().getTypeStoreSize(type));
}

// Memory that stands in for what is not there. Loads find one byte throughout. Nothing reads what is stored.
llvm::Constant* substitute(llvm::Module& module, llvm::Type* type, bool for_store, std::uint8_t byte) {
  const std::vector<std::uint8_t> bytes(room_for(module, type), byte);
  const std::string name =
      (for_store ? "refcl.discarded." : "refcl.filled." + std::to_string(byte) + '.') + std::to_string(bytes.size());
  llvm::Constant* contents = llvm::ConstantDataArray::get(module.getContext(), bytes);
  return module.getOrInsertGlobal(name, contents->getType(), [&] {
    return new llvm::GlobalVariable(module, contents->getType(), !for_store, llvm::GlobalValue::PrivateLinkage,
                                    contents, name, nullptr, llvm::GlobalValue::NotThreadLocal,
                                    0);  // owned by the module
  });
}

// One pointer of one instruction.
class Access {
 public:
  Access(CheckedFunction& function, Builder& builder, Operation operation, llvm::Value* pointer, llvm::Value* size,
         llvm::Align alignment)
      : frame_(function.frame),
        builder_(builder),
        instruction_(*builder.GetInsertPoint()),
        operation_(operation),
        pointer_(pointer),
        size_(size),
        alignment_(alignment),
        site_(frame_.site(operation, instruction_)) {
    function.require_written(builder, function.states.of(pointer), Operation::address, instruction_);
    place_ = function.provenance.place_of(builder, pointer);
  }

  const Place& place() const { return place_; }

  // The bytes from the pointer to the end of its object.
  llvm::Value* room() const { return less(place_.size, place_.offset); }

  // Returns the results of `make`, or else of `skip`.
  Values guard(llvm::function_ref<Values()> make, llvm::function_ref<Values()> skip) {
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

  // Whether `redirect` can take the place of `guard`. A private variable must keep its plain uses, to be interleaved.
  bool can_redirect(llvm::Type* type) const {
    return frame_.checks.bounds && !frame_.checks.needs_shadows() && !place_.may_be_private &&
           !instruction_.isAtomic() && (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy());
  }

  // Makes the access in any case, at a substitute if it does not fit, so that vector code needs no mask for it.
  // Returns the results of `make`, which `mend` may change in that case.
  Values redirect(llvm::function_ref<Values(llvm::Value* pointer)> make, llvm::function_ref<Values(Values)> mend) {
    llvm::Value* is_within = fits();
    llvm::Value* elsewhere = builder_.CreateAddrSpaceCast(
        substitute(*instruction_.getModule(), llvm::getLoadStoreType(&instruction_), operation_ == Operation::write, 0),
        pointer_->getType());
    llvm::Value* pointer = builder_.CreateSelect(is_within, pointer_, elsewhere);
    if (auto* selection = llvm::dyn_cast<llvm::SelectInst>(pointer)) {
      selection->setMetadata(llvm::LLVMContext::MD_prof,
                             llvm::MDBuilder(builder_.getContext()).createLikelyBranchWeights());
    }
    const Values made = make(pointer);
    const Values results = either(
        builder_, is_within, [&] { return made; },
        [&] {
          report(hook::out_of_bounds, place_.offset, size_);
          return mend(made);
        });
    check_subscripts(is_within);
    if (frame_.checks.alignment) check_alignment(is_within);
    return results;
  }

  // Tells the checker, if it needs to know. Returns the address of the bytes' states: null if there certainly are
  // none, and it may be null at run time unless they are those of a known private variable.
  llvm::Value* announce(llvm::function_ref<llvm::Value*()> written_value = nullptr) {
    const auto own = [&] { return Values{builder_.CreatePtrAdd(place_.states, place_.offset)}; };
    const auto elsewhere = [&] { return Values{is_watched() ? call_checker(written_value) : null()}; };
    if (place_.states == nullptr) {
      llvm::Value* states = elsewhere().front();
      return frame_.checks.initialization && is_watched() ? states : nullptr;
    }
    return either(builder_, place_.is_variable ? builder_.getTrue() : builder_.CreateIsNotNull(place_.states), own,
                  elsewhere)
        .front();
  }

  llvm::Value* load_states(llvm::Value* address, llvm::Type* type) {
    if (address == nullptr || !type->isSingleValueType()) return llvm::Constant::getNullValue(states_type(type));
    return recode(builder_, builder_.CreateAlignedLoad(
                                states_type(type), or_substitute(address, states_type(type), false), llvm::Align(1)));
  }

  // What has been reported counts as written from then on, so that one fault is one finding.
  void store_states(llvm::Value* address, llvm::Value* states) {
    if (place_.may_be_shared && space() != spir::kLocal) {
      llvm::Value* written = llvm::Constant::getNullValue(states->getType());
      states = either(
                   builder_, is_none_derived(builder_, states), [&] { return Values{states}; },
                   [&] {
                     llvm::Value* is_finding =
                         frame_.report(builder_, hook::stored_derived, {frame_.item, site_, place_.id, place_.offset});
                     return Values{builder_.CreateSelect(builder_.CreateIsNull(is_finding), states, written)};
                   })
                   .front();
    }
    if (address != nullptr) {
      builder_.CreateAlignedStore(recode(builder_, states), or_substitute(address, states->getType(), true),
                                  llvm::Align(1));
    }
  }

  // `from` is as `announce` returns it. The two are plain if they are certainly those of private variables.
  void copy_states(llvm::Value* to, llvm::Value* from, bool is_from_plain) {
    if (to == nullptr) return;
    if (is_plain() && from == nullptr) {
      builder_.CreateMemSet(to, builder_.getInt8(kWritten), size_, llvm::Align(1));
    } else if (is_plain() && is_from_plain) {
      builder_.CreateMemMove(to, llvm::Align(1), from, llvm::Align(1), size_);
    } else {
      frame_.call(builder_, hook::copy_states,
                  {frame_.item, site_, place_.id, place_.offset, to, from != nullptr ? from : null(), size_});
    }
  }

  llvm::Value* null() const { return llvm::ConstantPointerNull::get(builder_.getPtrTy()); }

 private:
  unsigned space() const { return pointer_->getType()->getPointerAddressSpace(); }
  bool is_plain() const { return place_.is_variable && place_.states != nullptr; }

  bool is_watched() const {
    const Checks& checks = frame_.checks;
    return place_.may_be_shared &&
           (checks.races || checks.initialization || (checks.global_accesses && space() != spir::kLocal));
  }

  // A difference that stops at zero.
  llvm::Value* less(llvm::Value* minuend, llvm::Value* subtrahend) const {
    return builder_.CreateSelect(builder_.CreateICmpULT(minuend, subtrahend), builder_.getInt64(0),
                                 builder_.CreateSub(minuend, subtrahend));
  }

  // With a constant size, only the comparison depends on the pointer.
  llvm::Value* fits() const {
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(size_);
    if (known == nullptr || known->isZero()) return builder_.CreateICmpULE(size_, room());
    return builder_.CreateICmpULT(place_.offset, less(place_.size, builder_.getInt64(known->getZExtValue() - 1)));
  }

  void report(const Hook& hook, llvm::Value* first, llvm::Value* second) {
    frame_.report(builder_, hook, {frame_.item, site_, place_.id, first, second});
  }

  // For the lesser faults. An access that has one is made all the same, and one outside its object has been reported.
  void require(llvm::Value* condition, llvm::Value* is_within, const Hook& hook, llvm::Value* first,
               std::uint64_t second) {
    unless(builder_, condition, [&] {
      unless(builder_, builder_.CreateNot(is_within), [&] { report(hook, first, builder_.getInt64(second)); });
    });
  }

  void check_subscripts(llvm::Value* is_within) {
    for_each_subscript(*pointer_, [&](llvm::Value* subscript, std::uint64_t extent) {
      llvm::Value* index = builder_.CreateSExtOrTrunc(subscript, builder_.getInt64Ty());
      require(builder_.CreateICmpULT(index, builder_.getInt64(extent)), is_within, hook::bad_subscript, index, extent);
    });
  }

  void check_alignment(llvm::Value* is_within) {
    if (alignment_ == 1) return;
    const bool is_by_offset = place_.base == nullptr && llvm::isa<llvm::Constant>(place_.offset);
    llvm::Value* address = is_by_offset ? place_.offset : builder_.CreatePtrToInt(pointer_, builder_.getInt64Ty());
    require(builder_.CreateIsNull(builder_.CreateAnd(address, alignment_.value() - 1)), is_within, hook::misaligned,
            place_.offset, alignment_.value());
  }

  llvm::Value* call_checker(llvm::function_ref<llvm::Value*()> written_value) {
    if (operation_ == Operation::read || operation_ == Operation::atomic_read) {
      return frame_.call(builder_, hook::read, {frame_.item, site_, place_.id, place_.offset, size_});
    }
    llvm::Value* value = written_value && frame_.checks.races ? written_value() : null();
    return frame_.call(builder_, hook::write, {frame_.item, site_, place_.id, place_.offset, size_, value});
  }

  llvm::Value* or_substitute(llvm::Value* address, llvm::Type* type, bool for_store) {
    if (is_plain()) return address;
    return builder_.CreateSelect(builder_.CreateIsNull(address),
                                 substitute(*instruction_.getModule(), type, for_store, kWritten), address);
  }

  const Frame& frame_;
  Builder& builder_;
  llvm::Instruction& instruction_;
  const Operation operation_;
  llvm::Value* const pointer_;
  llvm::Value* const size_;
  const llvm::Align alignment_;
  llvm::Value* const site_;
  Place place_;
};

llvm::Value* size_of(Builder& builder, llvm::Type* type) {
  return builder.getInt64(builder.GetInsertBlock()->getDataLayout().getTypeStoreSize(type));
}

Values zeros(llvm::Type* type) {
  return {llvm::Constant::getNullValue(type), llvm::Constant::getNullValue(states_type(type))};
}

llvm::Value* spare_value(CheckedFunction& function, llvm::Type* type) {
  const std::uint64_t size = room_for(*function.frame.function.getParent(), type);
  llvm::AllocaInst*& spare = function.spare_value;
  if (spare == nullptr || spare->getAllocatedType()->getArrayNumElements() < size) {
    llvm::Type* bytes = llvm::ArrayType::get(llvm::Type::getInt8Ty(type->getContext()), size);
    spare = function.frame.add_variable(bytes, llvm::Align(16));
  }
  return spare;
}

// Programs load four bytes to get a pixel of three. The fault is reported, but need not spoil the result.
llvm::Value* load_fitting_part(CheckedFunction& function, Builder& builder, const Access& access,
                               llvm::LoadInst& load) {
  llvm::Value* part = spare_value(function, load.getType());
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
  const auto mend = [&](Values made) {
    if (type->isVectorTy() && access.place().may_be_shared)
      made[0] = load_fitting_part(function, builder, access, load);
    return made;
  };
  if (access.can_redirect(type)) {
    const Values results =
        access.redirect([&](llvm::Value* pointer) { return Values{copy_at(builder, load, pointer)}; }, mend);
    return function.replace(load, results[0], access.load_states(nullptr, type));
  }
  const Values results = access.guard(
      [&] {
        // The states are read after the value and written before it, so that an atomic flag covers them too.
        llvm::Value* address = access.announce();
        llvm::Value* value = builder.Insert(load.clone());
        Values made = {value, access.load_states(address, type)};
        if (type->isPointerTy()) made.push_back(function.provenance.object_of_loaded(builder, access.place(), value));
        return made;
      },
      [&] {
        Values made = mend(zeros(type));
        if (type->isPointerTy()) made.push_back(function.provenance.nowhere());
        return made;
      });
  function.replace(load, results[0], results[1], type->isPointerTy() ? results[2] : nullptr);
}

void check_store(CheckedFunction& function, llvm::StoreInst& store) {
  Builder builder(&store);
  llvm::Value* value = store.getValueOperand();
  llvm::Value* size = size_of(builder, value->getType());
  const bool is_in_register = value->getType()->isSingleValueType();
  Access access(function, builder, store.isAtomic() ? Operation::atomic_write : Operation::write,
                store.getPointerOperand(), size, store.getAlign());
  if (access.can_redirect(value->getType())) {
    access.redirect([&](llvm::Value* pointer) { return Values{copy_at(builder, store, pointer)}; }, std::identity());
    return function.replace(store);
  }
  const auto spill = [&]() -> llvm::Value* {
    if (store.isAtomic() || !is_in_register) return access.null();
    llvm::Value* copy = spare_value(function, value->getType());
    builder.CreateAlignedStore(value, copy, llvm::Align(1));
    return copy;
  };
  access.guard(
      [&] {
        llvm::Value* address = access.announce(spill);
        if (is_in_register) {
          access.store_states(address, function.states.of(value));
        } else {
          access.copy_states(address, nullptr, false);
        }
        if (value->getType()->isPointerTy()) function.provenance.note_stored(builder, access.place(), value);
        builder.Insert(store.clone());
        return Values();
      },
      [] { return Values(); });
  function.replace(store);
}

void check_update(CheckedFunction& function, llvm::Instruction& update, llvm::Align alignment) {
  Builder builder(&update);
  llvm::Value* operand = update.getOperand(update.getNumOperands() - 1);
  llvm::Type* type = operand->getType();
  const auto* modify = llvm::dyn_cast<llvm::AtomicRMWInst>(&update);
  const bool replaces = modify != nullptr && modify->getOperation() == llvm::AtomicRMWInst::Xchg;
  Access access(function, builder, Operation::atomic_write, update.getOperand(0), size_of(builder, type), alignment);
  const Values results = access.guard(
      [&] {
        llvm::Value* address = access.announce();
        llvm::Value* old = access.load_states(address, type);
        llvm::Value* given = function.states.of(operand);
        access.store_states(address, replaces ? given : derive(builder, type, {old, given}));
        if (modify == nullptr) old = derive(builder, update.getType(), {old, function.states.of(update.getOperand(1))});
        return Values{builder.Insert(update.clone()), old};
      },
      [&] {
        Values made = zeros(update.getType());
        // It claims success, or a loop around it would never end.
        if (modify == nullptr) made[0] = builder.CreateInsertValue(made[0], builder.getTrue(), 1);
        return made;
      });
  function.replace(update, results[0], results[1]);
}

void check_fill(CheckedFunction& function, llvm::MemSetInst& fill) {
  Builder builder(&fill);
  Access access(function, builder, Operation::write, fill.getRawDest(),
                builder.CreateZExt(fill.getLength(), builder.getInt64Ty()), fill.getDestAlign().valueOrOne());
  access.guard(
      [&] {
        access.copy_states(access.announce(), nullptr, false);
        builder.Insert(fill.clone());
        return Values();
      },
      [] { return Values(); });
  function.replace(fill);
}

void check_copy(CheckedFunction& function, llvm::MemTransferInst& copy) {
  Builder builder(&copy);
  llvm::Value* size = builder.CreateZExt(copy.getLength(), builder.getInt64Ty());
  Access from(function, builder, Operation::read, copy.getRawSource(), size, copy.getSourceAlign().valueOrOne());
  Access to(function, builder, Operation::write, copy.getRawDest(), size, copy.getDestAlign().valueOrOne());
  const Values source = from.guard(
      [&] {
        llvm::Value* states = from.announce();
        return Values{builder.getTrue(), states != nullptr ? states : from.null()};
      },
      [&] { return Values{builder.getFalse(), from.null()}; });
  llvm::Value* source_states = source[1] != from.null() ? source[1] : nullptr;
  const auto write = [&] {
    return either(
        builder, source[0],
        [&] {
          to.copy_states(to.announce([&] { return copy.getRawSource(); }), source_states,
                         from.place().is_variable && from.place().may_be_private);
          function.provenance.note_copied(builder, from.place(), to.place(), size);
          builder.Insert(copy.clone());
          return Values();
        },
        [&] {
          to.copy_states(to.announce(), nullptr, false);
          builder.CreateMemSet(copy.getRawDest(), builder.getInt8(0), size, llvm::Align(1));
          return Values();
        });
  };
  to.guard(write, [] { return Values(); });
  function.replace(copy);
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
  is_run ? check_run(function, copy) : check_copy(function, copy);
}

}  // namespace refcl::compiler::check
