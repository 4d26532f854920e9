// `refcl cover`: runs an application with probes in its kernels, and reports which lines and branches ran.
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "cli/cover/reports.hpp"
#include "cli/support/application.hpp"
#include "support/exit_status.hpp"
#include "support/log.hpp"
#include "support/words.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOutputOption = "--output";

constexpr const char* kExamples =
    R"(The coverage of all of APP's processes is merged. A source that is in no file is written to
the folder FILE.sources, or to that of --dump, so that genhtml can show it.

The exit status is APP's own, or 2 if APP succeeded without building a kernel.

Examples:
  refcl cover -o kernels.info -- ./app
  refcl cover -o kernels.info --device gpu -- python3 -m pytest)";

// Where the processes keep their flags. It is beside the output, because test runners empty the temporary folder.
class DataFolder {
 public:
  explicit DataFolder(const fs::path& parent) : path_(parent / ".refcl-cover-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr)
      throw UsageError("cannot make a folder in '{}': {}", parent.string(), std::strerror(errno));
  }
  ~DataFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  DataFolder(const DataFolder&) = delete;
  DataFolder& operator=(const DataFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

void warn_of_missing_files(const MergedCoverage& coverage) {
  std::set<std::string> files;
  for (const auto& [place, has_run] : coverage.lines) files.insert(place.file);
  for (const std::string& file : files) {
    if (!can_be_reported(file))
      print_message(fmt::format("warning: the lines of '{}' are left out, as there is no such file", printable(file)));
  }
}

int cover(const std::vector<std::string>& words, Variables variables, const std::string& output) {
  if (output.empty()) throw UsageError("-o needs the name of a file");
  if (!prepare_for_refcl(variables, words, {{kOutputOption, output}})) return kWrongUsage;
  if (const int status = check_runnable(words.front())) return status;

  // Nothing can be put beside /dev/stdout.
  std::error_code ignored;
  const bool is_stream = fs::is_other(output, ignored) || output.starts_with("/dev/");
  const fs::path beside = fs::absolute(is_stream ? "coverage" : output).lexically_normal();
  const DataFolder data(beside.parent_path());
  variables.set(kCoverageVariable, data.path());
  variables.set(kCoveredSourcesVariable, beside.string() + ".sources");
  variables.set(kCrashMessageVariable, "1");
  const Finished finished = run_application(words, variables);

  if (!fs::is_directory(data.path(), ignored))
    throw UsageError("the application has removed '{}'; put the output in a folder that it leaves alone", data.path());
  const MergedCoverage coverage = MergedCoverage::read(data.path());
  warn_of_missing_files(coverage);
  if (!(std::ofstream(output, is_stream ? std::ios::app : std::ios::trunc) << to_lcov(coverage) << std::flush))
    throw UsageError("cannot write '{}': {}; name another file with -o", output, std::strerror(errno));
  if (!coverage.kernels.empty()) {
    print_message(to_table(coverage));
    return end_like(finished);
  }
  print_message(fmt::format(
      "{}nothing was covered: the application {} without building a kernel; if it wants a GPU, add --device gpu",
      finished.succeeded() ? "error: " : "", finished.succeeded() ? "succeeded" : finished.ending()));
  return finished.succeeded() ? kNotTested : end_like(finished);
}

}  // namespace

Subcommand add_cover(CLI::App& command) {
  CLI::App* parser =
      command.add_subcommand("cover", "Find which lines of APP's kernels run: cover [OPTIONS] -o FILE -- APP...");
  parser->footer(kExamples);
  const auto output = std::make_shared<std::string>();
  parser->add_option("-o,--output", *output, "The LCOV tracefile to write.")->type_name("FILE")->required();
  const std::shared_ptr<Variables> variables = accept_application(*parser);
  return {parser, [=](const std::vector<std::string>& tail) {
            return cover(application_words(*parser, tail), *variables, *output);
          }};
}

}  // namespace refcl::cli
