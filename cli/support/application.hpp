// What the subcommands that start an application share: its words, its settings and its environment.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/support/executable.hpp"
#include "cli/support/journal.hpp"
#include "cli/support/outputs.hpp"
#include "cli/support/process.hpp"
#include "cli/support/subcommand.hpp"
#include "cli/support/variables.hpp"

namespace refcl::cli {

constexpr std::string_view kReportVariable = "REFCL_REPORT";
constexpr std::string_view kCheckVariable = "REFCL_CHECK";

// Gives the parser an option for each setting. Returns the inherited variables, which parsing then changes.
std::shared_ptr<Variables> accept_application(CLI::App& parser);

// The application and its arguments. Throws UsageError if there are none.
std::vector<std::string> application_words(const CLI::App& parser, const std::vector<std::string>& tail);

// Makes refcl the only platform, and the settings' paths independent of the application's folder. False, after saying
// why, if a setting is wrong. The settings' outputs and `outputs` must pass require_safe_outputs.
bool prepare_for_refcl(Variables& variables, const std::vector<std::string>& words, std::vector<Output> outputs = {});

// REFCL_TIMEOUT for one run. The driver ends each process that has a context, and the command kills what is left.
class Timeout {
 public:
  // Starts the clock.
  explicit Timeout(Variables& variables);

  // When to kill the application. It is spared while a process is saying who waits for what.
  TimeLimit limit();
  // Whether the driver has ended a process. A script that started that one may still exit with any status.
  bool has_ended_a_process();

 private:
  double seconds_;
  std::optional<Journal> journal_;
};

// In the foreground, with that limit.
Finished run_application(const std::vector<std::string>& words, Variables variables,
                         const std::function<void()>& poll = {});

// Why a run with this journal of the checker's is no test of the application. Empty if it is one.
std::string why_untested(const Journal::Contents& journal, const Finished& finished);

}  // namespace refcl::cli
