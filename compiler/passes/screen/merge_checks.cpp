// A work-item that uses the same bytes in the same way again, with no barrier in between, learns nothing new
// (Flanagan and Freund, "RedCard", 2013).
#include <set>

#include "compiler/ir/screen_calls.hpp"
#include "compiler/passes/screen/passes.hpp"
#include "compiler/vectorize/instructions.hpp"

namespace refcl::compiler::passes {
namespace {

class Stretch {
 public:
  void visit(llvm::Instruction& instruction) {
    if (instruction.isTerminator()) return end_before(instruction);
    if (screen::is_test(instruction) || screen::is_access(instruction))
      return visit_check(llvm::cast<llvm::CallInst>(instruction));
    if (vectorize::is_real_call(instruction)) end_before(instruction);
  }

 private:
  void visit_check(llvm::CallInst& check) {
    const auto* known =
        screen::is_test(check) ? llvm::dyn_cast<llvm::ConstantInt>(check.getArgOperand(screen::kCondition)) : nullptr;
    const bool is_new =
        (known == nullptr || !known->isOne()) && seen_.emplace(check.value_op_begin(), check.value_op_end()).second;
    if (is_new && !is_call_of(check, screen::kExpect)) return;
    if (is_new) {
      llvm::Value* condition = check.getArgOperand(screen::kCondition);
      expected_ = expected_ != nullptr ? llvm::IRBuilder<>(&check).CreateAnd(expected_, condition) : condition;
      group_ = check.getArgOperand(0);
    }
    check.eraseFromParent();
  }

  void end_before(llvm::Instruction& instruction) {
    llvm::IRBuilder<> builder(&instruction);
    if (expected_ != nullptr) screen::expect(builder, group_, std::exchange(expected_, nullptr));
    seen_.clear();
  }

  std::set<std::vector<llvm::Value*>> seen_;
  llvm::Value* expected_ = nullptr;
  llvm::Value* group_ = nullptr;
};

}  // namespace

void merge_checks(llvm::Function& function) {
  Stretch stretch;
  for (llvm::BasicBlock& block : function) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(block)) stretch.visit(instruction);
  }
}

}  // namespace refcl::compiler::passes
