// The processor that code is generated for.
#pragma once

#include <memory>

namespace llvm {
class TargetMachine;
}

namespace refcl::compiler::jit {

bool target_has_fma();

// For one thread at a time. LLVM must be set up.
std::unique_ptr<llvm::TargetMachine> create_target_machine();

}  // namespace refcl::compiler::jit
