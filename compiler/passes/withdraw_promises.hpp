// Withdraws promises that Clang makes on the program's behalf and that real programs break.
#pragma once

namespace llvm {
class Module;
}

namespace refcl::compiler::passes {

// The part of drop_assumptions that hides no fault from the checks. Doing it twice changes nothing.
void withdraw_promises(llvm::Module& module);

}  // namespace refcl::compiler::passes
