#include "cli/support/outputs.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "oracle/trace/frame.hpp"
#include "runtime/profile/profile_text.hpp"
#include "support/exit_status.hpp"
#include "support/words.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> inputs_among(const std::vector<std::string>& words, const Variables& variables) {
  std::vector<std::string> inputs = {"/dev/stdin", variables.get("REFCL_SUPPRESSIONS"),
                                     variables.get("REFCL_BASELINE")};
  const std::string devices = variables.get("REFCL_DEVICE");
  for (const std::string_view name : split_list(devices)) {
    if (!is_built_in_profile(name)) inputs.emplace_back(name);
  }
  for (const std::string& word : words) {
    inputs.push_back(word);
    if (const std::size_t equals = word.find('='); equals != std::string::npos)
      inputs.push_back(word.substr(equals + 1));
  }
  return inputs;
}

// Devices and pipes lose nothing by being shared.
bool is_same_file(const fs::path& output, const fs::path& other) {
  if (other.empty()) return false;
  std::error_code error;
  if (fs::exists(output, error)) return fs::is_regular_file(output, error) && fs::equivalent(output, other, error);
  const fs::path resolved = fs::weakly_canonical(fs::absolute(output), error);
  return !error && resolved == fs::weakly_canonical(fs::absolute(other), error);
}

// Empty unless it is a regular file.
std::string first_bytes(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return "";
  std::string bytes(trace::kMagic.size(), '\0');
  bytes.resize(std::ifstream(path).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

// Some file systems mark every file as executable, so the mark does not count on what looks like an earlier output.
bool is_program(const std::string& path, const std::string& start) {
  if (start.starts_with("\177ELF") || start.starts_with("#!")) return true;
  const bool may_be_output =
      start.empty() || start.starts_with('{') || start.starts_with('<') || start == trace::kMagic;
  return !may_be_output && access(path.c_str(), X_OK) == 0;
}

// An errno value, or 0.
int obstacle_to_writing(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return EISDIR;
  if (access(path.c_str(), W_OK) == 0) return 0;
  if (errno != ENOENT) return errno;
  const fs::path folder = fs::absolute(path).parent_path();
  return access(folder.c_str(), W_OK | X_OK) == 0 ? 0 : errno;
}

}  // namespace

void require_safe_outputs(const std::vector<Output>& outputs, const std::vector<std::string>& words,
                          const Variables& variables) {
  const std::vector<std::string> inputs = inputs_among(words, variables);
  for (const Output& output : outputs) {
    if (output.path.empty()) continue;
    const auto refuse = [&](std::string_view what) {
      throw UsageError("{0} would replace '{1}', which is {2}; give {0} a file of its own", output.option, output.path,
                       what);
    };
    const std::string start = first_bytes(output.path);
    if (is_program(output.path, start)) refuse("a program");
    if (start == trace::kMagic && output.option != kTraceOption) refuse("a trace");
    for (const std::string& input : inputs) {
      if (std::error_code ignored; fs::exists(input, ignored) && is_same_file(output.path, input))
        refuse("also an input");
    }
    for (const Output& other : outputs) {
      if (&other != &output && is_same_file(output.path, other.path))
        refuse(fmt::format("also the file of {}", other.option));
    }
    if (const int error = obstacle_to_writing(output.path))
      throw UsageError("cannot write '{}': {}; name another file with {}", output.path, std::strerror(error),
                       output.option);
  }
}

void make_output_folder(std::string_view option, const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (!error && access(path.c_str(), W_OK | X_OK) != 0) error.assign(errno, std::generic_category());
  if (error) throw UsageError("cannot write in '{}': {}; name another folder with {}", path, error.message(), option);
}

}  // namespace refcl::cli
