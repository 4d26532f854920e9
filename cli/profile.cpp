// `refcl profile`: prints a driver's device as a profile.
#include "cli/support/driver.hpp"
#include "cli/support/executable.hpp"
#include "cli/support/installation.hpp"
#include "cli/support/subcommand.hpp"
#include "support/exit_status.hpp"

namespace refcl::cli {
namespace {

constexpr const char* kExamples = R"(Comments at the top of the profile name what refcl cannot do and has left out.

Examples:
  refcl profile --driver nvidia > card.json
  refcl run --device card.json -- ./app)";

struct Options {
  std::string driver = "refcl";
  unsigned index = 0;
};

int profile(const Options& options) {
  Variables variables = Variables::inherited();
  if (!settings_are_right(variables)) return kWrongUsage;
  const Driver driver = find_drivers({options.driver}).front();
  select_driver(variables, driver.library);
  return replace_process({installed_file(kDescribeProgram), driver.platform, std::to_string(options.index)}, variables);
}

}  // namespace

Subcommand add_profile(CLI::App& command) {
  CLI::App* parser = command.add_subcommand("profile", "Print a driver's device as a profile for --device");
  parser->footer(kExamples);
  const auto options = std::make_shared<Options>();
  parser->add_option("--driver", options->driver, kDriverHelp)->type_name("D");
  parser->add_option("--index", options->index, "Which of the driver's devices, from 0")->type_name("N");
  return {parser, [options](const std::vector<std::string>& tail) {
            if (tail.size() > 1) throw UsageError("profile runs no application, so nothing may follow '--'");
            return profile(*options);
          }};
}

}  // namespace refcl::cli
