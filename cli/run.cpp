// `refcl run`: becomes an application that has refcl as its only platform.
#include <cerrno>
#include <cstring>
#include <memory>

#include "cli/subcommand.hpp"
#include "cli/support/driver.hpp"
#include "cli/support/exit_status.hpp"
#include "cli/support/installation.hpp"
#include "cli/support/process.hpp"
#include "runtime/base/log.hpp"
#include "runtime/base/settings.hpp"

namespace refcl::cli {
namespace {

constexpr const char* kExamples =
    R"(APP and its arguments follow '--'. Its streams, signals and exit status are its own.
An option overrides the variable of the same setting.

Examples:
  refcl run -- clinfo
  refcl run --device gpu --threads 4 -- python3 -m pytest
  refcl run --log errors -- ./app --input data.bin)";

// The first word that is no option begins the application too, so "--" may be left out.
std::vector<std::string> application(const CLI::App& parser, const std::vector<std::string>& tail) {
  std::vector<std::string> words = parser.remaining();
  if (!words.empty() && words.front().starts_with('-')) {
    throw UsageError("run has no option {}; see 'refcl run --help'", words.front());
  }
  const bool drop_dashes = words.empty() && !tail.empty();
  words.insert(words.end(), tail.begin() + (drop_dashes ? 1 : 0), tail.end());
  if (words.empty()) throw UsageError("no application to run; try 'refcl run -- APP'");
  return words;
}

int run(const std::vector<std::string>& words, Variables variables) {
  // The driver warns of misspelt names when the application loads it.
  if (!settings_are_right(variables)) return kWrongUsage;
  select_driver(variables, installed_file(kDriverFile));
  const int error = replace_process(words, variables);
  print_message(fmt::format("error: cannot run '{}': {}", words.front(), std::strerror(error)));
  return error == ENOENT ? kNotFound : kNotExecutable;
}

}  // namespace

Subcommand add_run(CLI::App& command) {
  CLI::App* parser = command.add_subcommand("run", "Run APP with refcl as its only platform: run [OPTIONS] -- APP...");
  parser->footer(kExamples)->prefix_command();
  const auto variables = std::make_shared<Variables>(Variables::inherited());
  for (const Setting& setting : setting_table()) {
    parser
        ->add_option_function<std::string>(
            std::string(setting.option),
            [variables, &setting](const std::string& value) { variables->set(setting.variable, value); },
            fmt::format("{}\nSets {}: {}.", setting.help, setting.variable, setting.allowed))
        ->type_name(std::string(setting.placeholder))
        ->take_last();
  }
  return {parser, [=](const std::vector<std::string>& tail) { return run(application(*parser, tail), *variables); }};
}

}  // namespace refcl::cli
