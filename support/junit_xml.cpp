#include "support/junit_xml.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace refcl {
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

std::string junit_xml(const std::vector<JUnitSuite>& suites) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const JUnitSuite& suite : suites) {
    const auto count = [&](Status status) { return std::ranges::count(suite.cases, status, &JUnitCase::status); };
    xml +=
        fmt::format(R"(  <testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}">)", escape(suite.name),
                    suite.cases.size(), count(Status::failure), count(Status::error), count(Status::skipped));
    for (const JUnitCase& test : suite.cases) xml += "\n    " + element(suite, test);
    xml += "\n  </testsuite>\n";
  }
  xml += "</testsuites>\n";
  return xml;
}

}  // namespace refcl
