// `refcl run`: becomes an application that has refcl as its only platform.
#include "cli/support/application.hpp"
#include "cli/support/process.hpp"
#include "support/exit_status.hpp"
#include "support/log.hpp"

namespace refcl::cli {
namespace {

constexpr const char* kExamples =
    R"(APP and its arguments follow '--'. Its streams, signals and exit status are its own,
but the status is 124 if --timeout ended any of its processes.
An option overrides the variable of the same setting.

Examples:
  refcl run -- clinfo
  refcl run --device gpu --threads 4 -- python3 -m pytest
  refcl run --debug -- gdb --args ./app
  refcl run --log errors -- ./app --input data.bin)";

int run(const std::vector<std::string>& words, Variables variables) {
  if (!prepare_for_refcl(variables, words)) return kWrongUsage;
  variables.set(kCrashMessageVariable, "1");
  if (!variables.get(kReportVariable).empty() && variables.get(kCheckVariable).empty())
    print_message("warning: no check is on, so --report gets nothing; add --check all, or use 'refcl check'");
  return settings_in(variables).timeout == 0 ? replace_process(words, variables)
                                             : end_like(run_application(words, variables));
}

}  // namespace

Subcommand add_run(CLI::App& command) {
  CLI::App* parser = command.add_subcommand("run", "Run APP with refcl as its only platform: run [OPTIONS] -- APP...");
  parser->footer(kExamples);
  const std::shared_ptr<Variables> variables = accept_application(*parser);
  return {parser,
          [=](const std::vector<std::string>& tail) { return run(application_words(*parser, tail), *variables); }};
}

}  // namespace refcl::cli
