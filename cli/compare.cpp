// `refcl compare`: judges a driver's results against refcl's, command by command.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>

#include "cli/oracle/judging.hpp"
#include "cli/oracle/recording.hpp"
#include "cli/support/application.hpp"
#include "cli/support/driver.hpp"
#include "cli/support/interruption.hpp"
#include "cli/support/shard.hpp"
#include "support/exit_status.hpp"
#include "support/findings/report_name.hpp"
#include "support/log.hpp"
#include "support/shell_word.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExamples =
    R"(Each command runs on refcl, with the checks on, from the inputs that the driver saw. The verdicts are:
  driver-differs          the result is outside what the specification allows (an error)
  application-undefined   the command, or its order, has undefined behaviour (an error)
  allowed-difference      refcl gets such a result too, by using the specification's freedoms
  not-judged              the command cannot be run again; the report says why

This runs the trace's kernels. The exit status is 66 if an error was found, APP's own if it failed,
2 if no launch could be judged, the trace is cut short or the judge ran out of memory, and otherwise 0.

Examples:
  refcl compare --driver nvidia -o app.trace -- ./app
  refcl compare --report report.html app.trace
  refcl compare --ulps 16 --report findings.jsonl app.trace
  refcl compare --shard 2/4 --junit results.xml app.trace)";

struct Options {
  std::string trace;
  std::optional<std::string> driver;
  std::string output;
  std::string report;
  std::string junit;
  std::string only;
  std::string shard = "1/1";
  unsigned jobs = 0;
  bool is_strict = false;
  JudgeOptions judge;
};

// It has no name, so it goes with this process however that ends.
class TemporaryTrace {
 public:
  TemporaryTrace() {
    for (const std::string& folder : {Variables::inherited().get("TMPDIR"), std::string("/tmp")}) {
      if (folder.empty() || descriptor_ >= 0) continue;
      std::string name = folder + "/refcl-trace-XXXXXX";
      descriptor_ = mkostemp(name.data(), O_CLOEXEC);
      if (descriptor_ >= 0) unlink(name.c_str());
    }
    if (descriptor_ < 0) throw UsageError("cannot make a file in /tmp: {}; name one with -o", std::strerror(errno));
  }
  ~TemporaryTrace() { close(descriptor_); }
  TemporaryTrace(const TemporaryTrace&) = delete;
  TemporaryTrace& operator=(const TemporaryTrace&) = delete;

  std::string path() const {
    return fmt::format("/proc/{}/fd/{}", fs::read_symlink("/proc/self").string(), descriptor_);
  }

 private:
  int descriptor_ = -1;
};

// Why commands without a fault are no all-clear. Empty if they are.
std::string caveat_of(const Recording& recording) {
  if (!recording.application.succeeded()) return "the application " + recording.application.ending();
  return recording.is_whole ? "" : "the later commands were not recorded";
}

int compare(Options options, const std::vector<std::string>& tail) {
  const bool has_application = tail.size() > 1;
  if (has_application && !options.trace.empty())
    throw UsageError("compare takes a trace or an application, not both; to keep the application's trace, use -o");
  if (!has_application && (options.driver || !options.output.empty())) {
    throw UsageError(
        "--driver and -o are for an application, as in 'refcl compare --driver D -- APP'; "
        "a trace has its driver's results already");
  }
  if (!has_application && options.trace.empty())
    throw UsageError("nothing to compare; try 'refcl compare TRACE' or 'refcl compare --driver D -- APP'");
  if (options.report.empty()) options.report = Variables::inherited().get(kReportVariable);
  const Shard shard = Shard::parse(options.shard);
  if (has_application && shard.count != 1)
    throw UsageError("--shard divides one trace; record it once with 'refcl record', and give each shard that file");
  options.judge.require_usable();
  if (is_sarif(options.report)) throw UsageError("only 'refcl check' writes SARIF; name a .jsonl or an .html file");
  std::vector<std::string> inputs = tail;
  inputs.insert(inputs.end(), {options.trace, options.driver.value_or("")});
  require_safe_outputs({{"--report", options.report}, {"--junit", options.junit}, {kTraceOption, options.output}},
                       inputs, Variables::inherited());
  const auto judge = [&](const std::string& trace, const std::string& shown_as, const std::string& caveat) {
    return options.judge.run({.trace = trace,
                              .shown_as = shown_as,
                              .report = options.report,
                              .junit = options.junit,
                              .only = options.only,
                              .shard = shard.number,
                              .shards = shard.count,
                              .jobs = options.jobs,
                              .is_strict = options.is_strict,
                              .caveat = caveat});
  };
  if (!has_application) return judge(options.trace, options.trace, "");

  std::optional<TemporaryTrace> temporary;
  const std::string trace = options.output.empty() ? temporary.emplace().path() : options.output;
  const Recording recording = record_application({tail.begin() + 1, tail.end()}, options.driver.value_or("refcl"),
                                                 trace, options.judge.timeout);
  const Finished& application = recording.application;
  // The kernel that the user has given up on would run again.
  const bool was_stopped = interruption() != 0 || (application.cause == Finished::Cause::signal &&
                                                   (application.code == SIGINT || application.code == SIGTERM));
  if (was_stopped) {
    print_message(options.output.empty() ? "interrupted; nothing was judged"
                                         : "interrupted; to judge what was recorded: refcl compare --timeout 60 " +
                                               shell_word(options.output));
    throw_if_interrupted();
    return end_like(application);
  }
  if (!recording.has_context) return application.succeeded() ? kNotTested : end_like(application);
  const int status = judge(trace, options.output, caveat_of(recording));
  if (status == kErrorFound || status == kTimedOut) return status;
  if (!application.succeeded()) return end_like(application);
  return recording.is_whole ? status : kNotTested;
}

}  // namespace

Subcommand add_compare(CLI::App& command) {
  CLI::App* parser = command.add_subcommand(
      "compare", "Say whether the driver or APP is wrong: compare TRACE, or compare --driver D -- APP...");
  parser->footer(kExamples);
  const auto options = std::make_shared<Options>();
  parser->add_option("TRACE", options->trace, "A file that 'refcl record' wrote")->type_name("");
  parser->add_option("--driver", options->driver, std::string("The driver to record APP on: ") + kDriverHelp)
      ->type_name("D");
  parser->add_option("-o,--output", options->output, "Keep APP's trace in this file")->type_name("TRACE");
  parser->add_option("--report", options->report, "Also write a page if FILE ends in .html, and otherwise JSON Lines")
      ->type_name("FILE");
  parser->add_option("--junit", options->junit, "Write the results as JUnit XML too")->type_name("FILE");
  add_only_option(*parser, options->only);
  parser->add_option("--shard", options->shard, "Only the Kth of N shares of the trace")->type_name("K/N");
  parser->add_option("--jobs", options->jobs, "Commands that are judged at once (default: one for each CPU)")
      ->type_name("N")
      ->check(CLI::Range(1U, 1024U).description(""));
  parser->add_flag("--strict", options->is_strict, "Warnings give the exit status 66 too");
  options->judge.add_to(*parser);
  return {parser, [options](const std::vector<std::string>& tail) { return compare(*options, tail); }};
}

}  // namespace refcl::cli
