// Functions and their control flow.
#pragma once

#include "compiler/spirv/debug_info.hpp"

namespace refcl::compiler::spirv {

// `instructions` is the rest of the module, from its first OpFunction.
void read_functions(Reader& reader, DebugInfo& debug, std::span<const Instruction> instructions);

// Whether the current instruction only annotates others, or declares what refcl makes no use of.
bool is_annotation(const Reader& reader);

}  // namespace refcl::compiler::spirv
