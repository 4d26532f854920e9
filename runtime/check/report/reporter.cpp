#include "runtime/check/report/reporter.hpp"

#include <cstdlib>

#include "runtime/check/report/debugger.hpp"
#include "support/findings/finding_json.hpp"
#include "support/findings/finding_text.hpp"
#include "support/journal.hpp"
#include "support/log.hpp"

namespace refcl::check {

Reporter::Reporter(const Settings& settings) : settings_(settings) {
  state_.with_lock([&](State& state) {
    if (!settings.report.empty()) state.report.emplace(settings.report);
    if (const char* journal = std::getenv(kCheckJournalVariable)) state.journal.emplace(journal);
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
    entry.finding.count += count;
    if (entry.is_suppressed) return;
    if (state.report) entry.in_report.write(*state.report, entry.finding);
    if (!state.journal) return;
    Finding repeats = entry.finding;
    repeats.count -= entry.first_count;
    entry.repeats_in_journal.write(*state.journal, repeats);
  });
}

void Reporter::Line::write(LineFile& file, const Finding& finding) {
  if (text.empty()) {
    end = file.append(text = to_json_line(finding));
  } else if (end) {
    const std::string old_text = std::exchange(text, to_json_line(finding));
    file.replace(*end, old_text, text);
  }
}

Reporter::Site Reporter::write_first(State& state, Finding first) const {
  Site site = {std::move(first)};
  const Finding& finding = site.finding;
  site.is_suppressed =
      settings_.suppressions.covers(finding.kind, finding.kernel, finding.location ? finding.location->line : 0);
  if (site.is_suppressed) return site;
  if (state.report) site.in_report.write(*state.report, finding);
  // A process may outlive the command.
  site.is_printed = !state.journal || !state.journal->append(to_json_line(finding)) || !state.journal->is_locked();
  if (site.is_printed) print_message(to_text(finding));
  refcl_on_finding();
  return site;
}

void Reporter::print_repeats() {
  state_.with_lock([](const State& state) {
    for (const auto& [key, site] : state.sites) {
      if (site.is_printed && site.finding.count != site.first_count) print_message(repeats_to_text(site.finding));
    }
  });
}

}  // namespace refcl::check
