// Results in the XML form that CI systems read.
#pragma once

#include <string>
#include <vector>

namespace refcl {

struct JUnitCase {
  enum class Status { passed, skipped, failure, error };

  std::string name;
  Status status;
  std::string type;  // of the failure or error
  std::string message;
  std::string output;
  double seconds;
};

struct JUnitSuite {
  std::string name;
  std::vector<JUnitCase> cases;
};

std::string junit_xml(const std::vector<JUnitSuite>& suites);

}  // namespace refcl
