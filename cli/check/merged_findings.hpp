// One finding for each bug, however many processes have met it.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "support/findings/finding.hpp"

namespace refcl::cli {

class MergedFindings {
 public:
  MergedFindings() = default;
  explicit MergedFindings(std::span<const check::Finding> findings);

  // Returns whether it is the first of its bug. Otherwise its count, tests and processes go to that one.
  bool add(const check::Finding& finding);

  // In the order in which they came.
  const std::vector<check::Finding>& list() const { return list_; }
  std::size_t count(check::Severity severity) const;

  // Those whose count has grown.
  std::vector<check::Finding> repeated() const;

 private:
  std::vector<check::Finding> list_;
  std::vector<std::uint64_t> first_counts_;
  std::map<std::string, std::size_t> index_by_key_;
};

}  // namespace refcl::cli
