// OpenCL C to LLVM IR.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/frontend/dependencies.hpp"
#include "compiler/frontend/dialect.hpp"
#include "compiler/frontend/log.hpp"

namespace clang {
class FrontendAction;
}  // namespace clang

namespace llvm {
class LLVMContext;
class Module;
class raw_ostream;
}  // namespace llvm

namespace refcl::compiler {

struct Translation {
  std::unique_ptr<llvm::Module> ir;  // null after an error
  std::vector<SourceFile> sources;   // the program's, and each file that it included
};

// Call these on a deep stack.
void run_clang(clang::FrontendAction& action, const Dialect& dialect, std::string_view source,
               std::span<const SourceFile> headers, Dependencies& dependencies, llvm::raw_ostream& messages);
Translation translate(llvm::LLVMContext& context, const Dialect& dialect, std::string_view source,
                      std::span<const SourceFile> headers, Dependencies& dependencies, Log& log);

}  // namespace refcl::compiler
