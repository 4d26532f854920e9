// The bytes of a program binary. docs/reference/compiler.md has the format.
#pragma once

#include <string>
#include <string_view>

#include "compiler/module.hpp"

namespace refcl::compiler {

std::string write_binary(const Module& module);

// The module's kind, options, sources and bitcode. Throws std::runtime_error with the reason for refusing the bytes.
Module read_binary(std::string_view bytes);

}  // namespace refcl::compiler
