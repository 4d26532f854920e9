#include "cli/support/application.hpp"

#include <unistd.h>

#include <filesystem>

#include "cli/support/driver.hpp"
#include "cli/support/installation.hpp"
#include "runtime/profile/profile_text.hpp"
#include "support/clock.hpp"
#include "support/exit_status.hpp"
#include "support/findings/report_name.hpp"
#include "support/journal.hpp"
#include "support/log.hpp"

namespace refcl::cli {

using enum JournalEvent::Kind;

std::shared_ptr<Variables> accept_application(CLI::App& parser) {
  parser.prefix_command();
  auto variables = std::make_shared<Variables>(Variables::inherited());
  for (const Setting& setting : setting_table()) {
    if (setting.placeholder.empty()) {
      parser.add_flag_callback(
          std::string(setting.option), [variables, &setting] { variables->set(setting.variable, "1"); },
          fmt::format("{}\nSets {} to 1.", setting.help, setting.variable));
      continue;
    }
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
  // gdb takes an option anywhere before --args.
  if (std::filesystem::path(words.front()).filename() == "gdb")
    words.insert(words.begin() + 1, {"-ix", installed_file(kGdbScript)});
  return words;
}

bool prepare_for_refcl(Variables& variables, const std::vector<std::string>& words, std::vector<Output> outputs) {
  // The driver warns of misspelt names when the application loads it.
  if (!settings_are_right(variables)) return false;
  const Settings settings = settings_in(variables);
  if (is_html(settings.report))
    throw UsageError(
        "only 'refcl compare' writes HTML; give --report a .jsonl file, or under 'refcl check' a .sarif file");
  outputs.insert(outputs.end(), {{"--report", settings.report}, {"--timeline", settings.timeline}});
  require_safe_outputs(outputs, words, variables);
  if (std::error_code ignored; std::filesystem::is_other(settings.timeline, ignored))
    throw UsageError("the timeline '{}' is not a regular file; name one with --timeline", settings.timeline);

  for (const Setting& setting : setting_table()) {
    const std::string value = variables.get(setting.variable);
    if (setting.placeholder == "FILE" && !value.empty()) {
      variables.set(setting.variable, std::filesystem::absolute(value).string());
    }
  }
  if (!settings.cache_folder.empty()) variables.set("REFCL_CACHE", settings.cache_folder);
  if (!settings.dump_folder.empty()) {
    make_output_folder("--dump", settings.dump_folder);
    variables.set("REFCL_DUMP", settings.dump_folder);
  }
  if (std::error_code ignored; variables.get(kProjectVariable).empty())
    variables.set(kProjectVariable, std::filesystem::current_path(ignored).string());
  std::string devices;
  for (const std::string& name : settings.devices) {
    devices += (is_built_in_profile(name) ? name : std::filesystem::absolute(name).string()) + ',';
  }
  devices.pop_back();
  if (!variables.get("REFCL_DEVICE").empty()) variables.set("REFCL_DEVICE", devices);
  if (variables.get(kRunVariable).empty()) variables.set(kRunVariable, std::to_string(now_nanoseconds()));
  if (variables.get(kCheckJournalVariable).empty()) {  // or else an outer command hears of the findings
    variables.set(kCommandVariable, std::to_string(getpid()));
    variables.set(kOuterTestVariable, variables.get(kPytestVariable));
  }
  select_driver(variables, installed_file(kDriverFile));
  return true;
}

Timeout::Timeout(Variables& variables) : seconds_(settings_in(variables).timeout) {
  // An outer command keeps the clock of a timeout that comes from it, and must be the one to hear of a hang.
  const Variables inherited = Variables::inherited();
  const bool is_outer =
      !inherited.get(kHangJournalVariable).empty() && inherited.get("REFCL_TIMEOUT") == variables.get("REFCL_TIMEOUT");
  if (is_outer) seconds_ = 0;
  if (seconds_ == 0) return;
  journal_.emplace(variables, kHangJournalVariable);
  variables.set(kStartVariable, std::to_string(now_nanoseconds()));
}

TimeLimit Timeout::limit() {
  constexpr Seconds kTimeToBeginExplaining{2};
  constexpr Seconds kTimeToExplain{60};
  if (!journal_) return {};
  return {Seconds(seconds_) + kTimeToBeginExplaining, [=, this](Seconds overdue) {
            const Journal::Contents contents = journal_->read_all();
            return overdue < kTimeToExplain && contents.count(hang_found) > contents.count(hang_explained);
          }};
}

bool Timeout::has_ended_a_process() { return journal_ && journal_->read_all().has(hang_found); }

Finished run_application(const std::vector<std::string>& words, Variables variables,
                         const std::function<void()>& poll) {
  Timeout timeout(variables);
  Finished finished = run_in_foreground(words, variables, timeout.limit(), poll);
  const double seconds = settings_in(variables).timeout;
  const bool has_hung = timeout.has_ended_a_process();
  if (finished.cause == Finished::Cause::time_limit) {
    print_message(has_hung ? "the application was killed"
                           : fmt::format("timeout after {} s; the application was killed. None of its processes said "
                                         "what it waits for",
                                         seconds));
  }
  if (has_hung || (seconds != 0 && finished.duration.count() >= seconds && !finished.succeeded()))
    finished.cause = Finished::Cause::time_limit;
  return finished;
}

std::string why_untested(const Journal::Contents& journal, const Finished& finished) {
  const std::string ending = "the application " + (finished.succeeded() ? "succeeded" : finished.ending());
  if (!journal.has(context)) {
    return ending +
           " without creating an OpenCL context; if it wants a GPU, add --device gpu; 'refcl run --log calls' shows "
           "how far it gets";
  }
  if (journal.has(launch)) return "";
  if (journal.has(refusal)) {
    return fmt::format("{} without launching a kernel, after {}; 'refcl run --log errors' says why", ending,
                       journal.first_detail(refusal));
  }
  const auto is_no_leak = [](const check::Finding& finding) { return finding.kind != FindingKind::leak; };
  if (journal.has(work) || std::ranges::any_of(journal.findings, is_no_leak)) return "";
  return ending + " without using its OpenCL context; 'refcl run --log calls' shows how far it gets";
}

}  // namespace refcl::cli
