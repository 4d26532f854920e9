// Unrolled code and the members of structures give rows of accesses at equal distances. The first checks them all.
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PatternMatch.h>

#include <set>

#include "compiler/ir/screen_calls.hpp"
#include "compiler/passes/screen/passes.hpp"
#include "compiler/vectorize/instructions.hpp"

namespace refcl::compiler::passes {
namespace {

using abi::check::Operation;
using llvm::CallInst;
using llvm::Value;

// An address as a base and a constant.
std::pair<const Value*, std::int64_t> split_address(const CallInst& access) {
  using namespace llvm::PatternMatch;
  const Value* base = access.getArgOperand(screen::kAddress);
  llvm::APInt offset(64, 0);
  const llvm::APInt* term = nullptr;
  for (const Value* rest = nullptr; match(base, m_AddLike(m_Value(rest), m_APInt(term))); base = rest) offset += *term;
  if (match(base, m_PtrToInt(m_Value(base))))
    base = base->stripAndAccumulateConstantOffsets(access.getDataLayout(), offset, /*AllowNonInbounds=*/true);
  return {base, offset.getSExtValue()};
}

// Accesses that differ only in a constant part of their address, and that may all be checked at the first.
class Family {
 public:
  void add(CallInst& access, std::int64_t offset) {
    if (members_.empty()) first_ = {&access, offset};
    members_.push_back(&access);
    offsets_.insert(offset);
  }

  void join() const {
    if (members_.size() == 1) return;
    const auto [first, first_offset] = first_;
    llvm::IRBuilder<> builder(first);
    const std::vector<std::uint64_t> offsets(offsets_.begin(), offsets_.end());
    for (std::size_t begin = 0, end = 1; begin < offsets.size(); begin = end++) {
      const std::uint64_t step = end < offsets.size() ? offsets[end] - offsets[begin] : 0;
      while (end < offsets.size() && offsets[end] - offsets[end - 1] == step) ++end;
      auto* range = llvm::cast<CallInst>(first->clone());
      range->setArgOperand(screen::kAddress, builder.CreateAdd(first->getArgOperand(screen::kAddress),
                                                               builder.getInt64(offsets[begin] - first_offset)));
      range->setArgOperand(screen::kStep, builder.getInt64(step));
      range->setArgOperand(screen::kCount, builder.getInt64(end - begin));
      builder.Insert(range);
    }
    for (CallInst* member : members_) member->eraseFromParent();
  }

 private:
  std::pair<CallInst*, std::int64_t> first_;
  llvm::SmallVector<CallInst*> members_;
  std::set<std::int64_t> offsets_;
};

// The accesses to one object since the last that used it in another way. Only among those does order not matter.
struct Streak {
  std::pair<Operation, bool> way = {Operation::read, true};  // the operation, and whether it reads
  llvm::MapVector<std::tuple<const Value*, const Value*, const Value*>, Family> families;  // base, kind and size
};

class Joiner {
 public:
  void visit(llvm::Instruction& instruction) {
    if (screen::is_access(instruction)) return add(llvm::cast<CallInst>(instruction));
    if (instruction.isTerminator() || (vectorize::is_real_call(instruction) && !screen::is_test(instruction)))
      end_all();
  }

 private:
  void add(CallInst& access) {
    const Value* object = access.getArgOperand(screen::kObject);
    // One that is not known may be any other.
    const bool is_known = llvm::isa<llvm::Constant>(object);
    if (!streaks_.contains(object) && (!is_known || has_unknown_)) end_all();
    has_unknown_ = !is_known;
    Streak& streak = streaks_[object];
    const abi::screen::AccessKind kind = screen::kind_of(access);
    const std::pair<Operation, bool> way(Operation{kind.operation}, bool{kind.reads});
    if (std::exchange(streak.way, way) != way) end(streak);
    const auto* count = llvm::dyn_cast<llvm::ConstantInt>(access.getArgOperand(screen::kCount));
    if (count == nullptr || !count->isOne()) return;
    const auto [base, offset] = split_address(access);
    streak.families[{base, access.getArgOperand(screen::kKind), access.getArgOperand(screen::kSize)}].add(access,
                                                                                                          offset);
  }

  static void end(Streak& streak) {
    for (const auto& [key, family] : streak.families) family.join();
    streak.families.clear();
  }

  void end_all() {
    for (auto& [object, streak] : streaks_) end(streak);
    streaks_.clear();
  }

  llvm::MapVector<const Value*, Streak> streaks_;  // by object
  bool has_unknown_ = false;
};

}  // namespace

void join_access_checks(llvm::Function& function) {
  Joiner joiner;
  for (llvm::BasicBlock& block : function) {
    for (llvm::Instruction& instruction : block) joiner.visit(instruction);
  }
}

}  // namespace refcl::compiler::passes
