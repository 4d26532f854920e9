// SPIR-V to the kind of module that Clang makes of OpenCL C: unoptimized IR for spir64, which calls the built-ins.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "compiler/compiler.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace refcl::compiler::spirv {

struct Request {
  const Device& device;
  const IlProgram& program;
  bool describes_variables = false;  // for a debugger; lines are always kept
  // The text of a source file that the module names without holding it.
  std::function<std::optional<std::string>(const std::string& path)> find_source;
};

struct Translation {
  std::unique_ptr<llvm::Module> ir;
  std::vector<SourceFile> sources;
};

// Throws std::runtime_error, with a text that names the instruction at fault.
Translation read(llvm::LLVMContext& context, const Request& request);

}  // namespace refcl::compiler::spirv
