// Shows the findings of a run as they arrive, each once, and then what was hidden.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "cli/check/ctest_names.hpp"
#include "cli/check/merged_findings.hpp"
#include "cli/support/journal.hpp"

namespace refcl::cli {

class FindingDisplay {
 public:
  void take(const Journal::Contents& news);

  // Shows what has been held back for the pytest plugin, unless that has shown it.
  void finish();

  // Adds the names that CTest has for the finding's tests.
  void name_tests(check::Finding& finding) const { ctest_.name_test(finding); }

 private:
  void show(check::Finding finding) const;

  std::set<std::string> applications_;  // the ids of processes that need no naming
  CTestNames ctest_;
  MergedFindings seen_;
  bool has_plugin_ = false;
  std::vector<check::Finding> held_back_;
  std::set<std::string> shown_by_plugin_;
};

// Says how many findings the suppressions and the baseline have hidden, and which rules have matched none.
void print_hidden(const Journal::Contents& journal, const Variables& variables);

}  // namespace refcl::cli
