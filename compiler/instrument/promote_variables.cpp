// Clang keeps every variable in memory. Promoting the simple ones loses no fault, as long as what they hold before
// the first assignment is a value of its own, which nothing can be folded into.
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/instrument/frame.hpp"
#include "compiler/instrument/simplification.hpp"
#include "compiler/instrument/steps.hpp"
#include "compiler/ir/lifetimes.hpp"

namespace refcl::compiler::instrument {
namespace {

constexpr const char* kUnwritten = "refcl.unwritten";

llvm::Instruction* store_unwritten(llvm::AllocaInst& variable, llvm::Instruction& before) {
  llvm::IRBuilder<> builder(&before);
  auto* value = builder.Insert(new llvm::FreezeInst(llvm::Constant::getNullValue(variable.getAllocatedType())));
  value->setMetadata(kUnwritten, llvm::MDNode::get(variable.getContext(), {}));
  builder.CreateStore(value, &variable);
  return value;
}

// Promotion would also take a variable that is only ever accessed as some other type, which may be larger.
bool is_accessed_as_declared(const llvm::AllocaInst& variable) {
  return llvm::all_of(variable.users(), [&](const llvm::User* user) {
    return !llvm::isa<llvm::LoadInst, llvm::StoreInst>(user) ||
           llvm::getLoadStoreType(user) == variable.getAllocatedType();
  });
}

}  // namespace

void promote(llvm::Function& function, llvm::ArrayRef<llvm::AllocaInst*> variables) {
  llvm::SmallVector<llvm::Instruction*> first_values;
  for (llvm::AllocaInst* variable : variables) {
    first_values.push_back(store_unwritten(*variable, *variable->getNextNode()));
    for (llvm::Instruction* start : lifetime_starts(*variable))
      first_values.push_back(store_unwritten(*variable, *start));
  }
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(variables, dominators);
  for (llvm::Instruction* value : first_values) {
    if (value->use_empty()) value->eraseFromParent();
  }
}

void promote_variables(llvm::Function& function) {
  // One variable may hold the address of another, which is simple once the first is gone.
  for (bool has_more = true; has_more;) {
    llvm::SmallVector<llvm::AllocaInst*> variables;
    for (llvm::Instruction& instruction : function.getEntryBlock()) {
      auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (variable != nullptr && variable->getAllocatedType()->isSingleValueType() &&
          is_accessed_as_declared(*variable) && llvm::isAllocaPromotable(variable)) {
        variables.push_back(variable);
      }
    }
    promote(function, variables);
    has_more = !variables.empty();
  }
}

bool is_unwritten_value(const llvm::Value& value) {
  const auto* freeze = llvm::dyn_cast<llvm::FreezeInst>(&value);
  return freeze != nullptr && freeze->hasMetadata(kUnwritten);
}

}  // namespace refcl::compiler::instrument
