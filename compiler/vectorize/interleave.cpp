// Rewrites each access of a private variable in terms of its offset.
#include "compiler/vectorize/interleave.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/ir/expand_copy.hpp"
#include "compiler/vectorize/leaves.hpp"

namespace refcl::compiler::vectorize {
namespace {

// What the accesses of a variable have in common.
class Survey {
 public:
  explicit Survey(const llvm::AllocaInst& variable) : types_(variable.getDataLayout()) { is_plain_ = follow(variable); }

  unsigned element_size() const {
    const bool fits = is_plain_ && size_ != 0 && offsets_ % size_ == 0 && longest_copy_ <= kMostElementsCopied * size_;
    return fits ? size_ : 0;
  }

 private:
  bool follow(const llvm::Instruction& pointer) {
    return llvm::all_of(pointer.users(), [&](const llvm::User* user) {
      if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) return note_offset(*step) && follow(*step);
      if (llvm::isa<llvm::AddrSpaceCastInst>(user)) return follow(*llvm::cast<llvm::Instruction>(user));
      if (const auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(user)) return note_copy(*copy);
      if (llvm::isa<llvm::LifetimeIntrinsic>(user)) return true;
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
      if (store != nullptr ? store->getValueOperand() == &pointer : !llvm::isa<llvm::LoadInst>(user)) return false;
      return !llvm::cast<llvm::Instruction>(user)->isAtomic() && note_access(llvm::getLoadStoreType(user));
    });
  }

  bool note_offset(const llvm::GetElementPtrInst& step) {
    llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> scales;
    llvm::APInt fixed(64, 0);
    if (step.getType()->isVectorTy() || !step.collectOffset(types_, 64, scales, fixed)) return false;
    offsets_ |= fixed.getZExtValue();
    for (const auto& [index, scale] : scales) {
      offsets_ |= scale.getZExtValue() << std::min(llvm::computeKnownBits(index, types_).countMinTrailingZeros(), 8U);
    }
    return true;
  }

  bool note_access(llvm::Type* type) {
    const std::uint64_t bits =
        type->isAggregateType() ? 0 : types_.getTypeSizeInBits(type->getScalarType()).getFixedValue();
    if (!llvm::is_contained({8U, 16U, 32U, 64U}, bits)) return false;
    const unsigned before = std::exchange(size_, bits / 8);
    return before == 0 || before == size_;
  }

  bool note_copy(const llvm::MemIntrinsic& copy) {
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
    if (length == nullptr) return false;
    offsets_ |= length->getZExtValue();
    longest_copy_ = std::max(longest_copy_, length->getZExtValue());
    return true;
  }

  const llvm::DataLayout& types_;
  bool is_plain_;
  unsigned size_ = 0;
  std::uint64_t offsets_ = 0;  // the OR of all
  std::uint64_t longest_copy_ = 0;
};

void collect_copies(llvm::Instruction& pointer, llvm::SmallSetVector<llvm::MemIntrinsic*, 4>& copies) {
  for (llvm::User* user : pointer.users()) {
    if (auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(user)) copies.insert(copy);
    if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(user))
      collect_copies(*llvm::cast<llvm::Instruction>(user), copies);
  }
}

class Mover {
 public:
  Mover(llvm::LLVMContext& context, unsigned element_size, llvm::Value* items)
      : builder_(context), element_size_(element_size), items_(items) {}

  // Erases `old`, a pointer into the variable.
  void move(llvm::Instruction& old, llvm::Value* address) {
    for (llvm::User* user : llvm::make_early_inc_range(old.users())) {
      auto& use = llvm::cast<llvm::Instruction>(*user);
      builder_.SetInsertPoint(&use);
      if (llvm::isa<llvm::GetElementPtrInst>(use)) {
        move(use, advance(address, llvm::emitGEPOffset(&builder_, use.getDataLayout(), &use, true)));
      } else if (llvm::isa<llvm::AddrSpaceCastInst>(use)) {
        move(use, address);
      } else {
        if (!llvm::isa<llvm::LifetimeIntrinsic>(use)) repeat(use, address);
        use.eraseFromParent();
      }
    }
    old.eraseFromParent();
  }

 private:
  llvm::Value* advance(llvm::Value* address, llvm::Value* bytes) {
    return builder_.CreatePtrAdd(address, builder_.CreateMul(bytes, items_));
  }

  void repeat(llvm::Instruction& access, llvm::Value* address) {
    llvm::Type* type = llvm::getLoadStoreType(&access);
    const bool is_load = llvm::isa<llvm::LoadInst>(access);
    Leaves leaves = is_load ? Leaves(leaf_count(type)) : take_apart(builder_, access.getOperand(0));
    for (auto [index, leaf] : llvm::enumerate(leaves)) {
      llvm::Value* place = index == 0 ? address : advance(address, builder_.getInt64(index * element_size_));
      if (is_load) {
        leaf = builder_.CreateAlignedLoad(type->getScalarType(), place, llvm::Align(1));
      } else {
        builder_.CreateAlignedStore(leaf, place, llvm::Align(1));
      }
    }
    if (is_load) access.replaceAllUsesWith(assemble(builder_, type, leaves));
  }

  Builder builder_;
  const unsigned element_size_;
  llvm::Value* const items_;
};

}  // namespace

unsigned element_size(const llvm::AllocaInst& variable) { return Survey(variable).element_size(); }

unsigned prepare_interleaving(llvm::AllocaInst& variable) {
  const unsigned size = element_size(variable);
  if (size == 0) return 0;
  llvm::SmallSetVector<llvm::MemIntrinsic*, 4> copies;
  collect_copies(variable, copies);
  for (llvm::MemIntrinsic* copy : copies) expand_copy(*copy, size);
  return size;
}

void move_interleaved(llvm::AllocaInst& variable, llvm::Value* first, llvm::Value* items) {
  Mover(variable.getContext(), element_size(variable), items).move(variable, first);
}

}  // namespace refcl::compiler::vectorize
