// --junit FILE: results in the XML form that CI systems read.
#pragma once

#include <fstream>
#include <string>
#include <vector>

#include "support/junit_xml.hpp"

namespace refcl::cli {

// Opened before the run, so that a wrong path costs no results. Both steps throw UsageError.
class JUnitFile {
 public:
  explicit JUnitFile(std::string path);
  // After an interruption it adds an error, so that a part of the tests does not pass for all.
  void write(std::vector<JUnitSuite> suites);

 private:
  void check() const;

  std::string path_;
  std::ofstream stream_;
};

}  // namespace refcl::cli
