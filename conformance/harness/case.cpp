#include "conformance/harness/case.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace refcl::conformance {
namespace {

constexpr std::array<std::string_view, 10> kGroups{"origins", "callbacks", "events",  "queues",  "objects",
                                                   "errors",  "programs",  "kernels", "process", "field"};

std::vector<Case>& registry() {
  static std::vector<Case> cases;
  return cases;
}

}  // namespace

bool register_case(const Case& test) {
  registry().push_back(test);
  return true;
}

std::vector<Case> all_cases() {
  std::multimap<const std::string_view*, Case> by_group;
  for (const Case& test : registry()) {
    by_group.emplace(std::ranges::find(kGroups, test.name.substr(0, test.name.find('/'))), test);
  }
  std::vector<Case> cases;
  cases.reserve(by_group.size());
  for (const auto& [group, test] : by_group) cases.push_back(test);
  return cases;
}

}  // namespace refcl::conformance
