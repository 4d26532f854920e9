// The `refcl` command: parses the command line and hands over to a subcommand.
#include <algorithm>
#include <string_view>

#include "cli/help/help.hpp"
#include "cli/subcommand.hpp"
#include "cli/support/exit_status.hpp"
#include "runtime/base/log.hpp"

namespace refcl::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  refcl run -- clinfo                    run a program with refcl as its only platform
  refcl run --log errors -- ./app        and say why each failed call failed
  refcl check -- ./app                   find its OpenCL bugs, in kernels and on the host
  refcl shake -- ./app                   run it under many legal schedules
  refcl profile --driver nvidia          print a device as a profile for --device
  refcl conform                          run the behaviour cases on refcl
  refcl conform --driver refcl --driver pocl callbacks
                                         compare two drivers on some of them

'refcl SUBCOMMAND --help' lists a subcommand's options.)";

int dispatch(int argc, char** argv) {
  CLI::App command("refcl, a reference OpenCL 3.0 driver for the CPU.", "refcl");
  command.set_version_flag("--version", "refcl " REFCL_VERSION);
  command.footer(kExamples);
  command.require_subcommand(0, 1);
  // For the build, which installs what they print.
  const CLI::Option* wants_manual = command.add_flag("--print-manual-page")->group("");
  const CLI::Option* wants_completion = command.add_flag("--print-bash-completion")->group("");
  const std::vector<Subcommand> subcommands{add_run(command), add_check(command), add_shake(command),
                                            add_conform(command), add_profile(command)};

  // An application's arguments never reach the parser, which gives a meaning to some, such as "[a,b]".
  char** const tail = std::find(argv, argv + argc, std::string_view("--"));
  try {
    command.parse(static_cast<int>(tail - argv), argv);
  } catch (const CLI::Success& request) {
    return command.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}; see --help", error.what());
  }

  if (*wants_manual || *wants_completion) {
    std::cout << (*wants_manual ? manual_page(command) : bash_completion(command));
    return kSuccess;
  }
  for (const Subcommand& subcommand : subcommands) {
    if (subcommand.parser->parsed()) return subcommand.execute({tail, argv + argc});
  }
  std::cerr << command.help();
  return kWrongUsage;
}

}  // namespace
}  // namespace refcl::cli

int main(int argc, char** argv) {
  try {
    return refcl::cli::dispatch(argc, argv);
  } catch (const std::exception& error) {
    refcl::print_message(fmt::format("error: {}", error.what()));
    return refcl::cli::kWrongUsage;
  }
}
