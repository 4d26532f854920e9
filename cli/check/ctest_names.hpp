// The names of the CTest tests that processes with findings belong to.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "support/findings/finding.hpp"

namespace refcl::cli {

class CTestNames {
 public:
  // Takes the detail of a journal's `under_ctest` event.
  void add_process(const std::string& detail);

  // Adds the name, unless CTest has several tests that were started in the same way.
  void name_test(check::Finding& finding) const;

 private:
  std::map<std::string, nlohmann::json> tests_by_folder_;
  std::map<std::uint64_t, std::string> name_by_pid_;
};

}  // namespace refcl::cli
