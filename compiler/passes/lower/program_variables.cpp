// Splits a program into its kernels and the program-scope variables that they share.
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <stdexcept>
#include <string>

#include "compiler/abi/host_variable.hpp"
#include "compiler/ir/spir.hpp"
#include "compiler/passes/lower/passes.hpp"

namespace refcl::compiler::passes {
namespace {

using Globals = llvm::SmallVector<llvm::GlobalValue*>;

constexpr const char* kPosition = "refcl-position";

void check(llvm::Error error) {
  if (error) throw std::runtime_error(llvm::toString(std::move(error)));
}

// A constant is shared too, since its address must be the same in all kernels; a string literal's need not be.
bool is_shared(const llvm::GlobalVariable& variable) {
  const unsigned space = variable.getAddressSpace();
  return (space == spir::kGlobal || space == spir::kConstant) && variable.hasInitializer() &&
         !variable.hasAppendingLinkage() && !(variable.isConstant() && variable.hasGlobalUnnamedAddr());
}

// Marks each with its position in the whole program. Those of an excerpt have their marks already.
llvm::SmallVector<llvm::GlobalVariable*> number_shared_variables(llvm::Module& module) {
  llvm::SmallVector<llvm::GlobalVariable*> shared;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (!is_shared(variable)) continue;
    if (!variable.hasAttribute(kPosition)) variable.addAttribute(kPosition, std::to_string(shared.size()));
    shared.push_back(&variable);
  }
  return shared;
}

// Names them by position, which is the same in every copy of the module and cannot collide with a host function.
llvm::SmallVector<llvm::GlobalVariable*> export_shared_variables(llvm::Module& module) {
  const auto shared = number_shared_variables(module);
  for (llvm::GlobalVariable* variable : shared) {
    variable->setName("__refcl_variable." + variable->getAttribute(kPosition).getValueAsString());
    variable->setLinkage(llvm::GlobalValue::ExternalLinkage);
    variable->setVisibility(llvm::GlobalValue::DefaultVisibility);
    variable->setDSOLocal(false);
    variable->setSection("");
    variable->setComdat(nullptr);
  }
  return shared;
}

// Reads the body of each function that it comes to.
llvm::SmallPtrSet<llvm::Constant*, 32> find_reachable(const Globals& roots) {
  llvm::SmallPtrSet<llvm::Constant*, 32> reached(roots.begin(), roots.end());
  llvm::SmallVector<llvm::Constant*> pending(roots.begin(), roots.end());
  const auto reach_operands = [&](llvm::User& user) {
    for (llvm::Value* operand : user.operands()) {
      auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(operand);
      if (constant == nullptr || llvm::isa<llvm::ConstantData>(constant)) continue;
      if (reached.insert(constant).second) pending.push_back(constant);
    }
  };
  while (!pending.empty()) {
    llvm::Constant* constant = pending.pop_back_val();
    reach_operands(*constant);
    if (auto* function = llvm::dyn_cast<llvm::Function>(constant)) {
      check(function->materialize());
      for (llvm::Instruction& instruction : llvm::instructions(*function)) reach_operands(instruction);
    }
  }
  return reached;
}

void keep_reachable(llvm::Module& module, const Globals& roots) {
  const auto reached = find_reachable(roots);
  for (llvm::Function& function : module) {
    if (!reached.contains(&function)) function.deleteBody();
  }
  check(module.materializeAll());
  for (llvm::GlobalValue& global : llvm::make_early_inc_range(module.global_values())) {
    if (reached.contains(&global)) continue;
    global.replaceAllUsesWith(llvm::PoisonValue::get(global.getType()));
    global.eraseFromParent();
  }
}

void describe_for_host(llvm::GlobalVariable& variable) {
  const std::uint64_t size = variable.getDataLayout().getTypeAllocSize(variable.getValueType());
  llvm::Type* word = llvm::Type::getInt64Ty(variable.getContext());
  llvm::Constant* description = llvm::ConstantStruct::getAnon(
      {llvm::ConstantExpr::getPtrToInt(&variable, word), llvm::ConstantInt::get(word, size)});
  // The module owns it.
  new llvm::GlobalVariable(*variable.getParent(), description->getType(), true, llvm::GlobalValue::ExternalLinkage,
                           description,
                           abi::kHostVariablePrefix + variable.getAttribute(spir::kHostName).getValueAsString());
}

void lengthen(llvm::GlobalVariable& variable, unsigned bytes) {
  llvm::Type* tail = llvm::ArrayType::get(llvm::Type::getInt8Ty(variable.getContext()), bytes);
  variable.replaceInitializer(
      llvm::ConstantStruct::getAnon({variable.getInitializer(), llvm::Constant::getNullValue(tail)}));
}

}  // namespace

void keep_kernel(llvm::Module& module, llvm::Function& kernel, bool keeps_unused_variables) {
  Globals roots = {&kernel};
  for (llvm::GlobalVariable* variable : export_shared_variables(module)) {
    if (keeps_unused_variables) roots.push_back(variable);
    if (variable->isConstant()) {
      variable->setLinkage(llvm::GlobalValue::AvailableExternallyLinkage);  // the optimizer may still read it
    } else {
      variable->setInitializer(nullptr);
    }
  }
  keep_reachable(module, roots);
}

void keep_program_variables(llvm::Module& module, unsigned gap) {
  for (llvm::Function& function : module) function.deleteBody();
  const auto shared = export_shared_variables(module);
  keep_reachable(module, Globals(shared.begin(), shared.end()));
  for (llvm::GlobalVariable* variable : shared) {
    if (variable->hasAttribute(spir::kHostName)) describe_for_host(*variable);
    if (gap != 0) lengthen(*variable, gap);
  }

  // Only a block literal holds a function's address, and nothing calls through it.
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    function.replaceAllUsesWith(llvm::Constant::getNullValue(function.getType()));
    function.eraseFromParent();
  }
}

void keep_excerpt(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels) {
  number_shared_variables(module);
  keep_reachable(module, Globals(kernels.begin(), kernels.end()));
}

}  // namespace refcl::compiler::passes
