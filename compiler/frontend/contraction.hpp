// Notes the functions in which `#pragma OPENCL FP_CONTRACT OFF` forbids every fused multiply-add, for the judge.
#pragma once

namespace clang {
class ASTContext;
}  // namespace clang

namespace llvm {
class Module;
}

namespace refcl::compiler {

void mark_uncontracted_functions(const clang::ASTContext& context, llvm::Module& ir);

}  // namespace refcl::compiler
