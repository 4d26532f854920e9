#include "runtime/check/report/process.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "support/ctest_process.hpp"
#include "support/journal.hpp"
#include "support/shell_word.hpp"
#include "support/words.hpp"

namespace refcl::check {
namespace {

namespace fs = std::filesystem;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path folder_of(pid_t process) { return fmt::format("/proc/{}", process); }

std::vector<std::string> strings_in(const fs::path& path) {
  std::vector<std::string> strings;
  std::ifstream file(path);
  for (std::string text; std::getline(file, text, '\0');) strings.push_back(text);
  return strings;
}

// 0 if it has none, or has ended.
pid_t parent_of(pid_t process) {
  std::ifstream status(folder_of(process) / "status");
  std::string word;
  while (status >> word && word != "PPid:") {
  }
  pid_t parent = 0;
  status >> parent;
  return parent;
}

// CTest keeps its log open there while tests run.
std::string build_folder_of(pid_t ctest) {
  std::error_code ignored;
  for (const auto& descriptor : fs::directory_iterator(folder_of(ctest) / "fd", ignored)) {
    const std::string file = fs::read_symlink(descriptor, ignored);
    if (const std::size_t at = file.rfind("/Testing/Temporary/LastTest"); at != std::string::npos)
      return file.substr(0, at);
  }
  return "";
}

}  // namespace

Process this_process() {
  constexpr std::size_t kLongest = 1000;
  std::string command;
  for (const std::string& word : strings_in("/proc/self/cmdline"))
    command += (command.empty() ? "" : " ") + shell_word(word);
  return {static_cast<std::uint64_t>(getpid()),
          command.size() > kLongest ? command.substr(0, kLongest) + "..." : command};
}

// The variable ends with the phase, as in "test_a.py::test_b (call)".
std::string current_pytest_test() {
  const std::string_view test = variable(kPytestVariable);
  return test == variable(kOuterTestVariable) ? "" : std::string(test.substr(0, test.rfind(" (")));
}

void tell_command_of_ancestors() {
  pid_t command = 0;
  if (!parse_number(variable(kCommandVariable), command)) return;
  if (getppid() == command)
    tell_command(kCheckJournalVariable, {JournalEvent::Kind::application, std::to_string(getpid())});
  for (pid_t test = getpid(), parent = 0; (parent = parent_of(test)) > 1 && parent != command; test = parent) {
    std::error_code ignored;
    const fs::path program = fs::read_symlink(folder_of(parent) / "exe", ignored);
    if (program.filename() != "ctest") continue;
    CTestProcess process = {static_cast<std::uint64_t>(getpid()), program, strings_in(folder_of(parent) / "cmdline"),
                            build_folder_of(parent), strings_in(folder_of(test) / "cmdline")};
    for (const std::string& entry : strings_in(folder_of(test) / "environ"))
      process.variable_hashes.push_back(std::hash<std::string>()(entry));
    const std::string text = nlohmann::json(process).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    return tell_command(kCheckJournalVariable, {JournalEvent::Kind::under_ctest, text});
  }
}

}  // namespace refcl::check
