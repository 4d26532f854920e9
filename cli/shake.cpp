// `refcl shake`: runs an application under many legal schedules, and shows how to repeat the first that fails.
#include <unistd.h>

#include <optional>

#include "cli/check/merged_findings.hpp"
#include "cli/support/application.hpp"
#include "cli/support/interruption.hpp"
#include "cli/support/journal.hpp"
#include "cli/support/junit.hpp"
#include "cli/support/parallel.hpp"
#include "cli/support/shard.hpp"
#include "support/exit_status.hpp"
#include "support/findings/finding_text.hpp"
#include "support/host.hpp"
#include "support/log.hpp"
#include "support/shell_word.hpp"

namespace refcl::cli {
namespace {

constexpr const char* kExamples =
    R"(The schedules are random:1, random:2 and so on, and lazy unless there is only one run. APP gets no
input, and several copies run at once. A run fails if APP does, or if any of its processes hangs: without
--timeout, that is when it takes ten times as long as the first, and ten seconds more.

The exit status is 66 if a run failed, and 2 if APP succeeded but nothing was tested, as when it fell back
to the host.

Examples:
  refcl shake -- ./app
  refcl shake --runs 200 --shard 1/4 --junit shake.xml -- ./tests
  refcl shake --jobs 1 --device gpu -- python3 -m pytest)";

constexpr std::string_view kScheduleVariable = "REFCL_SCHEDULE";
constexpr std::string_view kTimeoutVariable = "REFCL_TIMEOUT";

struct Options {
  unsigned runs = 20;
  unsigned jobs = host_share().cpus;
  std::string shard = "1/1";
  std::optional<std::string> junit;
};

struct Run {
  std::string schedule;
  Finished finished;
  Journal::Contents journal;
  MergedFindings findings = MergedFindings(journal.findings);

  bool has_failed() const { return !finished.succeeded() || findings.count(check::Severity::error) != 0; }
  bool is_last() const { return has_failed() || !why_untested(journal, finished).empty(); }
  std::string findings_as_text() const {
    std::string text;
    for (const check::Finding& finding : findings.list()) text += "\nrefcl: " + check::to_text(finding);
    return text;
  }
  std::string ending() const {
    if (finished.succeeded()) return "had errors that the checker found";
    return finished.cause == Finished::Cause::time_limit ? "timed out" : finished.ending();
  }
};

// `lazy` is last: it alone makes a missing flush hang, and the first run, which sets the time limit, has none.
std::vector<std::string> schedules_for(unsigned runs) {
  std::vector<std::string> schedules;
  for (unsigned seed = 1; seed < std::max(runs, 2U); ++seed) schedules.push_back(fmt::format("random:{}", seed));
  if (runs > 1) schedules.emplace_back("lazy");
  return schedules;
}

Run run_under(const std::string& schedule, const std::vector<std::string>& words, Variables variables) {
  variables.set(kScheduleVariable, schedule);
  Journal journal(variables, kCheckJournalVariable);
  Timeout timeout(variables);
  Finished finished = run_process(words, variables, timeout.limit());
  if (timeout.has_ended_a_process()) finished.cause = Finished::Cause::time_limit;
  return {schedule, std::move(finished), journal.read_all()};
}

void show_progress(std::size_t done, std::size_t total) {
  constexpr std::size_t kWidth = 30;
  if (isatty(STDERR_FILENO) == 0) return;
  const std::string bar = fmt::format("[{:<{}}] {}/{}", std::string(kWidth * done / total, '#'), kWidth, done, total);
  fmt::print(stderr, "\r\033[K{}", done == total ? "" : bar);
}

// Nothing tells how long it should take, so it has no limit unless the user gave one.
Run run_first(const std::string& schedule, const std::vector<std::string>& words, const Variables& variables) {
  std::future<Run> run = std::async(std::launch::async, run_under, schedule, words, variables);
  if (variables.get(kTimeoutVariable).empty() && run.wait_for(std::chrono::minutes(1)) != std::future_status::ready) {
    print_message("the first run has taken a minute so far; if it hangs, --timeout SECONDS says what it waits for");
  }
  return run.get();
}

// Up to the first that fails or tests nothing, or to an interruption.
std::vector<Run> run_all(const std::vector<std::string>& schedules, const std::vector<std::string>& words,
                         Variables& variables, unsigned jobs) {
  const bool has_limit = !variables.get(kTimeoutVariable).empty();
  if (!has_limit && schedules.front() == "lazy") variables.set(kTimeoutVariable, "600");
  show_progress(0, schedules.size());
  std::vector<Run> runs;
  try {
    std::atomic<bool> is_over = runs.emplace_back(run_first(schedules.front(), words, variables)).is_last();
    if (!has_limit)
      variables.set(kTimeoutVariable, fmt::format("{:.0f}", 10 * runs.front().finished.duration.count() + 10));
    for_each_in_order(
        schedules.size() - 1, jobs,
        [&](std::size_t i) {
          return is_over ? std::nullopt : std::optional(run_under(schedules[i + 1], words, variables));
        },
        [&](std::optional<Run> run) {
          if (is_over || !run) return;
          is_over = runs.emplace_back(std::move(*run)).is_last();
          show_progress(runs.size(), schedules.size());
        });
  } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): the runs so far are reported first
  }
  show_progress(1, 1);
  return runs;
}

void explain(const Run& run, const std::vector<std::string>& words, Variables variables) {
  print_message(fmt::format("the application {} with\n  {}={}", run.ending(), kScheduleVariable, run.schedule));
  if (!run.finished.output.empty() || !run.finished.errors.empty()) print_message("its output:");
  fmt::print(stdout, "{}", run.finished.output);
  std::fflush(stdout);
  fmt::print(stderr, "{}", run.finished.errors);

  constexpr double kCheckedSlowdown = 5;
  if (run.finished.duration.count() < settings_in(variables).timeout) {
    variables.set(kTimeoutVariable,
                  fmt::format("{}", std::min(kCheckedSlowdown * settings_in(variables).timeout, 1e6)));
  }
  variables.set(kCheckVariable, "all");
  const Run checked = run_under(run.schedule, words, variables);
  const std::string findings = (checked.findings.list().empty() ? run : checked).findings_as_text();
  print_message(findings.empty() ? "the checker finds nothing under that schedule"
                                 : "under that schedule the checker finds:" + findings);
}

JUnitSuite as_suite(const std::vector<Run>& runs) {
  JUnitSuite suite = {"refcl shake", {}};
  for (const Run& run : runs) {
    JUnitCase& entry = suite.cases.emplace_back(
        JUnitCase{run.schedule, JUnitCase::Status::passed, "", "", "", run.finished.duration.count()});
    if (!run.is_last()) continue;
    if (!run.has_failed()) {
      entry.status = JUnitCase::Status::error;
      entry.type = "not-tested";
      entry.message = why_untested(run.journal, run.finished);
      continue;
    }
    entry.status = JUnitCase::Status::failure;
    entry.type = "schedule";
    entry.message = fmt::format("{} with {}={}", run.ending(), kScheduleVariable, run.schedule);
    entry.output = run.finished.output + run.finished.errors + run.findings_as_text();
  }
  return suite;
}

int shake(const std::vector<std::string>& words, Variables variables, const Options& options) {
  const std::vector<std::string> schedules = Shard::parse(options.shard).of(schedules_for(options.runs));
  if (!prepare_for_refcl(variables, words, {{"--junit", options.junit.value_or("")}})) return kWrongUsage;
  if (schedules.empty()) {
    print_message(fmt::format("warning: shard {} of --runs {} is empty, so nothing ran; use more runs or fewer shards",
                              options.shard, options.runs));
  }
  if (const int status = check_runnable(words.front())) return status;
  std::optional<JUnitFile> junit;
  if (options.junit) junit.emplace(*options.junit);

  const std::vector<Run> runs =
      schedules.empty() ? std::vector<Run>() : run_all(schedules, words, variables, options.jobs);
  if (junit) junit->write({as_suite(runs)});
  throw_if_interrupted();
  if (runs.empty()) return kSuccess;
  if (const Run& last = runs.back(); last.is_last() && !last.has_failed())
    throw UsageError("nothing was tested: {}", why_untested(last.journal, last.finished));
  if (!runs.front().journal.has(JournalEvent::Kind::context)) {
    const Finished& first = runs.front().finished;
    if (first.cause == Finished::Cause::exit && (first.code == kNotFound || first.code == kNotExecutable)) {
      std::string command = "refcl run --";
      for (const std::string& word : words) command += ' ' + shell_word(word);
      print_message(fmt::format("error: the application {}, as when a program cannot be run; to see why: {}",
                                first.ending(), command));
      return first.code;
    }
  }
  if (runs.back().has_failed()) {
    explain(runs.back(), words, variables);
    return kErrorFound;
  }
  print_message(fmt::format("the application passed under {} schedule{}", runs.size(), runs.size() == 1 ? "" : "s"));
  return kSuccess;
}

}  // namespace

Subcommand add_shake(CLI::App& command) {
  CLI::App* parser = command.add_subcommand("shake", "Run APP under many legal schedules: shake [OPTIONS] -- APP...");
  parser->footer(kExamples);
  const auto options = std::make_shared<Options>();
  parser->add_option("--runs", options->runs, "How many schedules to try (default: 20)")
      ->type_name("N")
      ->check(CLI::Range(1U, 1'000'000U).description(""));
  parser->add_option("--jobs", options->jobs, "Runs at once (default: one for each CPU)")
      ->type_name("N")
      ->check(CLI::Range(1U, 1024U).description(""));
  parser->add_option("--shard", options->shard, "Only the Kth of N shares of the schedules")->type_name("K/N");
  parser->add_option("--junit", options->junit, "Write the results as JUnit XML too")->type_name("FILE");
  const std::shared_ptr<Variables> variables = accept_application(*parser);
  parser->remove_option(parser->get_option("--schedule"));
  return {parser, [=](const std::vector<std::string>& tail) {
            return shake(application_words(*parser, tail), *variables, *options);
          }};
}

}  // namespace refcl::cli
