#include "cli/application.hpp"

#include <filesystem>

#include "cli/support/driver.hpp"
#include "cli/support/exit_status.hpp"
#include "cli/support/installation.hpp"
#include "runtime/base/clock.hpp"
#include "runtime/base/journal.hpp"
#include "runtime/base/log.hpp"
#include "runtime/profile/profile_text.hpp"

namespace refcl::cli {

std::shared_ptr<Variables> accept_application(CLI::App& parser) {
  parser.prefix_command();
  auto variables = std::make_shared<Variables>(Variables::inherited());
  for (const Setting& setting : setting_table()) {
    parser
        .add_option_function<std::string>(
            std::string(setting.option),
            [variables, &setting](const std::string& value) { variables->set(setting.variable, value); },
            fmt::format("{}\nSets {}: {}.", setting.help, setting.variable, setting.allowed))
        ->type_name(std::string(setting.placeholder))
        ->take_last();
  }
  return variables;
}

// The first word that is no option begins the application too, so "--" may be left out.
std::vector<std::string> application_words(const CLI::App& parser, const std::vector<std::string>& tail) {
  std::vector<std::string> words = parser.remaining();
  if (!words.empty() && words.front().starts_with('-')) {
    throw UsageError("{0} has no option {1}; see 'refcl {0} --help'", parser.get_name(), words.front());
  }
  const bool drop_dashes = words.empty() && !tail.empty();
  words.insert(words.end(), tail.begin() + (drop_dashes ? 1 : 0), tail.end());
  if (words.empty()) throw UsageError("no application to run; try 'refcl {} -- APP'", parser.get_name());
  return words;
}

bool prepare_for_refcl(Variables& variables) {
  // The driver warns of misspelt names when the application loads it.
  if (!settings_are_right(variables)) return false;
  for (const Setting& setting : setting_table()) {
    const std::string value = variables.get(setting.variable);
    if (setting.placeholder == "FILE" && !value.empty()) {
      variables.set(setting.variable, std::filesystem::absolute(value).string());
    }
  }
  if (const std::string cache = settings_in(variables).cache_folder; !cache.empty())
    variables.set("REFCL_CACHE", cache);
  std::string devices;
  for (const std::string& name : settings_in(variables).devices) {
    devices += (is_built_in_profile(name) ? name : std::filesystem::absolute(name).string()) + ',';
  }
  devices.pop_back();
  if (!variables.get("REFCL_DEVICE").empty()) variables.set("REFCL_DEVICE", devices);
  select_driver(variables, installed_file(kDriverFile));
  return true;
}

Seconds start_timeout(Variables& variables) {
  constexpr Seconds kTimeToExplain{2};
  const double timeout = settings_in(variables).timeout;
  if (timeout == 0) return kNoLimit;
  variables.set(kStartVariable, std::to_string(now_nanoseconds()));
  return Seconds(timeout) + kTimeToExplain;
}

Finished run_application(const std::vector<std::string>& words, Variables variables) {
  const Seconds limit = start_timeout(variables);
  Finished finished = run_in_foreground(words, variables, limit);
  const double timeout = settings_in(variables).timeout;
  if (finished.cause == Finished::Cause::time_limit) {
    print_message(fmt::format(
        "timeout after {} s; the application's first process had no OpenCL context, and was killed", timeout));
  }
  // A script whose child the driver has ended may exit with any status.
  if (timeout != 0 && finished.duration.count() >= timeout && !finished.succeeded())
    finished.cause = Finished::Cause::time_limit;
  return finished;
}

}  // namespace refcl::cli
