// `refcl conform`: runs the behaviour cases on one or more drivers and compares them in a table.
#include <algorithm>
#include <memory>
#include <optional>

#include "cli/conform/cases.hpp"
#include "cli/conform/results.hpp"
#include "cli/support/interruption.hpp"
#include "cli/support/outputs.hpp"
#include "cli/support/parallel.hpp"
#include "cli/support/shard.hpp"
#include "cli/support/subcommand.hpp"
#include "support/exit_status.hpp"
#include "support/host.hpp"
#include "support/log.hpp"

namespace refcl::cli {
namespace {

constexpr const char* kExamples =
    R"(A 'required' case tests the specification; a 'reference' case tests refcl's own promise.
The exit status is 1 if any case failed, hung or crashed on any driver.

Examples:
  refcl conform
  refcl conform --list 'kernels/*'
  refcl conform --driver refcl --driver /etc/OpenCL/vendors/pocl.icd callbacks
  refcl conform --driver nvidia --required --gpu-safe
  refcl conform --shard 2/4 --junit results.xml)";

struct Options {
  std::vector<std::string> drivers;
  Selection selection;
  std::string shard = "1/1";
  std::optional<std::string> junit;
  bool list = false;
  unsigned repeat = 1;
  unsigned jobs = host_share().cpus;
  double timeout = 30;
};

int conform(const Options& options) {
  const Shard shard = Shard::parse(options.shard);
  const std::vector<Case> cases = shard.of(select_cases(options.selection));
  if (options.list) {
    print_cases(cases);
    return kSuccess;
  }

  if (!settings_are_right(Variables::inherited())) return kWrongUsage;
  require_safe_outputs({{"--junit", options.junit.value_or("")}}, options.drivers, Variables::inherited());
  const std::vector<Driver> drivers = find_drivers(options.drivers);
  std::optional<JUnitFile> junit;
  if (options.junit) junit.emplace(*options.junit);

  if (cases.empty()) print_message(fmt::format("warning: shard {} is empty, so nothing ran", options.shard));
  Results results(cases, drivers);
  const Seconds limit(options.timeout);
  try {
    for_each_in_order(
        cases.size() * drivers.size(), options.jobs,
        [&](std::size_t i) {
          return run_case(cases[i / drivers.size()], drivers[i % drivers.size()], limit, options.repeat);
        },
        [&](Result result) { results.add(std::move(result)); });
  } catch (const Interrupted&) {
    if (junit) junit->write(results.as_suites());
    throw;
  }
  results.print_reasons();
  results.print_totals();
  if (junit) junit->write(results.as_suites());
  return results.any_failure() ? kCaseFailed : kSuccess;
}

}  // namespace

Subcommand add_conform(CLI::App& command) {
  CLI::App* parser = command.add_subcommand("conform", "Run the behaviour cases on any driver, one column for each");
  parser->footer(kExamples);
  const auto options = std::make_shared<Options>();
  const auto from_one_to = [](unsigned most) { return CLI::Range(1U, most).description(""); };

  parser->add_option("PATTERN", options->selection.pattern, "Part of a case's name, or a glob for the whole name")
      ->type_name("");
  parser->add_option("--driver", options->drivers, std::string(kDriverHelp) + ". Repeat it for more columns")
      ->type_name("D")
      ->allow_extra_args(false);
  parser->add_flag("--required", options->selection.required_only, "Only the cases that the specification requires");
  parser->add_flag("--gpu-safe", options->selection.gpu_safe, "Leave out the cases that could hang a GPU");
  parser->add_flag("--list", options->list, "Describe the cases instead of running them");
  parser->add_option("--shard", options->shard, "Only the Kth of N shares of the cases")->type_name("K/N");
  parser->add_option("--junit", options->junit, "Write the results as JUnit XML too")->type_name("FILE");
  parser->add_option("--repeat", options->repeat, "Run each case N times, or until it fails")
      ->type_name("N")
      ->check(from_one_to(1'000'000));
  parser->add_option("--jobs", options->jobs, "Cases that run at once (default: one for each CPU)")
      ->type_name("N")
      ->check(from_one_to(1024));
  parser->add_option("--timeout", options->timeout, "Time after which a case counts as hung (default: 30)")
      ->type_name("SECONDS");

  return {parser, [options](const std::vector<std::string>& tail) {
            if (tail.size() > 1) throw UsageError("conform runs no application, so nothing may follow '--'");
            if (!(options->timeout > 0 && options->timeout <= 86'400)) {
              throw UsageError("--timeout must be above 0 and at most 86400 seconds, not {}", options->timeout);
            }
            return conform(*options);
          }};
}

}  // namespace refcl::cli
