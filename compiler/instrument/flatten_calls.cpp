// Inlines from the leaves upwards, so that a function's size is known after its own objects have been split.
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/simplification.hpp"
#include "compiler/instrument/steps.hpp"
#include "compiler/ir/library_headers.hpp"

namespace refcl::compiler::instrument {
namespace {

// In instructions. A larger function is inlined only into its one caller.
constexpr unsigned kSmallFunction = 200;
constexpr std::size_t kMaxGrowth = 100'000;

// Inlining folds what it copies. It would take an unwritten value for its zero, but leaves frozen poison alone.
void hide_unwritten_values(llvm::Function& function, bool hides) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (!is_unwritten_value(instruction)) continue;
    llvm::Type* type = instruction.getType();
    instruction.setOperand(0, hides ? llvm::PoisonValue::get(type) : llvm::Constant::getNullValue(type));
  }
}

class Flattener {
 public:
  void flatten(llvm::Function& function) {
    if (!visited_.insert(&function).second) return;
    const auto calls = calls_in(function);
    // Backwards, because inlining moves all that follows the call in its block.
    for (llvm::CallInst* call : llvm::reverse(calls)) {
      if (!calls_program_function(*call)) continue;
      llvm::Function& callee = *call->getCalledFunction();
      flatten(callee);
      const unsigned size = callee.getInstructionCount();
      if (growth_ + size > kMaxGrowth || (size > kSmallFunction && !callee.hasOneUse())) continue;
      growth_ += size;
      llvm::InlineFunctionInfo info;
      if (llvm::InlineFunction(*call, info).isSuccess() && callee.use_empty()) callee.eraseFromParent();
    }
    split_variables(function);
    hide_unwritten_values(function, true);
  }

 private:
  llvm::SmallPtrSet<const llvm::Function*, 32> visited_;
  std::size_t growth_ = 0;
};

bool is_for_debugger(const llvm::Module& module) {
  return llvm::any_of(module.debug_compile_units(), [](const llvm::DICompileUnit* unit) {
    return unit->getEmissionKind() == llvm::DICompileUnit::FullDebug;
  });
}

}  // namespace

bool flatten_calls(llvm::Function& kernel) {
  llvm::Module& module = *kernel.getParent();
  if (module.getModuleFlag(kLibraryHeadersFlag) == nullptr || is_for_debugger(module)) return false;
  // Inlining would also fold a load from a constant, even one that is out of bounds.
  llvm::SmallVector<llvm::GlobalVariable*> constants;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.isConstant()) constants.push_back(&variable);
    variable.setConstant(false);
  }
  Flattener().flatten(kernel);
  for (llvm::GlobalVariable* variable : constants) variable->setConstant(true);
  for (llvm::Function& function : module) hide_unwritten_values(function, false);
  return true;
}

}  // namespace refcl::compiler::instrument
