// `refcl replay`: runs a trace on any driver, and says where results differ from the recording.
#include "cli/oracle/judging.hpp"
#include "cli/oracle/recording.hpp"
#include "cli/support/driver.hpp"
#include "cli/support/installation.hpp"
#include "cli/support/interruption.hpp"
#include "cli/support/subcommand.hpp"
#include "support/exit_status.hpp"
#include "support/log.hpp"
#include "support/shell_word.hpp"

namespace refcl::cli {
namespace {

constexpr const char* kExamples =
    R"(Each command starts from the inputs that it had in the recording. Every bit that differs is reported;
'refcl compare' tells the differences that are allowed from those that are not.

This runs the trace's kernels, which can do whatever a program of yours can.

Examples:
  refcl record --driver nvidia -o app.trace -- ./app
  refcl replay --driver pocl app.trace
  refcl replay --driver pocl --time app.trace)";

struct Options {
  std::string driver = "refcl";
  unsigned index = 0;
  std::string trace;
  std::string only;
  bool is_strict = false;
  bool is_timed = false;
  double timeout = 0;
};

int replay(const Options& options) {
  if (options.trace.empty()) throw UsageError("replay needs a trace; make one with 'refcl record -o TRACE -- APP'");
  Variables variables = Variables::inherited();
  if (!settings_are_right(variables)) return kWrongUsage;
  const Driver driver = find_drivers({options.driver}).front();
  select_driver(variables, driver.library);
  const Finished finished =
      run_in_foreground({installed_file(kReplayProgram), driver.platform, std::to_string(options.index), options.trace,
                         options.is_strict ? "1" : "0", options.is_timed ? "1" : "0", options.only},
                        variables, {time_limit(options.timeout)});
  if (finished.cause != Finished::Cause::exit && interruption() == 0) {
    print_message(fmt::format("the replay {}; to look for undefined behaviour in the kernels: refcl compare {}",
                              finished.ending(), shell_word(options.trace)));
  }
  return end_like(finished);
}

}  // namespace

Subcommand add_replay(CLI::App& command) {
  CLI::App* parser = command.add_subcommand("replay", "Run a trace on any driver, without its application");
  parser->footer(kExamples);
  const auto options = std::make_shared<Options>();
  parser->add_option("TRACE", options->trace, "A file that 'refcl record' wrote")->type_name("");
  parser->add_option("--driver", options->driver, kDriverHelp)->type_name("D");
  parser->add_option("--index", options->index, "Which of the driver's devices, from 0")->type_name("N");
  add_only_option(*parser, options->only);
  parser->add_flag("--time", options->is_timed, "Print each kernel's launches and time on this driver");
  parser->add_flag("--strict", options->is_strict,
                   "A command that differs or cannot be replayed gives the exit status 66");
  parser->add_option("--timeout", options->timeout, "Give up after this time, with the exit status 124")
      ->type_name("SECONDS");
  return {parser, [options](const std::vector<std::string>& tail) {
            if (tail.size() > 1) throw UsageError("replay runs no application, so nothing may follow '--'");
            return replay(*options);
          }};
}

}  // namespace refcl::cli
