#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

#include <map>

#include "compiler/ir/spir.hpp"
#include "compiler/vectorize/neighbours.hpp"

namespace refcl::compiler::vectorize {
namespace {

using Accesses = llvm::SmallVector<llvm::Instruction*>;

constexpr std::int64_t kWord = 4;
constexpr std::int64_t kQuad = 16;
// These keep the search linear.
constexpr std::size_t kMostOpenFamilies = 16;
constexpr std::size_t kMostMembers = 32;
constexpr std::size_t kFarthestMove = 400;

std::int64_t size_of(const llvm::Instruction& access) {
  return llvm::getLoadStoreType(&access)->getScalarSizeInBits() / 8;
}

// The numbers are in the order of their addresses. Loads meet at the first in the code, and stores at the last.
void merge(llvm::ArrayRef<llvm::Instruction*> run) {
  const bool is_load = llvm::isa<llvm::LoadInst>(run.front());
  const auto* place =
      llvm::min_element(run, [&](const auto* one, const auto* other) { return one->comesBefore(other) == is_load; });
  llvm::IRBuilder<> builder(*place);
  const std::int64_t size = size_of(**place);
  llvm::Value* address =
      builder.CreatePtrAdd(llvm::getLoadStorePointerOperand(*place), builder.getInt64((run.begin() - place) * size));
  llvm::Type* number = builder.getIntNTy(8 * size);
  llvm::Type* numbers = llvm::FixedVectorType::get(number, run.size());
  llvm::Type* words = llvm::FixedVectorType::get(builder.getInt32Ty(), run.size() * size / kWord);
  if (is_load) {
    llvm::Value* all = builder.CreateBitCast(builder.CreateAlignedLoad(words, address, llvm::Align(1)), numbers);
    for (const auto [index, load] : llvm::enumerate(run))
      load->replaceAllUsesWith(builder.CreateBitCast(builder.CreateExtractElement(all, index), load->getType()));
  } else {
    llvm::Value* all = llvm::PoisonValue::get(numbers);
    for (const auto [index, store] : llvm::enumerate(run))
      all = builder.CreateInsertElement(all, builder.CreateBitCast(store->getOperand(0), number), index);
    builder.CreateAlignedStore(builder.CreateBitCast(all, words), address, llvm::Align(1));
  }
  for (llvm::Instruction* access : run) access->eraseFromParent();
}

template <class IsInTheWay>
bool is_way_free(const llvm::Instruction& from, const llvm::Instruction& to, IsInTheWay is_in_the_way) {
  std::size_t distance = 0;
  for (const llvm::Instruction* other = from.getNextNode(); other != &to; other = other->getNextNode()) {
    if (++distance > kFarthestMove || !llvm::isGuaranteedToTransferExecutionToSuccessor(other) ||
        (other->mayReadOrWriteMemory() && is_in_the_way(*other))) {
      return false;
    }
  }
  return true;
}

bool can_move_up(const llvm::Instruction& load, const llvm::Instruction& place, llvm::AAResults& aliases) {
  return is_way_free(place, load, [&](const llvm::Instruction& other) {
    return other.mayWriteToMemory() && llvm::isModSet(aliases.getModRefInfo(&other, llvm::MemoryLocation::get(&load)));
  });
}

// Loads, or stores, at known distances from each other, with nothing between them that keeps them from meeting.
class Family {
 public:
  Family(llvm::Instruction& first, const llvm::SCEV* address) : first_(&first), last_(&first), address_(address) {
    members_[0] = &first;
  }

  bool add(llvm::Instruction& access, const llvm::SCEV* address, llvm::ScalarEvolution& evolution,
           llvm::AAResults& aliases) {
    if (members_.size() == kMostMembers || size_of(access) != size_of(*first_) ||
        address->getType() != address_->getType()) {
      return false;
    }
    const std::optional<llvm::APInt> distance = evolution.computeConstantDifference(address, address_);
    if (!distance || !distance->isSignedIntN(32) || distance->getSExtValue() % size_of(access) != 0 ||
        members_.contains(distance->getSExtValue()) || !can_meet(access, aliases)) {
      return false;
    }
    members_[distance->getSExtValue()] = last_ = &access;
    return true;
  }

  // Appends the runs of several numbers, of 16 bytes at most.
  void find_runs(std::vector<Accesses>& runs) const {
    const std::int64_t size = size_of(*first_);
    Accesses run;
    for (const auto& [offset, access] : members_) {
      run.push_back(access);
      const std::int64_t bytes = std::ssize(run) * size;
      if (bytes < kQuad && members_.contains(offset + size)) continue;
      if (run.size() > 1) runs.push_back(run);
      run.clear();
    }
  }

 private:
  bool can_meet(const llvm::Instruction& access, llvm::AAResults& aliases) const {
    if (llvm::isa<llvm::LoadInst>(access)) return can_move_up(access, *first_, aliases);
    return is_way_free(*last_, access, [&](const llvm::Instruction& other) {
      return llvm::any_of(llvm::make_second_range(members_), [&](const llvm::Instruction* store) {
        return llvm::isModOrRefSet(aliases.getModRefInfo(&other, llvm::MemoryLocation::get(store)));
      });
    });
  }

  llvm::Instruction* first_;
  llvm::Instruction* last_;
  const llvm::SCEV* address_;                           // of the first
  std::map<std::int64_t, llvm::Instruction*> members_;  // by their distance from it
};

// Takes out the loads of what has just been stored, as an unrolled recurrence has them.
void forward_stores(Accesses& accesses, llvm::ScalarEvolution& evolution, llvm::AAResults& aliases) {
  llvm::DenseMap<const llvm::SCEV*, llvm::Instruction*> stores;
  llvm::erase_if(accesses, [&](llvm::Instruction* access) {
    llvm::Instruction*& store = stores[evolution.getSCEV(llvm::getLoadStorePointerOperand(access))];
    if (llvm::isa<llvm::StoreInst>(access)) store = access;
    if (store == nullptr || store == access || llvm::getLoadStoreType(store) != access->getType() ||
        !can_move_up(*access, *store, aliases)) {
      return false;
    }
    access->replaceAllUsesWith(store->getOperand(0));
    access->eraseFromParent();
    return true;
  });
}

void merge_runs_among(llvm::ArrayRef<llvm::Instruction*> accesses, llvm::ScalarEvolution& evolution,
                      llvm::AAResults& aliases) {
  std::vector<Family> families;
  for (llvm::Instruction* access : accesses) {
    const llvm::SCEV* address = evolution.getSCEV(llvm::getLoadStorePointerOperand(access));
    const auto open = llvm::MutableArrayRef(families).take_back(std::min(families.size(), kMostOpenFamilies));
    if (llvm::none_of(llvm::reverse(open),
                      [&](Family& family) { return family.add(*access, address, evolution, aliases); }))
      families.emplace_back(*access, address);
  }
  std::vector<Accesses> runs;
  for (const Family& family : families) family.find_runs(runs);
  for (const Accesses& run : runs) merge(run);
}

// Whether the stride holds only if some factor is 1, which a matrix's leading dimension is not.
bool has_guessed_factor(const llvm::Value* pointer, const Divergence& divergence) {
  llvm::SmallSetVector<const llvm::Value*, 8> steps;
  steps.insert(pointer);
  for (unsigned next = 0; next < steps.size(); ++next) {
    const Shape shape = divergence.shape(steps[next]);
    if (!shape.is_risky || shape.stride == 0) continue;
    const auto* step = llvm::cast<llvm::Instruction>(steps[next]);
    if (step->getOpcode() == llvm::Instruction::Mul && !llvm::isa<llvm::Constant>(step->getOperand(1))) return true;
    steps.insert_range(step->operand_values());
  }
  return false;
}

}  // namespace

bool is_scattered_number(const llvm::Instruction& instruction, const Divergence& divergence) {
  const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
  if (pointer == nullptr || instruction.isAtomic() || instruction.isVolatile()) return false;
  const llvm::Type* type = llvm::getLoadStoreType(&instruction);
  const bool is_number = type->isFloatTy() || type->isDoubleTy() || type->isIntegerTy(32) || type->isIntegerTy(64);
  // Private arrays are interleaved instead. Shuffles serve short strides, but they leave gaps in a store.
  if (!is_number || pointer->getType()->getPointerAddressSpace() == spir::kPrivate) return false;
  const Shape shape = divergence.shape(pointer);
  const std::int64_t longest_stride = (llvm::isa<llvm::LoadInst>(instruction) ? 4 : 2) * size_of(instruction);
  return shape.is_varying() || has_guessed_factor(pointer, divergence) || shape.stride > longest_stride ||
         shape.stride < -longest_stride;
}

void merge_neighbours(const Structure& structure, llvm::FunctionAnalysisManager& analyses) {
  llvm::Function& function = structure.function();
  const Divergence divergence = structure.divergence(kSmallestTile);
  std::vector<Accesses> lists;
  for (llvm::BasicBlock& block : function) {
    Accesses& list = lists.emplace_back();
    for (llvm::Instruction& instruction : block) {
      if (is_scattered_number(instruction, divergence)) list.push_back(&instruction);
    }
  }
  for (Accesses& list : lists) {
    if (list.size() < 2) continue;
    auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
    llvm::AAResults& aliases = analyses.getResult<llvm::AAManager>(function);
    forward_stores(list, evolution, aliases);
    // Loads go up before any store goes down, or a pair could change places that neither has passed alone.
    const auto loads = llvm::filter_to_vector(list, llvm::IsaPred<llvm::LoadInst>);
    const auto stores = llvm::filter_to_vector(list, llvm::IsaPred<llvm::StoreInst>);
    merge_runs_among(loads, evolution, aliases);
    merge_runs_among(stores, evolution, aliases);
  }
}

}  // namespace refcl::compiler::vectorize
