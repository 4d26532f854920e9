// The names of the CTest tests that processes with findings belong to.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/findings/finding.hpp"

namespace refcl::cli {

class CTestNames {
 public:
  // Takes the detail of a journal's `under_ctest` event.
  void add_process(const std::string& detail);

  // Where CTest starts several tests in just the same way, this adds all their names.
  void name_test(check::Finding& finding) const;

 private:
  std::map<std::string, nlohmann::json> tests_by_folder_;
  std::map<std::uint64_t, std::vector<std::string>> names_by_pid_;
};

}  // namespace refcl::cli
