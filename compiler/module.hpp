// A compiled program as plain data: what the front end makes, a program binary stores and the JIT loads.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/checks.hpp"
#include "compiler/generation.hpp"

namespace refcl::compiler {

struct Macro {
  std::string name;  // with its parameter list, if it has one
  std::string definition;
};

// The part of a device profile that decides what a program may use and what it means.
struct Device {
  unsigned opencl_version = 300;            // as __OPENCL_VERSION__
  std::vector<unsigned> language_versions;  // as __OPENCL_C_VERSION__; the default is the highest below 200
  std::vector<std::string> extensions;      // cl_khr_..., those of the API too
  std::vector<std::string> features;        // __opencl_c_...
  unsigned sub_group_size = 1;
  bool lock_step = false;  // the work-items of a sub-group advance together, and meet again after a branch
  std::size_t max_global_variable_size = 0;
  std::vector<Macro> macros = {};
  // A vendor's build options. A last `*` stands for the rest of the word, or after a space for the next word.
  std::vector<std::string> ignored_options = {};
  // These count only where code is generated, so binaries are the same with and without.
  bool flushes_denormals = false;
  Checks checks = {};
  bool poisons_private_memory = false;  // variables start with a pattern that no program would hope for
  Generation generation = {};
};

struct SourceFile {
  std::string name;
  std::string text;
};

struct Argument {
  enum class Kind { value, global_pointer, constant_pointer, local_pointer, image, sampler };
  enum class Access { none, read_only, write_only, read_write };

  bool is_buffer() const { return kind == Kind::global_pointer || kind == Kind::constant_pointer; }

  Kind kind = Kind::value;
  std::string name;
  std::string type_name;       // as CL_KERNEL_ARG_TYPE_NAME
  std::string base_type_name;  // the same with typedefs resolved: "float4*", "image2d_t"
  Access access = Access::none;
  bool is_const = false;
  bool is_restrict = false;
  bool is_volatile = false;
  std::size_t offset = 0;  // in abi::Launch::arguments
  std::size_t size = 0;    // there; for a value also what clSetKernelArg must be given
};

struct Kernel {
  std::string name;
  std::string attributes;  // as CL_KERNEL_ATTRIBUTES
  std::vector<Argument> arguments;
  std::size_t arguments_size = 0;
  std::optional<std::array<std::size_t, 3>> required_group_size;
  std::optional<unsigned> required_sub_group_size;   // in place of the device's
  std::optional<unsigned> required_sub_group_count;  // in each work-group; only SPIR-V can ask for that
  bool needs_uniform_groups = true;
  bool shows_argument_info = false;  // to clGetKernelArgInfo: only under -cl-kernel-arg-info
  std::size_t local_size = 0;        // bytes of the `local` variables that it reaches
  std::size_t private_size = 0;      // bytes of private variables for one work-item
  std::size_t constant_size = 0;     // bytes of the `constant` variables that it reaches
  bool sees_its_group = true;        // false if nothing that it does depends on the local size
  bool requests_debugging = false;   // some part of its program was built with -g
  // A rough upper bound on the instructions of one work-item. There is none if it has a loop, or may block.
  std::optional<std::size_t> max_steps;
  unsigned loop_depth = 0;  // of its deepest nest of loops, through calls too
};

inline bool is_debugged(const Device& device, const Kernel& kernel) {
  const Debugging debugging = device.generation.debugging;
  return debugging == Debugging::always || (debugging == Debugging::on_request && kernel.requests_debugging);
}

struct Module {
  enum class Kind { object, library, executable };

  Kind kind = Kind::object;
  std::string options;
  std::vector<SourceFile> sources;  // every source and included file, by its name and MD5 in the line tables
  std::string bitcode;              // spir64, unoptimized, with line tables, without the built-in library
  std::vector<Kernel> kernels;      // of an executable, in source order
  std::size_t global_variables_size = 0;
  std::array<std::uint64_t, 2> digest = {};  // of the rest, when it was made; see cache/integrity.hpp
};

}  // namespace refcl::compiler
