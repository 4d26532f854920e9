// The steps that make a Module, as compiler.hpp describes them. Each runs on a deep stack, and reports any fault of
// the program in its result. A lack of memory or of threads is thrown.
#pragma once

#include "compiler/compiler.hpp"
#include "compiler/frontend/dependencies.hpp"

namespace refcl::compiler::frontend {

struct Outcome : Result {
  Dependencies dependencies;
};

Outcome build(const Device& device, std::string_view source, std::string_view options);
Outcome compile(const Device& device, std::string_view source, std::string_view options,
                std::span<const SourceFile> headers);
Outcome read_il(const Device& device, Step step, const IlProgram& program, std::string_view options);
Outcome link(const Device& device, std::span<const std::shared_ptr<const Module>> inputs, std::string_view options);
Outcome rebuild(const Device& device, const std::shared_ptr<const Module>& module, std::string_view options);
Outcome restore(const Device& device, std::string_view binary);

// Whether the first of its sources is a program in OpenCL C, and not a file that some SPIR-V was made from.
bool has_source(const Module& module);

}  // namespace refcl::compiler::frontend
