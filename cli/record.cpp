// `refcl record`: runs an application on any driver, and keeps each command with its inputs and outputs.
#include <filesystem>

#include "cli/oracle/recording.hpp"
#include "cli/support/application.hpp"
#include "cli/support/driver.hpp"
#include "support/exit_status.hpp"
#include "support/log.hpp"
#include "support/shell_word.hpp"

namespace refcl::cli {
namespace {

constexpr const char* kExamples =
    R"(APP sees that driver as its only platform. If APP crashes, the trace has all that came before.
The trace holds APP's kernels and data. 'refcl compare' judges it, on any machine.

The exit status is APP's own, or 2 if nothing or not all was recorded.

Examples:
  refcl record --driver nvidia -o app.trace -- ./app
  refcl record --driver /etc/OpenCL/vendors/pocl.icd -o app.trace -- ./app)";

struct Options {
  std::string driver = "refcl";
  std::string trace;
  double timeout = 0;
};

int record(const std::vector<std::string>& words, const Options& options) {
  if (options.trace.empty())
    throw UsageError("record needs a file for the trace; try 'refcl record -o app.trace -- APP'");
  require_safe_outputs({{kTraceOption, options.trace}}, words, Variables::inherited());
  const Recording recording = record_application(words, options.driver, options.trace, options.timeout);
  if (recording.has_context) {
    std::error_code ignored;
    print_message(fmt::format("recorded {}, of {} bytes; judge it with: refcl compare {}", options.trace,
                              std::filesystem::file_size(options.trace, ignored), shell_word(options.trace)));
  }
  const bool is_lacking = !recording.has_context || !recording.is_whole;
  return recording.application.succeeded() && is_lacking ? kWrongUsage : end_like(recording.application);
}

}  // namespace

Subcommand add_record(CLI::App& command) {
  CLI::App* parser = command.add_subcommand("record", "Record APP on any driver: record [OPTIONS] -o TRACE -- APP...");
  parser->footer(kExamples);
  parser->prefix_command();
  const auto options = std::make_shared<Options>();
  parser->add_option("--driver", options->driver, kDriverHelp)->type_name("D");
  parser->add_option("-o,--output", options->trace, "The file for the trace")->type_name("TRACE");
  parser->add_option("--timeout", options->timeout, "Stop APP after this time, with the exit status 124")
      ->type_name("SECONDS");
  return {parser,
          [=](const std::vector<std::string>& tail) { return record(application_words(*parser, tail), *options); }};
}

}  // namespace refcl::cli
