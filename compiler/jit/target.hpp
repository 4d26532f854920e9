// The processor that code is generated for.
#pragma once

#include <memory>
#include <string>

namespace llvm {
class TargetMachine;
}

namespace refcl::compiler::jit {

// `level` is as Generation::x86_level.
bool target_has_fma(unsigned level);

// All that generated code can assume about this machine: its processor's name and features.
std::string host_processor();

// For one thread at a time. LLVM must be set up.
std::unique_ptr<llvm::TargetMachine> create_target_machine(unsigned level);

}  // namespace refcl::compiler::jit
