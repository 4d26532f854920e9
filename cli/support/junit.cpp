#include "cli/support/junit.hpp"

#include <cstring>

#include "cli/support/interruption.hpp"
#include "support/exit_status.hpp"

namespace refcl::cli {

JUnitFile::JUnitFile(std::string path) : path_(std::move(path)), stream_(path_) { check(); }

void JUnitFile::write(std::vector<JUnitSuite> suites) {
  if (interruption() != 0)
    suites.push_back(
        {"refcl", {{"the remaining tests", JUnitCase::Status::error, "interrupted", "refcl was interrupted", "", 0}}});
  stream_ << junit_xml(suites);
  stream_.close();
  check();
}

void JUnitFile::check() const {
  if (!stream_) throw UsageError("cannot write '{}': {}; name another file with --junit", path_, std::strerror(errno));
}

}  // namespace refcl::cli
