#include "compiler/instrument/signatures.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/states.hpp"

namespace refcl::compiler::instrument {
namespace {

void copy_argument(llvm::CallInst& call, unsigned index) {
  llvm::Type* type = call.getParamByValType(index);
  const llvm::Align alignment = call.getParamAlign(index).valueOrOne();
  llvm::AllocaInst* copy = Builder(&call.getFunction()->getEntryBlock().front()).CreateAlloca(type);
  copy->setAlignment(std::max(copy->getAlign(), alignment));
  Builder(&call).CreateMemCpy(copy, alignment, call.getArgOperand(index), alignment,
                              call.getDataLayout().getTypeAllocSize(type));
  call.setArgOperand(index, copy);
  call.removeParamAttr(index, llvm::Attribute::ByVal);
}

llvm::FunctionType* widen(const llvm::Function& function, const Checks& checks) {
  Builder builder(function.getContext());
  const llvm::FunctionType* type = function.getFunctionType();
  llvm::SmallVector<llvm::Type*> parameters(type->params());
  for (llvm::Type* parameter : type->params()) parameters.push_back(packed_type(parameter, checks));
  parameters.append(type->getNumParams(), builder.getPtrTy());
  parameters.append({builder.getPtrTy(spir::kConstant), builder.getInt32Ty(), builder.getInt64Ty(), builder.getInt8Ty(),
                     builder.getPtrTy()});
  llvm::Type* result = type->getReturnType();
  if (!result->isVoidTy()) result = llvm::StructType::get(result, packed_type(result, checks), builder.getPtrTy());
  return llvm::FunctionType::get(result, parameters, false);
}

// Of the attributes only one is kept. The others describe effects on memory, which the checks add to.
llvm::Function* move_body(llvm::Function& original, const Checks& checks) {
  auto* function =
      llvm::Function::Create(widen(original, checks), llvm::GlobalValue::InternalLinkage, "", original.getParent());
  function->takeName(&original);
  function->setConvergent();
  if (original.hasFnAttribute(llvm::Attribute::NoInline)) function->addFnAttr(llvm::Attribute::NoInline);
  function->splice(function->end(), &original);
  for (auto [from, to] : llvm::zip(original.args(), function->args())) from.replaceAllUsesWith(&to);
  return function;
}

unsigned own_count(const llvm::Function& function) { return (function.arg_size() - kContextCount) / kAspectCount; }

}  // namespace

llvm::iterator_range<llvm::Argument*> own_parameters(llvm::Function& function) {
  return {function.arg_begin(), function.arg_begin() + own_count(function)};
}

llvm::Argument* aspect_parameter(const llvm::Argument& parameter, Aspect aspect) {
  const llvm::Function& function = *parameter.getParent();
  return function.getArg(static_cast<unsigned>(aspect) * own_count(function) + parameter.getArgNo());
}

llvm::Argument* context_parameter(const llvm::Function& function, Context context) {
  return function.getArg(function.arg_size() - kContextCount + static_cast<unsigned>(context));
}

void copy_structure_arguments(llvm::ArrayRef<llvm::Function*> functions, const llvm::Function& kernel) {
  for (llvm::Function* function : functions) {
    for (llvm::CallInst* call : calls_in(*function)) {
      if (!calls_program_function(*call)) continue;
      for (unsigned index = 0; index < call->arg_size(); ++index) {
        if (call->isByValArgument(index)) copy_argument(*call, index);
      }
    }
  }
  for (llvm::Function* function : functions) {
    if (function == &kernel) continue;
    for (llvm::Argument& parameter : function->args()) parameter.removeAttr(llvm::Attribute::ByVal);
  }
}

Signatures::Signatures(llvm::ArrayRef<llvm::Function*> functions, llvm::Function& kernel, const Checks& checks) {
  llvm::SmallVector<const llvm::Function*> pending;
  for (llvm::Function* function : functions) {
    if (llvm::any_of(calls_in(*function), [](const auto* call) {
          return builtin_of(*call).is_convergent || builtin_of(*call).uniform_arguments != 0;
        })) {
      pending.push_back(function);
    }
  }
  while (!pending.empty()) {
    const llvm::Function* function = pending.pop_back_val();
    if (!waiting_.insert(function).second) continue;
    for (const llvm::User* user : function->users()) {
      if (const auto* call = llvm::dyn_cast<llvm::CallInst>(user)) pending.push_back(call->getFunction());
    }
  }
  kernel.removeFnAttr(llvm::Attribute::Memory);
  for (llvm::Function* function : functions)
    replacements_[function] = function == &kernel ? function : move_body(*function, checks);
}

// Only a block literal can still refer to one.
void Signatures::erase_originals() {
  for (const auto& [original, function] : replacements_) {
    if (original == function) continue;
    original->replaceAllUsesWith(function);
    original->eraseFromParent();
  }
}

}  // namespace refcl::compiler::instrument
