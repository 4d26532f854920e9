#include "cli/check/finding_display.hpp"

#include <fmt/format.h>

#include "support/findings/finding_text.hpp"
#include "support/log.hpp"
#include "support/words.hpp"

#include <utility>

namespace refcl::cli {
namespace {

using enum JournalEvent::Kind;

std::set<std::string> details_of(const Journal::Contents& journal, JournalEvent::Kind kind) {
  std::set<std::string> details;
  for (const JournalEvent& event : journal.events) {
    if (event.kind == kind) details.insert(event.detail);
  }
  return details;
}

}  // namespace

void FindingDisplay::take(const Journal::Contents& news) {
  has_plugin_ |= news.has(plugin_began);
  applications_.merge(details_of(news, application));
  shown_by_plugin_.merge(details_of(news, plugin_showed));
  for (const std::string& process : details_of(news, under_ctest)) ctest_.add_process(process);
  for (const check::Finding& finding : news.findings) {
    if (!seen_.add(finding)) continue;
    if (has_plugin_ && !finding.tests.empty()) {
      held_back_.push_back(finding);
    } else {
      show(finding);
    }
  }
}

void FindingDisplay::finish() {
  for (const check::Finding& finding : std::exchange(held_back_, {})) {
    if (!shown_by_plugin_.contains(finding.fingerprint)) show(finding);
  }
}

void FindingDisplay::show(check::Finding finding) const {
  name_tests(finding);
  std::erase_if(finding.processes,
                [&](const check::Process& process) { return applications_.contains(std::to_string(process.pid)); });
  print_message(check::to_text(finding));
}

void print_hidden(const Journal::Contents& journal, const Variables& variables) {
  const Settings settings = settings_in(variables);
  const std::set<std::string> matched = details_of(journal, rule_matched);
  for (const Suppressions::Rule& rule : settings.suppressions.rules()) {
    if (matched.contains(std::to_string(rule.line)) || (rule.kind && !settings.check.has(*rule.kind))) continue;
    print_message(printable(fmt::format("the rule at {}:{} matched nothing: {}", variables.get("REFCL_SUPPRESSIONS"),
                                        rule.line, rule.text)));
  }
  std::vector<std::string> parts;
  if (const std::size_t count = details_of(journal, suppressed).size())
    parts.push_back(counted(count, "finding") + " suppressed");
  if (const std::size_t count = details_of(journal, in_baseline).size())
    parts.push_back(counted(count, "finding") + " in the baseline");
  if (!parts.empty()) print_message(fmt::format("not shown: {}", fmt::join(parts, ", and ")));
}

}  // namespace refcl::cli
