// Makes a kernel check itself, before any optimization can erase its faults. abi/check.hpp has what it then calls.
#pragma once

#include "compiler/abi/check_tables.hpp"
#include "compiler/module.hpp"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace refcl::compiler::instrument {

// On a module fresh from its bitcode: notes which functions and variables are the program's, and their names.
void mark_program(llvm::Module& module);

// On a marked module, before any pass has given its operations one result: notes where the source leaves them open.
void note_source_rules(llvm::Module& module, const Checks& checks);

// On a marked module that has its built-ins and its line tables, and whose handles are pointers.
abi::check::Tables add_checks(llvm::Function& kernel, const std::vector<SourceFile>& sources, const Checks& checks);

}  // namespace refcl::compiler::instrument
