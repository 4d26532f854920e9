// The steps that make a Module, as compiler.hpp describes them. Each runs on a deep stack, and reports any failure
// in its result.
#pragma once

#include "compiler/compiler.hpp"

namespace refcl::compiler::frontend {

Result build(const Device& device, std::string_view source, std::string_view options);
Result compile(const Device& device, std::string_view source, std::string_view options,
               std::span<const SourceFile> headers);
Result link(const Device& device, std::span<const std::shared_ptr<const Module>> inputs, std::string_view options);
Result rebuild(const Device& device, const std::shared_ptr<const Module>& module, std::string_view options);
Result restore(const Device& device, std::string_view binary);

}  // namespace refcl::compiler::frontend
