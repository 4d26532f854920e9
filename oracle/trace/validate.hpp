// The rules that a record must keep before anything acts on it. Both functions throw Damage.
#pragma once

#include "oracle/trace/model.hpp"

namespace refcl::trace {

// Afterwards every operand lies in its block and suits the command's type, so that running the command touches no
// other memory of the host's. What a driver checks by itself, such as a launch's sizes, is left to it.
void validate(const Command& command, const std::vector<Content>& after, std::uint64_t memory_limit);

void validate(const Program& program);

// "clEnqueueReadBuffer", or "kernel 'blur'".
std::string name_of(const Command& command);

}  // namespace refcl::trace
