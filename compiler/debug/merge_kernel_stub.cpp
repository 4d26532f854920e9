// Clang makes a kernel a stub that calls its body, and describes both as the same function of the source.
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

#include "compiler/debug/passes.hpp"
#include "compiler/ir/spir.hpp"

namespace refcl::compiler::debug {

void merge_kernel_stub(llvm::Function& kernel) {
  llvm::Function* body = kernel.getParent()->getFunction((spir::kKernelBodyPrefix + kernel.getName()).str());
  // The checks inline a function with that prefix. The body of a kernel that this one calls should stay a frame.
  for (llvm::Function& function : *kernel.getParent()) {
    if (function.getName().starts_with(spir::kKernelBodyPrefix)) function.setName("body." + function.getName());
  }
  if (body == nullptr) return;
  llvm::stripDebugInfo(kernel);
  if (body->getFunctionType() != kernel.getFunctionType()) return;
  body->copyAttributesFrom(&kernel);
  body->takeName(&kernel);
  kernel.replaceAllUsesWith(body);
  kernel.eraseFromParent();
}

}  // namespace refcl::compiler::debug
