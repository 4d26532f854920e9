// The `refcl` command: parses the command line and hands over to a subcommand.
#include <algorithm>
#include <string_view>

#include "cli/help/help.hpp"
#include "cli/support/interruption.hpp"
#include "cli/support/subcommand.hpp"
#include "support/exit_status.hpp"
#include "support/log.hpp"
#include "support/output_file.hpp"
#include "support/shell_word.hpp"
#include "support/words.hpp"

namespace refcl::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  refcl run -- clinfo                    run a program with refcl as its only platform
  refcl run --log errors -- ./app        and say why each failed call failed
  refcl check -- ./app                   find its OpenCL bugs, in kernels and on the host
  refcl shake -- ./app                   run it under many legal schedules
  refcl cover -o kernels.info -- ./app   find which lines of its kernels run
  refcl profile --driver nvidia          print a device as a profile for --device
  refcl compare --driver pocl -- ./app   find its first wrong command there, and whose fault it is
  refcl fuzz --driver pocl -o faults     hunt for its faults with random programs
  refcl conform                          run the behaviour cases on refcl
  refcl conform --driver refcl --driver pocl callbacks
                                         compare two drivers on some of them

'refcl SUBCOMMAND --help' lists a subcommand's options.)";

[[noreturn]] void refuse_subcommand(const CLI::App& command, std::string_view word) {
  std::vector<std::string_view> names;
  for (const CLI::App* subcommand : command.get_subcommands({})) names.emplace_back(subcommand->get_name());
  if (word == "help" || word == "version") throw UsageError("'{0}' is no subcommand; try 'refcl --{0}'", word);
  if (word.find_first_of("./") != std::string_view::npos)
    throw UsageError("'{}' is no subcommand; to run it, try: refcl run -- {}", word, shell_word(word));
  throw UsageError("'{}' is no subcommand; did you mean {}? 'refcl --help' lists them", word,
                   nearest_word(word, names));
}

// `word` stands before the subcommand. Returns if it is no option of one.
void refuse_early_option(const CLI::App& command, const std::string& word) {
  const std::string option = word.substr(0, word.find('='));
  const bool has_chosen = !command.get_subcommands().empty();
  for (const CLI::App* subcommand : command.get_subcommands({})) {
    if (option.starts_with('-') && (!has_chosen || subcommand->parsed()) &&
        subcommand->get_option_no_throw(option) != nullptr)
      throw UsageError("put options after the subcommand, as in 'refcl {} {} ...'", subcommand->get_name(), option);
  }
}

// The parser says "Could not convert: OPTION = VALUE".
std::string explain_conversion(const CLI::App& subcommand, const std::string& reason) {
  for (const CLI::Option* option : subcommand.get_options()) {
    if (option->count() == 0 || option->get_expected_min() == 0 ||
        reason.find(option->get_name() + " = ") == std::string::npos)
      continue;
    return fmt::format("{} needs a plain {}, with no unit, not '{}'", option->get_name(),
                       option->get_type_name() == "N" ? "whole number from 0" : "number", option->results().back());
  }
  return reason;
}

// In plainer words than the parser's, and with the help that fits.
[[noreturn]] void refuse(const CLI::App& command, const CLI::ParseError& error) {
  const std::vector<CLI::App*> chosen = command.get_subcommands();
  const std::vector<std::string> spare = command.remaining(/*recurse=*/true);
  if (chosen.empty() && !spare.empty() && !spare.front().starts_with('-')) refuse_subcommand(command, spare.front());
  if (const std::vector<std::string> early = command.remaining(); !early.empty())
    refuse_early_option(command, early.front());
  const std::string name = chosen.empty() ? "refcl" : "refcl " + chosen.front()->get_name();
  std::string reason = error.what();
  if (dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr && !spare.empty()) {
    reason = fmt::format("{} does not take '{}'", name, spare.front());
  } else if (dynamic_cast<const CLI::ArgumentMismatch*>(&error) != nullptr && reason.ends_with(" missing")) {
    reason = reason.substr(0, reason.find(':')) + " needs a value";
  } else if (dynamic_cast<const CLI::ConversionError*>(&error) != nullptr && !chosen.empty()) {
    reason = explain_conversion(*chosen.front(), reason);
  }
  throw UsageError("{}; see '{} --help'", reason, name);
}

int dispatch(int argc, char** argv) {
  CLI::App command("refcl, a reference OpenCL 3.1 driver for the CPU.", "refcl");
  command.set_version_flag("--version", "refcl " REFCL_VERSION);
  command.footer(kExamples);
  command.require_subcommand(0, 1);
  // For the build, which installs what they print.
  const CLI::Option* wants_manual = command.add_flag("--print-manual-page")->group("");
  const CLI::Option* wants_completion = command.add_flag("--print-bash-completion")->group("");
  const std::vector<Subcommand> subcommands{add_run(command),     add_check(command),   add_shake(command),
                                            add_cover(command),   add_conform(command), add_profile(command),
                                            add_record(command),  add_replay(command),  add_compare(command),
                                            add_extract(command), add_reduce(command),  add_fuzz(command)};

  // An application's arguments never reach the parser, which gives a meaning to some, such as "[a,b]".
  char** const tail = std::find(argv, argv + argc, std::string_view("--"));
  try {
    command.parse(static_cast<int>(tail - argv), argv);
  } catch (const CLI::Success& request) {
    return command.exit(request);
  } catch (const CLI::ParseError& error) {
    refuse(command, error);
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
  using namespace refcl::cli;
  refcl::reserve_standard_streams();
  try {
    return dispatch(argc, argv);
  } catch (const Interrupted&) {
    end_descendants(std::chrono::steady_clock::now());
    std::fflush(stdout);
    return end_by_signal(interruption());
  } catch (const std::exception& error) {
    refcl::print_message(fmt::format("error: {}", error.what()));
    return refcl::kWrongUsage;
  }
}
