// The frame of every fuzzer. OpenCL calls reach this build's driver, with the cache off.
#pragma once

#include <source_location>
#include <string>
#include <string_view>

namespace refcl::fuzz {

// Each fuzzer defines this. An exception that leaves it is a finding, like a sanitizer's report.
void try_input(std::string_view input);

// Ends the run as a finding unless the claim holds.
void expect(bool holds, std::string_view claim, std::source_location where = std::source_location::current());

// The path of a file in memory that holds the bytes until the next call.
std::string file_with(std::string_view bytes);

}  // namespace refcl::fuzz
