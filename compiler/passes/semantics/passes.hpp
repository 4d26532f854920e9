// The passes that give a meaning to what LLVM would leave undefined. Each has a file of its name.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace refcl::compiler::passes {

// Takes away what would let the optimizer turn a common mistake into a fault or into missing code. Small variables
// start as zero, or with `poisons_variables` all start with a pattern that no program would hope for.
void drop_assumptions(llvm::Module& module, bool poisons_variables = false);

// The part of drop_assumptions that hides no fault from the checks. Doing it twice changes nothing.
void drop_ub_attributes(llvm::Module& module);

// Makes a function return wherever it would trap or run off its end.
void remove_traps(llvm::Function& function);

// Gives arithmetic one result for all operands, on every CPU and however it is optimized.
void define_arithmetic(llvm::Module& module);

// Makes `float` arithmetic take and give zero in place of a denormal. It must come before the built-ins are linked.
void flush_denormals(llvm::Module& module);

// For the checks, on a kernel from SPIR-V with what it reaches, before the built-in library is linked in.
void use_callers_lines(llvm::Module& module, const llvm::Function& kernel);

}  // namespace refcl::compiler::passes
