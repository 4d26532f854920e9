// The options of clBuildProgram, clCompileProgram and clLinkProgram (API specification, 5.8.6 and 5.8.7).
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/compiler.hpp"

namespace refcl::compiler {

// What the options ask for, less all that has no effect.
struct Options {
  std::vector<Macro> macros;
  std::vector<std::string> include_folders;
  std::vector<std::string> warning_options;  // -Wall, -Wno-unused, ...: not OpenCL's, but other drivers take them
  std::optional<unsigned> language_version;  // as __OPENCL_C_VERSION__
  bool single_precision_constants = false;
  bool fast_relaxed_math = false;
  bool mad_enable = false;  // by that option, or by -cl-unsafe-math-optimizations
  bool finite_math_only = false;
  bool uniform_groups = false;
  bool argument_info = false;
  bool debugging = false;
  bool no_warnings = false;
  bool warnings_are_errors = false;
  bool create_library = false;
  bool enable_link_options = false;
};

class InvalidOptions : public std::runtime_error {
  using runtime_error::runtime_error;
};

// Throws InvalidOptions with the reason. `ignored` is as Device::ignored_options.
Options parse_options(Step step, std::string_view text, std::span<const std::string> ignored = {});

// 120 as "1.2".
std::string version_name(unsigned version);

}  // namespace refcl::compiler
