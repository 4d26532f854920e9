// Writes findings out as they occur, so that a crash loses none: to the report, and to the `refcl` command, which shows
// them. Without the command they go to standard error.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "support/findings/finding.hpp"
#include "support/guarded.hpp"
#include "support/line_file.hpp"
#include "support/settings/settings.hpp"

namespace refcl::check {

// The text of the note that has the stack of a kernel's launch.
inline constexpr const char* kLaunchNote = "launched at";

class Reporter final : public FindingSink {
 public:
  explicit Reporter(const Settings& settings);

  bool wants(FindingKind kind) const { return settings_.check.has(kind); }

  void report(const std::string& site, Finding finding) override;

  // The same, for a finding that is costly to describe: only the first at a site is.
  void report(FindingKind kind, const std::string& site, const std::function<Finding()>& describe);

  // Standard error cannot be rewritten, so it gets the final counts at the end.
  void print_repeats();

 private:
  // A finding's line in a file, whose count is kept up to date if the file allows that.
  struct Line {
    void write(LineFile& file, const Finding& finding);

    std::string text;
    std::optional<std::uint64_t> end;
  };

  struct Site {
    Finding finding;
    std::uint64_t first_count = finding.count;
    bool is_suppressed = false;
    bool is_printed = false;  // by this process
    Line in_report = {};
    Line repeats_in_journal = {};  // apart from the first line, so that what the command shows does not depend on when
  };

  struct State {
    std::map<std::pair<FindingKind, std::string>, Site> sites;
    std::map<std::string, std::set<std::string>> known_places;  // by fingerprint: those that the baseline has covered
    std::optional<LineFile> report;
    std::optional<LineFile> journal;
    bool has_told_of_ancestors = false;
  };

  void add(FindingKind kind, const std::string& site, std::uint64_t count, const std::function<Finding()>& describe);
  bool is_in_baseline(State& state, const Finding& finding) const;
  bool hide(State& state, const Finding& finding) const;
  Site write_first(State& state, Finding first) const;

  const Settings& settings_;
  Guarded<State> state_;
};

}  // namespace refcl::check
