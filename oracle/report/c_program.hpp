// Writes one command as a C program that needs nothing but an OpenCL driver.
#pragma once

#include "oracle/judge/judge.hpp"

namespace refcl::oracle {

inline constexpr std::string_view kCProgramFile = "command.c";

// The trace has no say in any file's name. Throws UsageError.
void write_c_program(const trace::Command& command, const Reproducer& reproducer, const std::string& folder);

}  // namespace refcl::oracle
