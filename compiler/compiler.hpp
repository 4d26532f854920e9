// The compiler as the runtime sees it: free of LLVM, and found at run time in librefcl-compiler.so.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "compiler/executable.hpp"
#include "compiler/inspection.hpp"
#include "compiler/module.hpp"

namespace refcl::compiler {

enum class Step { build, compile, link };

struct Result {
  std::shared_ptr<const Module> module;  // null on failure
  std::string log;                       // warnings, or the reason for the failure
};

// A SPIR-V module, and the values that the application has given its specialization constants.
struct IlProgram {
  std::string bytes;
  std::map<std::uint32_t, std::uint64_t> constants = {};
};

struct IlSummary {
  std::string fault;                                    // why it is not well-formed; empty if it is
  std::map<std::uint32_t, std::size_t> constant_sizes;  // in bytes, by SpecId
};

// Every function is thread-safe, works on a small stack, and keeps no thread between calls.
class Compiler {
 public:
  // Why the options cannot be used for the step, if they cannot.
  virtual std::optional<std::string> refuse_options(const Device& device, Step step, std::string_view options) = 0;

  // Source to an executable.
  virtual Result build(const Device& device, std::string_view source, std::string_view options) = 0;

  // Source to an object. Embedded headers are found before files.
  virtual Result compile(const Device& device, std::string_view source, std::string_view options,
                         std::span<const SourceFile> headers) = 0;

  // Looks only at the form of a module, which is the same for every device.
  virtual IlSummary examine_il(std::string_view bytes) = 0;

  // SPIR-V to an executable for Step::build, or to an object for Step::compile.
  virtual Result read_il(const Device& device, Step step, const IlProgram& program, std::string_view options) = 0;

  // Objects and libraries to an executable, or to a library under -create-library.
  virtual Result link(const Device& device, std::span<const std::shared_ptr<const Module>> inputs,
                      std::string_view options) = 0;

  // To and from a program binary. Saving compiles nothing.
  virtual std::string save(const Module& module) = 0;
  virtual Result restore(const Device& device, std::string_view binary) = 0;

  // A restored module of any kind to an executable, under the options of a build.
  virtual Result rebuild(const Device& device, const std::shared_ptr<const Module>& module,
                         std::string_view options) = 0;

  // Cheap: code is generated when Executable::code asks for it.
  virtual std::unique_ptr<Executable> load(const Device& device, std::shared_ptr<const Module> module) = 0;

 protected:
  ~Compiler() = default;
};

}  // namespace refcl::compiler

// The module's one entry point. The compiler lives as long as the process. It keeps what it makes in the folder,
// unless that name is empty.
extern "C" [[gnu::visibility("default")]] refcl::compiler::Compiler* refcl_compiler(
    const char* cache_folder, const refcl::compiler::Inspection& inspection);
