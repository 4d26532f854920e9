// `refcl check`: runs an application with the checks on, and turns their findings into an exit status.
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "cli/check/finding_display.hpp"
#include "cli/check/merged_findings.hpp"
#include "cli/check/sarif.hpp"
#include "cli/support/application.hpp"
#include "cli/support/installation.hpp"
#include "cli/support/interruption.hpp"
#include "cli/support/journal.hpp"
#include "cli/support/process.hpp"
#include "support/exit_status.hpp"
#include "support/findings/finding_json.hpp"
#include "support/findings/finding_text.hpp"
#include "support/findings/report_name.hpp"
#include "support/log.hpp"
#include "support/words.hpp"

namespace refcl::cli {
namespace {

constexpr const char* kExamples =
    R"(Every check is on, unless --check names some. The file of --report is started afresh, and
holds SARIF if its name ends in .sarif.

The exit status is 66 if an error was found, 124 if --timeout ended any of APP's processes, 2 if APP
succeeded but nothing was checked, as when it fell back to the host, and otherwise APP's own.

Examples:
  refcl check -- ./app
  refcl check --report findings.sarif --suppressions known.supp -- ctest
  refcl check --check out-of-bounds,command-race --device gpu -- python3 -m pytest)";

void require_written(const std::ostream& file, const std::string& path) {
  if (!file)
    throw UsageError("cannot write the report '{}': {}; name another file with --report", path, std::strerror(errno));
}

bool is_a_standard_stream(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::equivalent(path, "/dev/stdout", ignored) ||
         std::filesystem::equivalent(path, "/dev/stderr", ignored);
}

// A log that standard output or error goes to is added to.
std::ofstream open_report(const std::string& path) {
  std::ofstream file(path, is_a_standard_stream(path) ? std::ios::app : std::ios::trunc);
  require_written(file, path);
  return file;
}

// Each process has written its own findings as they occurred.
void merge_report(const std::string& path, const FindingDisplay& display) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored) || is_a_standard_stream(path)) return;
  MergedFindings findings;
  std::ifstream lines(path);
  for (std::string line; std::getline(lines, line);) {
    std::optional<check::Finding> finding = check::from_json_line(line);
    if (!finding) return;
    display.name_tests(*finding);
    findings.add(*finding);
  }
  std::ofstream file(path);
  for (const check::Finding& finding : findings.list()) file << check::to_json_line(finding);
  require_written(file << std::flush, path);
}

struct CheckedRun {
  Finished finished;
  Journal::Contents journal;
};

// The command shows the findings itself, because a test runner swallows what its tests print.
CheckedRun run_and_show_findings(const std::vector<std::string>& words, Variables variables, FindingDisplay& display) {
  Journal journal(variables, kCheckJournalVariable);
  const auto show_new = [&] { display.take(journal.read_new()); };
  const Finished finished = run_application(words, variables, show_new);
  show_new();
  CheckedRun run = {finished, journal.read_all()};
  display.take({.findings = run.journal.findings});
  display.finish();
  for (check::Finding& finding : run.journal.findings) display.name_tests(finding);
  return run;
}

void offer_pytest_plugin(Variables& variables, bool is_strict) {
  const std::string earlier = variables.get("PYTHONPATH");
  variables.set("PYTHONPATH", earlier.empty() ? python_folder() : earlier + ':' + python_folder());
  variables.set("_REFCL_STRICT", is_strict ? "1" : "0");
}

// Empty if a run without findings is a pass.
std::string shortfall_of(const CheckedRun& run) {
  if (run.journal.has(JournalEvent::Kind::incomplete))
    return "not everything was checked: " + printable(run.journal.first_detail(JournalEvent::Kind::incomplete));
  const std::string reason = why_untested(run.journal, run.finished);
  return reason.empty() || run.finished.cause == Finished::Cause::time_limit ? "" : "nothing was checked: " + reason;
}

int check_application(const std::vector<std::string>& words, Variables variables, bool is_strict) {
  const std::string report = variables.get(kReportVariable);
  if (is_sarif(report)) variables.set(kReportVariable, "");
  if (variables.get(kCheckVariable).empty()) variables.set(kCheckVariable, "all");
  variables.unset(kCheckJournalVariable);  // this command takes over from an outer one
  if (!prepare_for_refcl(variables, words, {{"--report", is_sarif(report) ? report : ""}})) return kWrongUsage;
  if (const int status = check_runnable(words.front())) return status;
  // It stays open, or the reader of a FIFO would take the report to be over.
  std::ofstream file = report.empty() ? std::ofstream() : open_report(report);

  offer_pytest_plugin(variables, is_strict);
  FindingDisplay display;
  const CheckedRun run = run_and_show_findings(words, variables, display);
  const Finished& finished = run.finished;
  const MergedFindings found(run.journal.findings);
  const std::size_t errors = found.count(check::Severity::error);
  const std::size_t warnings = found.count(check::Severity::warning);
  const bool has_failed = errors != 0 || (is_strict && warnings != 0);
  const std::string shortfall = shortfall_of(run);

  for (const check::Finding& finding : found.repeated()) print_message(check::repeats_to_text(finding));
  if (shortfall.empty() || !found.list().empty()) {
    print_hidden(run.journal, variables);
    print_message(fmt::format("found {} and {}{}", counted(errors, "error"), counted(warnings, "warning"),
                              finished.succeeded() ? "" : "; the application " + finished.ending()));
  }
  if (!shortfall.empty() && errors == 0) print_message((finished.succeeded() ? "error: " : "") + shortfall);
  if (is_sarif(report)) {
    require_written(file << to_sarif(found.list(), shortfall.empty() || errors != 0) << std::flush, report);
  } else {
    merge_report(report, display);
  }
  if (has_failed) return kErrorFound;
  if (finished.succeeded()) throw_if_interrupted();  // the application has given up, and not passed
  return finished.succeeded() && !shortfall.empty() ? kNotTested : end_like(finished);
}

}  // namespace

Subcommand add_check(CLI::App& command) {
  CLI::App* parser = command.add_subcommand("check", "Find APP's OpenCL bugs: check [OPTIONS] -- APP...");
  parser->footer(kExamples);
  const auto is_strict = std::make_shared<bool>(false);
  parser->add_flag("--strict", *is_strict, "Warnings give the exit status 66 too.");
  const std::shared_ptr<Variables> variables = accept_application(*parser);
  return {parser, [=](const std::vector<std::string>& tail) {
            return check_application(application_words(*parser, tail), *variables, *is_strict);
          }};
}

}  // namespace refcl::cli
