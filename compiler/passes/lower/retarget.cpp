// Moves a module from spir64 to the host. Both give each OpenCL C type the same size and alignment.
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/passes/lower/passes.hpp"

namespace refcl::compiler::passes {
namespace {

// These attributes describe the old target, or loosen floating-point rules.
llvm::AttributeList without_strings(llvm::LLVMContext& context, llvm::AttributeList attributes) {
  llvm::AttributeMask strings;
  for (const llvm::Attribute attribute : attributes.getFnAttrs()) {
    if (attribute.isStringAttribute()) strings.addAttribute(attribute);
  }
  return attributes.removeFnAttributes(context, strings);
}

// Renamed, a function of the program's called `memcpy` cannot capture the code generator's calls.
void hide(llvm::GlobalObject& definition) {
  definition.setLinkage(llvm::GlobalValue::InternalLinkage);
  definition.setName("cl." + definition.getName());
  definition.setComdat(nullptr);
  definition.setSection("");
}

void retarget_function(llvm::Function& function) {
  llvm::LLVMContext& context = function.getContext();
  function.setCallingConv(llvm::CallingConv::C);
  function.setAttributes(without_strings(context, function.getAttributes()));
  if (function.isDeclaration()) {
    function.setDSOLocal(false);
    return;
  }
  hide(function);
  function.removeFnAttr(llvm::Attribute::OptimizeNone);
  function.setDoesNotThrow();
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      call->setCallingConv(llvm::CallingConv::C);
      call->setAttributes(without_strings(context, call->getAttributes()));
    }
  }
}

}  // namespace

void retarget(llvm::Module& module, const llvm::TargetMachine& machine, bool keeps_debug_info) {
  if (!keeps_debug_info) llvm::StripDebugInfo(module);
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (llvm::Function& function : module) retarget_function(function);
}

}  // namespace refcl::compiler::passes
