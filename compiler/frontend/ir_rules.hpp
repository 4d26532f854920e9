// What must be true of a program's IR before the passes see it.
#pragma once

#include "compiler/frontend/log.hpp"
#include "compiler/module.hpp"

namespace llvm {
class Module;
}

namespace refcl::compiler {

// Logs an error for each construct that Clang accepts and refcl does not.
void check_object(const llvm::Module& ir, Log& log);

// Logs an error for each thing that keeps a whole program from running: a missing definition, recursion, and so on.
void check_executable(const llvm::Module& ir, const Device& device, Log& log);

}  // namespace refcl::compiler
