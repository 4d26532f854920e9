#include "cli/support/junit.hpp"

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "cli/support/interruption.hpp"
#include "support/exit_status.hpp"

namespace refcl::cli {
namespace {

using Status = JUnitCase::Status;

// A crashing program prints anything. The JSON library knows how to mend UTF-8.
std::string valid_utf8(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

std::string escape(const std::string& text) {
  std::string escaped;
  for (const char letter : valid_utf8(text)) {
    if (std::string_view("&<>\"\n\r\t").find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      escaped += static_cast<unsigned char>(letter) < ' ' ? '?' : letter;
    }
    // Like control characters, U+FFFE and U+FFFF have no place in XML.
    if (escaped.ends_with("\xEF\xBF\xBE") || escaped.ends_with("\xEF\xBF\xBF")) escaped.back() = '\xBD';
  }
  return escaped;
}

std::string element(const JUnitSuite& suite, const JUnitCase& test) {
  std::string body;
  if (test.status == Status::skipped) {
    body = fmt::format(R"(<skipped message="{}"/>)", escape(test.message));
  } else if (test.status != Status::passed) {
    body = fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)", test.status == Status::error ? "error" : "failure",
                       escape(test.type), escape(test.message), escape(test.output));
  }
  return fmt::format(R"(<testcase classname="{}" name="{}" time="{:.3f}">{}</testcase>)", escape(suite.name),
                     escape(test.name), test.seconds, body);
}

}  // namespace

JUnitFile::JUnitFile(std::string path) : path_(std::move(path)), stream_(path_) { check(); }

void JUnitFile::write(std::vector<JUnitSuite> suites) {
  if (interruption() != 0)
    suites.push_back(
        {"refcl", {{"the remaining tests", Status::error, "interrupted", "refcl was interrupted", "", 0}}});
  stream_ << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const JUnitSuite& suite : suites) {
    const auto count = [&](Status status) { return std::ranges::count(suite.cases, status, &JUnitCase::status); };
    stream_ << fmt::format(R"(  <testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}">)",
                           escape(suite.name), suite.cases.size(), count(Status::failure), count(Status::error),
                           count(Status::skipped));
    for (const JUnitCase& test : suite.cases) stream_ << "\n    " << element(suite, test);
    stream_ << "\n  </testsuite>\n";
  }
  stream_ << "</testsuites>\n";
  stream_.close();
  check();
}

void JUnitFile::check() const {
  if (!stream_) throw UsageError("cannot write '{}': {}; name another file with --junit", path_, std::strerror(errno));
}

}  // namespace refcl::cli
