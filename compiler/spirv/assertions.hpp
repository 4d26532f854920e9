// C++'s assert, as DPC++ compiles it for a device.
#pragma once

#include <llvm/IR/Module.h>

namespace refcl::compiler::spirv {

// DPC++ calls `__devicelib_assert_fail`, which a driver may provide. The definition that comes with the module only
// sets a variable, and by default nothing reads that. This gives the function a body that tells the host.
void report_failed_assertions(llvm::Module& module);

}  // namespace refcl::compiler::spirv
