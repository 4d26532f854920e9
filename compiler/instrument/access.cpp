#include "compiler/instrument/access.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/instrument/steps.hpp"

namespace refcl::compiler::instrument {
namespace {

using abi::check::kWritten;

// The memory that out-of-bounds accesses are redirected to. Loads find one byte throughout; nothing reads the stores.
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

}  // namespace

std::uint64_t room_for(const llvm::Module& module, llvm::Type* type) {
  constexpr std::uint64_t kSizeOfLong16 = 128;
  return std::max<std::uint64_t>(kSizeOfLong16, module.getDataLayout().getTypeStoreSize(type));
}

Access::Access(CheckedFunction& function, Builder& builder, Operation operation, llvm::Value* pointer,
               llvm::Value* size, llvm::Align alignment)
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

Values Access::guard(llvm::function_ref<Values()> make, llvm::function_ref<Values()> skip) {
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
  return frame_.checks.bounds && !frame_.checks.needs_shadows() && !place_.may_be_private && !instruction_.isAtomic() &&
         (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy());
}

Values Access::redirect(llvm::function_ref<Values(llvm::Value* pointer)> make,
                        llvm::function_ref<Values(Values)> fix_up) {
  llvm::Value* is_within = fits();
  llvm::Value* elsewhere = builder_.CreateAddrSpaceCast(
      substitute(*instruction_.getModule(), llvm::getLoadStoreType(&instruction_), operation_ == Operation::write, 0),
      pointer_->getType());
  llvm::Value* pointer = builder_.CreateSelect(is_within, pointer_, elsewhere);
  if (auto* selection = llvm::dyn_cast<llvm::SelectInst>(pointer)) {
    selection->setMetadata(llvm::LLVMContext::MD_prof,
                           llvm::MDBuilder(builder_.getContext()).createLikelyBranchWeights());
  }
  Values made = make(pointer);
  const Values results = either(
      builder_, is_within, [&] { return made; },
      [&] {
        report(hook::out_of_bounds, place_.offset, size_);
        return fix_up(made);
      });
  check_subscripts(is_within);
  if (frame_.checks.alignment) check_alignment(is_within);
  return results;
}

llvm::Value* Access::announce(llvm::function_ref<llvm::Value*()> written_value) {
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

llvm::Value* Access::load_states(llvm::Value* address, llvm::Type* type) {
  if (address == nullptr || !type->isSingleValueType()) return llvm::Constant::getNullValue(states_type(type));
  return recode(builder_, builder_.CreateAlignedLoad(states_type(type),
                                                     or_substitute(address, states_type(type), false), llvm::Align(1)));
}

void Access::store_states(llvm::Value* address, llvm::Value* states) {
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

void Access::copy_states(llvm::Value* to, llvm::Value* from, bool is_from_plain) {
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

bool Access::is_watched() const {
  const Checks& checks = frame_.checks;
  return place_.may_be_shared &&
         (checks.races || checks.initialization || (checks.global_accesses && space() != spir::kLocal));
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

llvm::Value* Access::or_substitute(llvm::Value* address, llvm::Type* type, bool for_store) {
  if (is_plain()) return address;
  return builder_.CreateSelect(builder_.CreateIsNull(address),
                               substitute(*instruction_.getModule(), type, for_store, kWritten), address);
}

}  // namespace refcl::compiler::instrument
