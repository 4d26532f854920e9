// Takes findings to standard error and to the report files as they occur, so that a crash loses none.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/findings/finding.hpp"
#include "support/guarded.hpp"
#include "support/line_file.hpp"
#include "support/settings/settings.hpp"

namespace refcl::check {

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
  struct Site {
    std::string message;
    bool is_suppressed = false;
    std::uint64_t first_count = 0;
    std::uint64_t count = 0;
    std::vector<std::optional<std::uint64_t>> line_ends = {};  // by file
  };

  struct State {
    std::map<std::pair<FindingKind, std::string>, Site> sites;
    std::list<LineFile> files;
  };

  void add(FindingKind kind, const std::string& site, std::uint64_t count, const std::function<Finding()>& describe);
  Site write_first(State& state, const Finding& finding) const;

  const Settings& settings_;
  Guarded<State> state_;
};

}  // namespace refcl::check
