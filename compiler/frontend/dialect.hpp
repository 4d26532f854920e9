// The OpenCL C that one compilation accepts, given the device and the options, in the terms that Clang takes.
#pragma once

#include <string>
#include <vector>

#include "compiler/frontend/options.hpp"
#include "compiler/module.hpp"

namespace refcl::compiler {

// The program's source in logs and line tables.
inline constexpr std::string_view kSourceName = "<source>";

// The start of the name of each file that is refcl's, not the program's.
inline constexpr std::string_view kOwnFolder = "/<refcl>/";

struct Dialect {
  std::vector<std::string> arguments;  // for `clang -cc1`
  std::vector<SourceFile> files;       // that the arguments name
};

// As __OPENCL_C_VERSION__.
unsigned language_version(const Device& device, const Options& options);

// `declarations` come before the program and its macros.
Dialect make_dialect(const Device& device, const Options& options, std::string_view declarations = {});

}  // namespace refcl::compiler
