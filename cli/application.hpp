// What the subcommands that start an application share: its words, its settings and its environment.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/subcommand.hpp"
#include "cli/support/process.hpp"
#include "cli/support/variables.hpp"

namespace refcl::cli {

constexpr std::string_view kReportVariable = "REFCL_REPORT";

// Gives the parser an option for each setting. Returns the inherited variables, which parsing then changes.
std::shared_ptr<Variables> accept_application(CLI::App& parser);

// The application and its arguments. Throws UsageError if there are none.
std::vector<std::string> application_words(const CLI::App& parser, const std::vector<std::string>& tail);

// Makes refcl the only platform, and the settings' paths independent of the application's folder. False, after saying
// why, if a setting is wrong.
bool prepare_for_refcl(Variables& variables);

// Starts the clock of REFCL_TIMEOUT, and returns when to kill an application that the driver has not ended by then.
Seconds start_timeout(Variables& variables);

// In the foreground, with that limit.
Finished run_application(const std::vector<std::string>& words, Variables variables);

}  // namespace refcl::cli
