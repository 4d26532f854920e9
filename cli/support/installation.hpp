// Finds the files that were installed with the command, wherever the prefix is today.
#pragma once

#include <string>
#include <string_view>

namespace refcl::cli {

constexpr std::string_view kDriverFile = "librefcl.so";
constexpr std::string_view kCasesProgram = "refcl-cases";
constexpr std::string_view kPlatformsProgram = "refcl-platforms";
constexpr std::string_view kRecorderFile = "librefcl-recorder.so";
constexpr std::string_view kReplayProgram = "refcl-replay";
constexpr std::string_view kJudgeProgram = "refcl-judge";
constexpr std::string_view kFuzzProgram = "refcl-fuzz";
constexpr std::string_view kDescribeProgram = "refcl-describe";
constexpr std::string_view kGdbScript = "../../share/refcl/refcl-gdb.py";

// The absolute path of a file in lib/refcl. Throws UsageError if it is missing.
std::string installed_file(std::string_view name);

// Where the pytest plugin is, if it is installed.
std::string python_folder();

}  // namespace refcl::cli
