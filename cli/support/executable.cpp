#include "cli/support/executable.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "cli/support/text.hpp"
#include "support/exit_status.hpp"
#include "support/log.hpp"

namespace refcl::cli {
namespace {

// What a script's first line names, as the kernel reads it. Empty for any other file.
std::string interpreter_of(const std::string& file) {
  std::string start(256, '\0');
  start.resize(std::ifstream(file).read(start.data(), std::ssize(start)).gcount());
  if (!start.starts_with("#!")) return "";
  start.erase(0, start.find_first_not_of(" \t", 2));
  return start.substr(0, start.find_first_of(" \t\n"));
}

// The files that execvp would try.
std::vector<std::string> candidates_for(const std::string& program) {
  if (program.empty() || program.find('/') != std::string::npos) return {program};
  const char* path = std::getenv("PATH");
  std::vector<std::string> files = split(fmt::format("{}:", path != nullptr ? path : "/bin:/usr/bin"), ':');
  for (std::string& file : files) file = std::filesystem::path(file) / program;
  return files;
}

// The errno value that exec would give, or 0.
int obstacle_to_running(const std::string& file) {
  std::error_code ignored;
  if (access(file.c_str(), X_OK) != 0) return errno;
  if (!std::filesystem::is_regular_file(file, ignored)) return EACCES;
  const std::string interpreter = interpreter_of(file);
  return interpreter.empty() || access(interpreter.c_str(), X_OK) == 0 ? 0 : errno;
}

std::string remedy(const std::string& program, int error) {
  if (error != ENOENT) return "name a file that is executable";
  for (const std::string& file : candidates_for(program)) {
    if (access(file.c_str(), X_OK) != 0) continue;
    return interpreter_of(file).ends_with('\r') ? "the script has Windows line ends (CRLF); save it with LF alone"
                                                : "its interpreter or loader is missing";
  }
  if (access(program.c_str(), F_OK) == 0) return fmt::format("for the one here, write './{}'", program);
  if (program.find(' ') != std::string::npos) return "give the program and each argument as separate words";
  return "give its path, or put its folder on PATH";
}

int refuse_to_run(const std::string& program, int error) {
  print_message(fmt::format("error: cannot run '{}': {}; {}", program, std::strerror(error), remedy(program, error)));
  return error == ENOENT ? kNotFound : kNotExecutable;
}

}  // namespace

int check_runnable(const std::string& program) {
  int error = ENOENT;
  for (const std::string& file : candidates_for(program)) {
    const int obstacle = obstacle_to_running(file);
    if (obstacle == 0) return kSuccess;
    // A folder of PATH that cannot be searched says nothing about the program.
    if (obstacle != ENOENT && (file == program || access(file.c_str(), F_OK) == 0)) error = obstacle;
  }
  return refuse_to_run(program, error);
}

int replace_process(const std::vector<std::string>& words, const Variables& variables) {
  execvpe(words.front().c_str(), c_strings(words).data(), c_strings(variables.entries()).data());
  return refuse_to_run(words.front(), errno);
}

}  // namespace refcl::cli
