// Keeps the code generator from reading memory for inactive lanes.
#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace refcl::compiler::passes {

// After all optimization, which would be hindered by what this adds.
void keep_loads_masked(llvm::Module& module, const llvm::TargetMachine& machine);

}  // namespace refcl::compiler::passes
