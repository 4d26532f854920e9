// Chooses Clang's arguments, and writes the prelude that precedes every program.
#include "compiler/frontend/dialect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compiler/support/embedded.hpp"

namespace refcl::compiler {

REFCL_DECLARE_EMBEDDED(refcl_opencl_base_header)

namespace {

// No option of the program's reaches these, so none changes a result.
constexpr std::array kFixedArguments = {
    "-triple=spir64",
    "-xcl",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-fdeclare-opencl-builtins",  // on demand, which takes a hundredth of the time of opencl-c.h
    "-cl-kernel-arg-info",
    "-O2",  // for lifetime markers and inline definitions; no pass runs
    "-discard-value-names",
    "-dwarf-version=5",  // files get checksums
    "-fdebug-compilation-dir=.",
    "-ffp-contract=on",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-fno-strict-float-cast-overflow",  // the result is ours to define, so it must not be poison
    "-mlong-double-64",                 // a reserved type, but that of a literal such as 2.5L
    "-Wno-null-character",
};

// Errors to today's Clang, but warnings to the compilers that real kernels were written for.
constexpr std::array kToleratedErrors = {"incompatible-pointer-types", "int-conversion", "implicit-int",
                                         "return-mismatch"};

bool has(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// Feature macros came with OpenCL C 3.0, but Clang's declarations depend on them under 2.0 as well. Those of the two
// extensions that need nothing of OpenCL C 2.0 are there under any version.
std::vector<std::string> capabilities(const Device& device, unsigned version) {
  std::vector<std::string> names = device.extensions;
  for (const std::string& feature : device.features) {
    if (version >= 200 || feature.starts_with("__opencl_c_integer_dot_product") ||
        feature.starts_with("__opencl_c_kernel_clock")) {
      names.push_back(feature);
    }
  }
  return names;
}

class Prelude {
 public:
  void define(std::string_view name, std::string_view definition = "1") {
    undefine(name.substr(0, name.find_first_of("( ")));
    // The empty line ends a definition whose last character is a backslash.
    text_ += fmt::format("#define {} {}\n\n", name, definition);
  }
  void undefine(std::string_view name) { text_ += fmt::format("#undef {}\n", name); }
  void add(std::string_view line) { text_.append(line).append("\n"); }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

// OpenCL C 6.12.
std::string device_prelude(const Device& device, const Options& options, unsigned version) {
  Prelude prelude;
  prelude.add("#pragma clang system_header");
  for (const char* name : {"__SPIR", "__SPIR__", "__SPIR64", "__SPIR64__"}) prelude.undefine(name);
  if (!has(device.features, "__opencl_c_images")) prelude.undefine("__IMAGE_SUPPORT__");
  for (const std::string& name : capabilities(device, version)) prelude.define(name);
  for (const auto& [name, definition] : device.macros) prelude.define(name, definition);
  prelude.define("__OPENCL_VERSION__", std::to_string(device.opencl_version));
  if (std::ranges::count(device.language_versions, 310) != 0) prelude.define("CL_VERSION_3_1", "310");
  if (version == 310) prelude.define("__OPENCL_C_VERSION__", "310");
  if (version >= 200)
    prelude.define("CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE", std::to_string(device.max_global_variable_size));
  if (options.fast_relaxed_math) prelude.define("__FAST_RELAXED_MATH__");
  if (options.fast_relaxed_math || options.finite_math_only) prelude.define("__FINITE_MATH_ONLY__");
  prelude.add("#include \"opencl-c-base.h\"");
  // The same bits as the header's, which is not a constant expression (OpenCL C 6.15.2.1 asks for one).
  prelude.define("NAN", "(__builtin_nanf(\"0x3fffff\"))");
  // Some drivers do without the pragma, so programs leave it out.
  if (has(device.extensions, "cl_khr_fp16")) prelude.add("#pragma OPENCL EXTENSION cl_khr_fp16 : enable");
  return prelude.text();
}

// The program's macros come last, so that they neither disturb the header nor give way to it.
std::string macro_prelude(const Options& options) {
  Prelude prelude;
  prelude.add("#line 1 \"<options>\"");
  for (const auto& [name, definition] : options.macros) prelude.define(name, definition);
  return prelude.text();
}

std::vector<std::string> clang_arguments(const Device& device, const Options& options, unsigned version) {
  std::vector<std::string> arguments(kFixedArguments.begin(), kFixedArguments.end());
  // Generated code nests far deeper than Clang's default, and our stack allows it.
  arguments.insert(arguments.end(), {"-fbracket-depth", "20000", "-ferror-limit", "50"});
  // Clang has no OpenCL C 3.1, which adds only what extensions of 3.0 have, and the prelude's two macros.
  arguments.push_back("-cl-std=CL" + version_name(std::min(version, 300U)));
  std::string& extensions = arguments.emplace_back("-cl-ext=-all");
  for (const std::string& name : capabilities(device, version)) extensions += ",+" + name;

  const bool describes_variables = options.debugging || device.generation.debugging == Debugging::always;
  arguments.emplace_back(describes_variables ? "-debug-info-kind=standalone" : "-debug-info-kind=line-tables-only");
  if (options.single_precision_constants) arguments.emplace_back("-cl-single-precision-constant");
  if (options.no_warnings) arguments.emplace_back("-w");
  if (options.warnings_are_errors) arguments.emplace_back("-Werror");
  if (options.no_warnings || !options.warnings_are_errors)
    for (const char* warning : kToleratedErrors) arguments.push_back(fmt::format("-Wno-error={}", warning));
  arguments.insert(arguments.end(), options.warning_options.begin(), options.warning_options.end());

  arguments.emplace_back("-I.");  // where embedded headers are
  for (const std::string& folder : options.include_folders) arguments.insert(arguments.end(), {"-I", folder});
  arguments.emplace_back(kSourceName);
  return arguments;
}

}  // namespace

unsigned language_version(const Device& device, const Options& options) {
  unsigned highest = 100;
  for (const unsigned version : device.language_versions)
    if (version < 200) highest = std::max(highest, version);
  return options.language_version.value_or(highest);
}

Dialect make_dialect(const Device& device, const Options& options, std::string_view declarations) {
  const unsigned version = language_version(device, options);
  Dialect dialect{.arguments = clang_arguments(device, options, version)};
  const auto add_file = [&](std::string_view name, std::string_view text) {
    return dialect.files.emplace_back(SourceFile{fmt::format("{}{}", kOwnFolder, name), std::string(text)}).name;
  };
  add_file("opencl-c-base.h", refcl_opencl_base_header());
  dialect.arguments.insert(
      dialect.arguments.end(),
      {"-include", add_file("device.h", device_prelude(device, options, version).append(declarations)), "-include",
       add_file("options.h", macro_prelude(options))});
  return dialect;
}

}  // namespace refcl::compiler
