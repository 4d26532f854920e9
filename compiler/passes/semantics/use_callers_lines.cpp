// Gives what happens inside a library's header, such as SYCL's, the line of the program that led there.
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/ir/library_headers.hpp"
#include "compiler/passes/semantics/passes.hpp"

namespace refcl::compiler::passes {
namespace {

// In instructions. Calls beyond this keep the library's own lines.
constexpr std::size_t kMaxGrowth = 200'000;

// The innermost place of the program's own among those that the location was inlined into, or null.
llvm::DILocation* own_location(llvm::DILocation* location) {
  while (location != nullptr && location->getScope()->getSubprogram()->isArtificial())
    location = location->getInlinedAt();
  return location;
}

// One without lines is from a library that was compiled apart.
bool is_of_library(const llvm::Function& function) {
  return !function.isDeclaration() && (function.getSubprogram() == nullptr || function.getSubprogram()->isArtificial());
}

void inline_library_calls(llvm::Function& function, std::size_t& growth) {
  llvm::SmallVector<llvm::CallBase*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) calls.push_back(call);
  }
  while (!calls.empty() && growth < kMaxGrowth) {
    llvm::CallBase* call = calls.pop_back_val();
    if (!is_of_library(*call->getCalledFunction()) || own_location(call->getDebugLoc()) == nullptr) continue;
    growth += call->getCalledFunction()->getInstructionCount();
    llvm::InlineFunctionInfo info;
    if (llvm::InlineFunction(*call, info).isSuccess()) llvm::append_range(calls, info.InlinedCallSites);
  }
}

}  // namespace

void use_callers_lines(llvm::Module& module, const llvm::Function& kernel) {
  if (module.getModuleFlag(kLibraryHeadersFlag) == nullptr) return;
  std::size_t growth = 0;
  for (llvm::Function& function : module) inline_library_calls(function, growth);
  for (bool has_erased = true; std::exchange(has_erased, false);) {
    for (llvm::Function& function : llvm::make_early_inc_range(module)) {
      if (&function == &kernel || !function.use_empty()) continue;
      function.eraseFromParent();
      has_erased = true;
    }
  }
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (llvm::DILocation* own = own_location(instruction.getDebugLoc())) instruction.setDebugLoc(own);
    }
  }
}

}  // namespace refcl::compiler::passes
