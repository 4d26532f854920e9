// All that generated code can call outside itself. The process's own symbols are never searched.
#pragma once

#include <string_view>

namespace refcl::compiler::jit {

// Null if the name is not on the list.
const void* find_host_symbol(std::string_view name, bool has_fma);

}  // namespace refcl::compiler::jit
