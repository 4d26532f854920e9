// The import tables of the process's ELF modules, through which each calls the functions of the others.
#pragma once

#include <cstdint>
#include <string_view>

namespace refcl {

// Where the calls that this module makes to the function arrive: in its library, or in one that stands in for that.
// Null if it makes none. The module must be linked with `-z now`.
const void* imported_address(std::string_view function);

// Sends the calls of every module that would arrive at `from` to `to`. A call that is not bound yet is taken to be
// one of those. Returns false if a module was left out because it is still being loaded.
bool redirect_imports(std::string_view function, const void* from, const void* to);

// Grows whenever a module is loaded.
std::uint64_t modules_ever_loaded();

}  // namespace refcl
