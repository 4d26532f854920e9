// `refcl profile`: prints a driver's device, or one in clinfo's output, as a profile.
#include "cli/profile/clinfo.hpp"
#include "cli/profile/description.hpp"
#include "cli/support/driver.hpp"
#include "cli/support/executable.hpp"
#include "cli/support/installation.hpp"
#include "cli/support/subcommand.hpp"
#include "support/exit_status.hpp"
#include "support/log.hpp"
#include "support/text_file.hpp"
#include "support/words.hpp"

namespace refcl::cli {
namespace {

constexpr const char* kExamples = R"(Comments at the top of the profile name what refcl cannot do and has left out.

Examples:
  refcl profile --driver nvidia > card.json
  refcl profile --clinfo bug-report.txt > card.json
  refcl run --device card.json -- ./app)";

struct Options {
  std::string driver = "refcl";
  std::optional<std::string> clinfo;
  std::optional<unsigned> index;
};

std::string list_of(const std::vector<DeviceReport>& devices) {
  std::string list;
  for (std::size_t index = 0; index < devices.size(); ++index)
    list += fmt::format("{}{} is '{}'", index == 0 ? "" : ", ", index, printable(devices[index].text(CL_DEVICE_NAME)));
  return list;
}

int profile_from_clinfo(const std::string& path, std::optional<unsigned> index) {
  const std::vector<DeviceReport> devices = read_clinfo(read_text_file(path == "-" ? "/dev/stdin" : path), path);
  if (index.value_or(0) >= devices.size())
    throw UsageError("--index is {}, but '{}' has {}: {}", index.value_or(0), path, counted(devices.size(), "device"),
                     list_of(devices));
  print_profile(devices[index.value_or(0)]);
  if (!index && devices.size() > 1)
    print_message(fmt::format("warning: this is the first of {} devices, and --index chooses another: {}",
                              devices.size(), list_of(devices)));
  return kSuccess;
}

int profile(const Options& options) {
  if (options.clinfo) return profile_from_clinfo(*options.clinfo, options.index);
  Variables variables = Variables::inherited();
  if (!settings_are_right(variables)) return kWrongUsage;
  const Driver driver = find_drivers({options.driver}).front();
  select_driver(variables, driver.library);
  return replace_process({installed_file(kDescribeProgram), driver.platform, std::to_string(options.index.value_or(0))},
                         variables);
}

}  // namespace

Subcommand add_profile(CLI::App& command) {
  CLI::App* parser = command.add_subcommand("profile", "Print a real device as a profile for --device");
  parser->footer(kExamples);
  const auto options = std::make_shared<Options>();
  CLI::Option* driver = parser->add_option("--driver", options->driver, kDriverHelp)->type_name("D");
  parser
      ->add_option("--clinfo", options->clinfo,
                   "Read the output of clinfo, also with --raw or --json; - is standard input")
      ->type_name("FILE")
      ->excludes(driver);
  parser->add_option("--index", options->index, "Which of the driver's or the file's devices, from 0")->type_name("N");
  return {parser, [options](const std::vector<std::string>& tail) {
            if (tail.size() > 1) throw UsageError("profile runs no application, so nothing may follow '--'");
            return profile(*options);
          }};
}

}  // namespace refcl::cli
