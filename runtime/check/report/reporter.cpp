#include "runtime/check/report/reporter.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "support/findings/finding_views.hpp"
#include "support/journal.hpp"
#include "support/log.hpp"

namespace refcl::check {

Reporter::Reporter(const Settings& settings) : settings_(settings) {
  state_.with_lock([&](State& state) {
    if (!settings.report.empty()) state.files.emplace_back(settings.report);
    if (const char* journal = std::getenv(kJournalVariable)) state.files.emplace_back(journal);
  });
}

void Reporter::report(const std::string& site, Finding finding) {
  add(finding.kind, site, finding.count, [&] { return std::move(finding); });
}

void Reporter::report(FindingKind kind, const std::string& site, const std::function<Finding()>& describe) {
  add(kind, site, 1, [&] {
    Finding finding = describe();
    finding.kind = kind;
    return finding;
  });
}

void Reporter::add(FindingKind kind, const std::string& site, std::uint64_t count,
                   const std::function<Finding()>& describe) {
  if (!wants(kind)) return;
  state_.with_lock([&](State& state) {
    const auto known = state.sites.find({kind, site});
    if (known == state.sites.end()) {
      state.sites.emplace(std::pair(kind, site), write_first(state, describe()));
      return;
    }
    Site& entry = known->second;
    auto file = state.files.begin();
    for (const std::optional<std::uint64_t>& end : entry.line_ends) {
      if (end) file->replace(*end, json_from_count(entry.count), json_from_count(entry.count + count));
      ++file;
    }
    entry.count += count;
  });
}

Reporter::Site Reporter::write_first(State& state, const Finding& finding) const {
  Site site = {.message = finding.message.substr(0, finding.message.find('\n')),
               .is_suppressed = settings_.suppressions.covers(finding.kind, finding.kernel,
                                                              finding.location ? finding.location->line : 0),
               .first_count = finding.count,
               .count = finding.count};
  if (site.is_suppressed) return site;
  const std::string line = json_up_to_count(finding) + json_from_count(finding.count);
  for (LineFile& file : state.files) site.line_ends.push_back(file.append(line));
  std::string text = to_text(finding);
  text.pop_back();
  print_message(text);
  return site;
}

void Reporter::print_repeats() {
  state_.with_lock([](const State& state) {
    for (const auto& [key, site] : state.sites) {
      if (site.is_suppressed || site.count == site.first_count) continue;
      print_message(fmt::format("{} times in all: {}", site.count, site.message));
    }
  });
}

}  // namespace refcl::check
