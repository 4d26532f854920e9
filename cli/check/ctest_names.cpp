#include "cli/check/ctest_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "cli/support/interruption.hpp"
#include "cli/support/process.hpp"
#include "support/ctest_process.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr Seconds kListingLimit(60);
constexpr std::array kSelectingOptions = {"-C", "--build-config", "-R",  "--tests-regex",  "-E", "--exclude-regex",
                                          "-L", "--label-regex",  "-LE", "--label-exclude"};

// CTest is run in a folder that only points to the real one, where it would replace the log of the run under way.
Json list_tests(const CTestProcess& process) {
  std::error_code ignored;
  std::string folder = fs::temp_directory_path(ignored) / "refcl-ctest-XXXXXX";
  if (process.build_folder.empty() || mkdtemp(folder.data()) == nullptr) return Json::array();
  std::ofstream(folder + "/CTestTestfile.cmake") << fmt::format("subdirs([====[{}]====])\n", process.build_folder);
  std::vector<std::string> words = {"sh", "-c", R"("$@" > "$0/tests.json")", folder};
  words.insert(words.end(), {process.ctest, "--test-dir", folder, "--show-only=json-v1"});
  for (std::size_t at = 1; at + 1 < process.ctest_words.size(); ++at) {
    const std::string& word = process.ctest_words[at];
    if (std::ranges::count(kSelectingOptions, word) != 0)
      words.insert(words.end(), {word, process.ctest_words[at + 1]});
  }
  try {
    run_process(words, Variables::inherited(), {kListingLimit});
  } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): findings are still shown, without the names
  }
  const Json listing = Json::parse(std::ifstream(folder + "/tests.json"), nullptr, /*allow_exceptions=*/false);
  fs::remove_all(folder, ignored);
  return listing.is_object() ? listing.value("tests", Json::array()) : Json::array();
}

bool has_variable(const CTestProcess& process, const std::string& entry) {
  return std::ranges::count(process.variable_hashes, std::hash<std::string>()(entry)) != 0;
}

// A script's words come after those of its interpreter, and `env` replaces itself with the words after its variables.
bool has_command(const Json& test, const CTestProcess& process) {
  auto command = test.value("command", std::vector<std::string>());
  if (!command.empty() && fs::path(command.front()).filename() == "env") {
    const auto is_program = [](const std::string& word) { return word.find('=') == std::string::npos; };
    const auto program = std::find_if(command.begin() + 1, command.end(), is_program);
    if (!std::all_of(command.begin() + 1, program,
                     [&](const std::string& entry) { return has_variable(process, entry); }))
      return false;
    command.erase(command.begin(), program);
  }
  const std::vector<std::string>& words = process.test_words;
  return !command.empty() && command.size() <= words.size() &&
         std::equal(command.rbegin(), command.rend(), words.rbegin());
}

// How many variables the test sets, or -1 if the process lacks one of them.
int variables_in_common(const Json& test, const CTestProcess& process) {
  int count = 0;
  for (const Json& property : test.value("properties", Json::array())) {
    if (property.at("name") != "ENVIRONMENT") continue;
    for (const Json& entry : property.at("value")) {
      if (!has_variable(process, entry)) return -1;
      ++count;
    }
  }
  return count;
}

}  // namespace

void CTestNames::add_process(const std::string& detail) {
  const auto process = Json::parse(detail).get<CTestProcess>();
  const auto [entry, is_new] = tests_by_folder_.try_emplace(process.build_folder);
  if (is_new) entry->second = list_tests(process);
  std::map<int, std::vector<std::string>> names_by_fit;
  for (const Json& test : entry->second) {
    if (has_command(test, process)) names_by_fit[variables_in_common(test, process)].push_back(test.at("name"));
  }
  if (!names_by_fit.empty()) names_by_pid_[process.pid] = names_by_fit.rbegin()->second;
}

void CTestNames::name_test(check::Finding& finding) const {
  for (const check::Process& process : finding.processes) {
    const auto names = names_by_pid_.find(process.pid);
    if (names == names_by_pid_.end()) continue;
    for (const std::string& name : names->second) {
      if (std::ranges::count(finding.tests, name) == 0) finding.tests.push_back(name);
    }
  }
}

}  // namespace refcl::cli
