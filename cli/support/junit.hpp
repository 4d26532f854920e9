// --junit FILE: results in the XML form that CI systems read.
#pragma once

#include <fstream>
#include <string>
#include <vector>

namespace refcl::cli {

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
