// The report that CI systems read: a test for each kernel and each kind of transfer, with its gravest verdict.
#include <fmt/format.h>

#include "oracle/report/report.hpp"
#include "support/junit_xml.hpp"

namespace refcl::oracle {
namespace {

using Status = JUnitCase::Status;

class JUnitReport final : public Report {
 public:
  JUnitReport(const std::string& path, std::string suite, bool is_strict)
      : file_(path, "--junit"), suite_(std::move(suite)), is_strict_(is_strict) {}

  void add(const Judgement& judgement) override {
    auto& [gravest, test] = tests_[judgement.name];
    test.seconds += judgement.seconds;
    if (judgement.verdict <= gravest) return;
    gravest = judgement.verdict;
    test.status = is_error(gravest) || is_strict_  ? Status::failure
                  : gravest == Verdict::not_judged ? Status::skipped
                                                   : Status::passed;
    test.type = name_of(gravest);
    test.message = judgement.message();
    test.output = fmt::format("{}", fmt::join(details_of(judgement), "\n"));
  }

  void finish(const Totals& totals) override {
    JUnitSuite suite = {suite_, {}};
    for (auto& [name, entry] : tests_) suite.cases.emplace_back(std::move(entry.test)).name = name;
    // A part of the commands must not pass for all.
    for (const std::string& reason : {totals.shortfall(), totals.caveat}) {
      if (reason.empty()) continue;
      suite.cases.push_back({"the whole trace", Status::error, "incomplete", reason, "", 0});
      break;
    }
    file_.write(junit_xml({suite}));
  }

 private:
  struct Entry {
    Verdict gravest = Verdict::same;
    JUnitCase test = {"", Status::passed, "", "", "", 0};
  };

  ReportFile file_;
  const std::string suite_;
  const bool is_strict_;
  std::map<std::string, Entry> tests_;
};

}  // namespace

std::unique_ptr<Report> junit_report(const std::string& path, const std::string& suite, bool is_strict) {
  return std::make_unique<JUnitReport>(path, suite, is_strict);
}

}  // namespace refcl::oracle
