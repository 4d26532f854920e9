#include "compiler/instrument/frame.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/instrument/signatures.hpp"
#include "compiler/ir/item_function.hpp"

namespace refcl::compiler::instrument {
void LastingObjects::allocate() const {
  if (table == nullptr) return;
  table->setAllocatedType(llvm::ArrayType::get(table->getAllocatedType(), count * sizeof(abi::check::Object)));
}

Frame::Frame(llvm::Function& function, bool is_kernel, const Checks& checks, Catalog& catalog, LastingObjects* lasting)
    : function(function), is_kernel(is_kernel), checks(checks), catalog(catalog), lasting(lasting) {
  llvm::BasicBlock& start = function.getEntryBlock();
  Builder builder(llvm::BasicBlock::Create(function.getContext(), "setup", &function, &start));
  setup_end_ = builder.CreateBr(&start);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(start)) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable != nullptr && llvm::isa<llvm::Constant>(variable->getArraySize())) {
      variable->moveBefore(setup_end_->getIterator());
    }
  }

  builder.SetInsertPoint(setup_end_);
  if (is_kernel) {
    group = call_intrinsic(builder, kGroup);
    item = builder.CreateTrunc(call_intrinsic(builder, kLinearId), builder.getInt32Ty());
    position = builder.getInt64(0);
    control = builder.getInt8(0);
    lasting_table = llvm::PoisonValue::get(builder.getPtrTy());
    if (lasting != nullptr)
      lasting_table = lasting->table = add_variable(builder.getInt8Ty(), llvm::Align(alignof(abi::check::Object)));
  } else {
    group = context_parameter(function, Context::group);
    item = context_parameter(function, Context::item);
    position = context_parameter(function, Context::position);
    control = context_parameter(function, Context::control);
    lasting_table = context_parameter(function, Context::lasting_table);
  }
}

llvm::AllocaInst* Frame::add_variable(llvm::Type* type, llvm::Align alignment) const {
  llvm::AllocaInst* variable = Builder(&function.getEntryBlock().front()).CreateAlloca(type);
  variable->setAlignment(alignment);
  return variable;
}

llvm::Value* Frame::site(Operation operation, const llvm::Instruction& instruction) const {
  return llvm::ConstantInt::get(llvm_type<SiteId>(function.getContext()), catalog.site(operation, instruction));
}

llvm::CallInst* Frame::call(Builder& builder, const Hook& hook, llvm::ArrayRef<llvm::Value*> arguments) const {
  return call_hook(builder, hook, group, arguments);
}

llvm::CallInst* Frame::report(Builder& builder, const Hook& hook, llvm::ArrayRef<llvm::Value*> arguments) const {
  llvm::CallInst* report = call(builder, hook, arguments);
  report->addFnAttr(llvm::Attribute::Cold);
  report->addFnAttr(llvm::Attribute::WillReturn);
  report->setMemoryEffects(llvm::MemoryEffects::inaccessibleMemOnly() |
                           llvm::MemoryEffects::argMemOnly(llvm::ModRefInfo::Ref));
  return report;
}

Values either(Builder& builder, llvm::Value* condition, llvm::function_ref<Values()> likely,
              llvm::function_ref<Values()> unlikely) {
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition)) return known->isOne() ? likely() : unlikely();
  llvm::Instruction* next = &*builder.GetInsertPoint();
  llvm::Instruction* likely_end = nullptr;
  llvm::Instruction* unlikely_end = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(condition, next->getIterator(), &likely_end, &unlikely_end,
                                      llvm::MDBuilder(builder.getContext()).createLikelyBranchWeights());
  builder.SetInsertPoint(likely_end);
  Values results = likely();
  builder.SetInsertPoint(unlikely_end);
  const Values others = unlikely();
  builder.SetInsertPoint(next);
  for (auto [result, other] : llvm::zip_equal(results, others)) {
    if (result == other) continue;
    llvm::PHINode* phi = builder.CreatePHI(result->getType(), 2);
    phi->addIncoming(result, likely_end->getParent());
    phi->addIncoming(other, unlikely_end->getParent());
    result = phi;
  }
  return results;
}

void unless(Builder& builder, llvm::Value* condition, llvm::function_ref<void()> unlikely) {
  either(
      builder, condition, [] { return Values(); },
      [&] {
        unlikely();
        return Values();
      });
}

}  // namespace refcl::compiler::instrument
