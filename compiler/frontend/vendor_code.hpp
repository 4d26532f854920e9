// Tells how to keep a program away from the code that only a vendor's own compiler can build.
#pragma once

#include "compiler/frontend/log.hpp"
#include "compiler/module.hpp"

namespace refcl::compiler {

// If the log has an error about inline assembly or a vendor's function, adds the profile keys that lead to such code.
void explain_vendor_code(const Device& device, Log& log);

}  // namespace refcl::compiler
