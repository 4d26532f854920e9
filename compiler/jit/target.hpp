// The processor that code is generated for.
#pragma once

#include <memory>
#include <string>

namespace llvm {
class TargetMachine;
}

namespace refcl::compiler::jit {

bool target_has_fma();

// All that generated code can assume about this machine: its processor's name and features.
std::string host_processor();

// For one thread at a time. LLVM must be set up.
std::unique_ptr<llvm::TargetMachine> create_target_machine();

}  // namespace refcl::compiler::jit
