#include "cli/check/merged_findings.hpp"

#include <algorithm>

#include "support/findings/fingerprint.hpp"

namespace refcl::cli {
namespace {

using check::Finding;

template <class List>
void add_missing(List& list, const List& more) {
  for (const auto& element : more) {
    if (std::ranges::find(list, element) == list.end()) list.push_back(element);
  }
}

}  // namespace

MergedFindings::MergedFindings(std::span<const Finding> findings) {
  for (const Finding& finding : findings) add(finding);
}

// Only findings of one fingerprint are merged, so that a report as a baseline covers all that went into it.
bool MergedFindings::add(const Finding& finding) {
  const auto [entry, is_new] = index_by_key_.try_emplace(finding.fingerprint + check::place_of(finding), list_.size());
  if (is_new) {
    list_.push_back(finding);
    first_counts_.push_back(finding.count);
    return true;
  }
  Finding& first = list_[entry->second];
  first.count += finding.count;
  add_missing(first.tests, finding.tests);
  add_missing(first.processes, finding.processes);
  return false;
}

std::size_t MergedFindings::count(check::Severity severity) const {
  return std::ranges::count(list_, severity, &Finding::severity);
}

std::vector<Finding> MergedFindings::repeated() const {
  std::vector<Finding> findings;
  for (std::size_t index = 0; index < list_.size(); ++index) {
    if (list_[index].count != first_counts_[index]) findings.push_back(list_[index]);
  }
  return findings;
}

}  // namespace refcl::cli
