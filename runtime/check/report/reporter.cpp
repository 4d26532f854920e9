#include "runtime/check/report/reporter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "runtime/check/report/debugger.hpp"
#include "runtime/check/report/process.hpp"
#include "support/findings/demangle.hpp"
#include "support/findings/finding_json.hpp"
#include "support/findings/finding_text.hpp"
#include "support/findings/fingerprint.hpp"
#include "support/journal.hpp"
#include "support/log.hpp"

namespace refcl::check {
namespace {

void add_origin(Finding& finding) {
  const auto call = std::ranges::find_if(finding.notes, [](const Note& note) { return !note.stack.empty(); });
  if (call != finding.notes.end() && !call->stack.front().test.empty()) finding.tests = {call->stack.front().test};
  finding.processes = {this_process()};
  finding.fingerprint = fingerprint_of(finding);
}

// A finding in a kernel shows its launch where that says more than the kernel's name: under a test or a script.
void drop_plain_launch(Finding& finding) {
  if (!finding.location || !finding.tests.empty()) return;
  std::erase_if(finding.notes, [](const Note& note) {
    return note.text == kLaunchNote && std::ranges::count(note.stack, kPythonModule, &Frame::module) == 0;
  });
}

void point_out_misspelt_comments(Finding& finding) {
  if (!finding.location) return;
  for (const std::string& word : finding.location->ignored) {
    if (finding_kind_named(word)) continue;
    finding.notes.push_back(
        {fmt::format("the comment 'refcl: ignore {}' names no kind of finding; write 'refcl: ignore {}'", word,
                     refcl::name_of(finding.kind))});
  }
}

// The pytest plugin takes the text from there.
std::string to_journal_line(const Finding& finding, const std::string& text) {
  nlohmann::ordered_json json = to_json(finding);
  json["text"] = text;
  return json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

// What the process has printed so far tells which test it was in. Another thread may hold the stream for ever.
[[noreturn]] void halt() {
  if (ftrylockfile(stdout) == 0) std::fflush(stdout);
  std::abort();
}

}  // namespace

Reporter::Reporter(const Settings& settings) : settings_(settings) {
  state_.with_lock([&](State& state) {
    if (!settings.report.empty()) state.report.emplace(settings.report);
    if (const char* journal = std::getenv(kCheckJournalVariable)) state.journal.emplace(journal);
  });
}

void Reporter::report(const std::string& site, Finding finding) {
  // A rule may cover one launch of a kernel and not another, and a comment one program and not another.
  add(finding.kind, settings_.suppressions.covers(finding) ? site + " suppressed" : site, finding.count,
      [&] { return std::move(finding); });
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
      const Site& first = state.sites.emplace(std::pair(kind, site), write_first(state, describe())).first->second;
      if (settings_.halts_on_error && !first.is_suppressed && first.finding.severity == Severity::error) halt();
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

// Two calls in one function may have the same fingerprint, so each line of a baseline covers one place on the host.
bool Reporter::is_in_baseline(State& state, const Finding& finding) const {
  const auto known = settings_.baseline.find(finding.fingerprint);
  if (known == settings_.baseline.end()) return false;
  if (finding.location) return true;
  std::set<std::string>& places = state.known_places[finding.fingerprint];
  const std::string place = place_of(finding);
  if (places.size() < known->second) places.insert(place);
  return places.contains(place);
}

// Tells the command why, for its summary.
bool Reporter::hide(State& state, const Finding& finding) const {
  const auto tell = [](JournalEvent::Kind kind, const std::string& detail) {
    tell_command(kCheckJournalVariable, {kind, detail});
    return true;
  };
  for (const Suppressions::Rule& rule : settings_.suppressions.rules()) {
    if (rule.matches(finding)) tell(JournalEvent::Kind::rule_matched, std::to_string(rule.line));
  }
  if (settings_.suppressions.covers(finding)) return tell(JournalEvent::Kind::suppressed, finding.fingerprint);
  return is_in_baseline(state, finding) && tell(JournalEvent::Kind::in_baseline, finding.fingerprint);
}

Reporter::Site Reporter::write_first(State& state, Finding first) const {
  Site site = {std::move(first)};
  Finding& finding = site.finding;
  demangle_names(finding);
  add_origin(finding);
  site.is_suppressed = hide(state, finding);
  if (site.is_suppressed) return site;
  drop_plain_launch(finding);
  point_out_misspelt_comments(finding);
  if (state.report) site.in_report.write(*state.report, finding);
  if (state.journal && !std::exchange(state.has_told_of_ancestors, true)) tell_command_of_ancestors();

  Finding from_here = finding;
  from_here.processes.clear();
  const std::string text = to_text(from_here);
  // A process may outlive the command.
  site.is_printed =
      !state.journal || !state.journal->append(to_journal_line(finding, text)) || !state.journal->is_locked();
  if (site.is_printed) print_message(text);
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
