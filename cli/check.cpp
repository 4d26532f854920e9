// `refcl check`: runs an application with the checks on, and turns their findings into an exit status.
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "cli/check/sarif.hpp"
#include "cli/support/application.hpp"
#include "cli/support/journal.hpp"
#include "cli/support/process.hpp"
#include "support/exit_status.hpp"
#include "support/findings/report_name.hpp"
#include "support/log.hpp"

namespace refcl::cli {
namespace {

constexpr const char* kExamples =
    R"(Every check is on, unless --check names some. The file of --report is started afresh, and
holds SARIF if its name ends in .sarif.

The exit status is 66 if an error was found, 2 if APP succeeded without creating a context,
124 if --timeout ended any of its processes, and otherwise APP's own.

Examples:
  refcl check -- ./app
  refcl check --report findings.sarif --suppressions known.supp -- ctest
  refcl check --check out-of-bounds,command-race --device gpu -- python3 -m pytest)";

void require_written(const std::ofstream& file, const std::string& path) {
  if (!file)
    throw UsageError("cannot write the report '{}': {}; name another file with --report", path, std::strerror(errno));
}

// A log that standard output or error goes to is added to.
std::ofstream open_report(const std::string& path) {
  const auto is = [&](const char* stream) {
    std::error_code ignored;
    return std::filesystem::equivalent(path, stream, ignored);
  };
  std::ofstream file(path, is("/dev/stdout") || is("/dev/stderr") ? std::ios::app : std::ios::trunc);
  require_written(file, path);
  return file;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string summary(const Journal::Contents& found, const Finished& finished) {
  if (!found.has_context && found.findings.empty() && finished.cause != Finished::Cause::time_limit) {
    return fmt::format("{}nothing was checked: the application {} without creating an OpenCL context; {}",
                       finished.succeeded() ? "error: " : "", finished.ending(), kNoContextAdvice);
  }
  return fmt::format("found {} and {}{}", counted(found.errors, "error"), counted(found.warnings, "warning"),
                     finished.succeeded() ? "" : "; the application " + finished.ending());
}

int check(const std::vector<std::string>& words, Variables variables, bool is_strict) {
  const std::string report = variables.get(kReportVariable);
  if (is_sarif(report)) variables.set(kReportVariable, "");
  if (variables.get(kCheckVariable).empty()) variables.set(kCheckVariable, "all");
  if (!prepare_for_refcl(variables, words, {{"--report", is_sarif(report) ? report : ""}})) return kWrongUsage;
  if (const int status = check_runnable(words.front())) return status;
  // It stays open, or the reader of a FIFO would take the report to be over.
  std::ofstream file = report.empty() ? std::ofstream() : open_report(report);

  Finished finished;
  Journal::Contents found;
  {
    const Journal journal(variables);
    finished = run_application(words, variables);
    found = journal.read();
  }
  print_message(summary(found, finished));
  if (is_sarif(report)) {
    file << to_sarif(found.findings, found.has_context) << std::flush;
    require_written(file, report);
  }
  if (found.errors != 0 || (is_strict && found.warnings != 0)) return kErrorFound;
  if (finished.succeeded() && !found.has_context) {
    if (!found.findings.empty())
      print_message(fmt::format("error: nothing was checked: no OpenCL context was created; {}", kNoContextAdvice));
    return kWrongUsage;
  }
  return end_like(finished);
}

}  // namespace

Subcommand add_check(CLI::App& command) {
  CLI::App* parser = command.add_subcommand("check", "Find APP's OpenCL bugs: check [OPTIONS] -- APP...");
  parser->footer(kExamples);
  const auto is_strict = std::make_shared<bool>(false);
  parser->add_flag("--strict", *is_strict, "Warnings give the exit status 66 too.");
  const std::shared_ptr<Variables> variables = accept_application(*parser);
  return {parser, [=](const std::vector<std::string>& tail) {
            return check(application_words(*parser, tail), *variables, *is_strict);
          }};
}

}  // namespace refcl::cli
