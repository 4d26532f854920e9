#include "cli/oracle/judging.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cli/oracle/recording.hpp"
#include "cli/support/installation.hpp"
#include "cli/support/interruption.hpp"
#include "cli/support/journal.hpp"
#include "oracle/trace/selection.hpp"
#include "support/exit_status.hpp"
#include "support/log.hpp"

namespace refcl::cli {
namespace {

// The judge makes its own devices, checks and orders.
constexpr std::array<std::string_view, 4> kSettingsThatCount = {"REFCL_THREADS", "REFCL_CACHE", "REFCL_TARGET",
                                                                "REFCL_SUPPRESSIONS"};

std::string judge_program() try { return installed_file(kJudgeProgram); } catch (const UsageError& error) {
  throw UsageError("{}, or record here with 'refcl record' and take the trace to a whole installation", error.what());
}

}  // namespace

Variables variables_for_judge() {
  Variables variables = Variables::inherited();
  for (const Setting& setting : setting_table()) {
    if (std::ranges::count(kSettingsThatCount, setting.variable) == 0) variables.set(setting.variable, "");
  }
  variables.unset(kCheckJournalVariable);  // its calls are not the application's
  return variables;
}

std::uint64_t command_number(const std::string& text) {
  std::uint64_t index = 0;
  if (!parse_number(text, index)) throw UsageError("'{}' is not a command's number; 'refcl compare' gives those", text);
  return index;
}

void add_only_option(CLI::App& parser, std::string& only) {
  const auto take = [&only](const std::vector<std::string>& options) {
    only = fmt::format("{}", fmt::join(options, ","));
    if (trace::Only(only).takes_all()) throw UsageError("--only needs a kernel's name, or commands such as 10:20");
  };
  parser
      .add_option_function<std::vector<std::string>>("--only", take,
                                                     "A kernel's name or glob, a command's number, or A:B for the "
                                                     "commands\nfrom A to before B. Repeat it for more")
      ->type_name("WHAT")
      ->allow_extra_args(false);
}

void JudgeOptions::add_to(CLI::App& parser) {
  parser.add_option("--ulps", ulps, "Also allow a kernel's floating-point results this many ULP")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{0}, INT64_MAX).description(""));
  parser.add_option("--absolute", absolute, "Also allow a kernel's results this much error, its integers too")
      ->type_name("X");
  parser.add_option("--relative", relative, "Also allow a kernel's floating-point results this share of their size")
      ->type_name("X");
  parser.add_option("--timeout", timeout, "Give up after this time, with the exit status 124")->type_name("SECONDS");
}

void JudgeOptions::require_usable() const {
  for (const auto& [name, value] : {std::pair("--absolute", absolute), std::pair("--relative", relative)}) {
    if (value != 0 && !(value > 0 && std::isnormal(value)))
      throw UsageError("{} must be a number from 0 up, such as 1e-5, not {}", name, value);
  }
  time_limit(timeout);
  judge_program();
  if (!settings_are_right(variables_for_judge())) throw UsageError("nothing was run; mend or unset those variables");
}

std::vector<std::string> JudgeOptions::words(oracle::JudgeRequest request) const {
  std::tie(request.ulps, request.absolute, request.relative) = std::tie(ulps, absolute, relative);
  std::vector<std::string> words = request.words();
  words.insert(words.begin(), judge_program());
  return words;
}

int JudgeOptions::run(const oracle::JudgeRequest& request) const {
  Variables variables = variables_for_judge();
  Journal journal(variables, kOracleJournalVariable);
  const Finished finished = run_in_foreground(words(request), variables, {time_limit(timeout)});
  throw_if_interrupted();
  if (finished.cause == Finished::Cause::exit) return finished.code;
  if (finished.cause == Finished::Cause::time_limit) {
    print_message(
        fmt::format("timeout after {} s; if more time does not help, a kernel of the trace may never end", timeout));
    return kTimedOut;
  }
  print_message(fmt::format("error: the judge {}; it may have run out of memory, or else this is a bug in refcl",
                            finished.ending()));
  return journal.read_all().has(JournalEvent::Kind::error_verdict) ? kErrorFound : kNotTested;
}

}  // namespace refcl::cli
