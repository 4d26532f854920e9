// LLVM's process-wide state.
#pragma once

namespace refcl::compiler {

// Registers the host's code generator and routes fatal errors to `abandon_work`, once. Installs no signal handler.
// `run_on_deep_stack` calls it.
void set_up_llvm();

}  // namespace refcl::compiler
