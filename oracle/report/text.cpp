// The report that people read in a terminal, and what the other reports share with it.
#include <fmt/core.h>

#include <cstring>
#include <sstream>

#include "cli/support/exit_status.hpp"
#include "oracle/report/report.hpp"
#include "runtime/base/log.hpp"
#include "runtime/check/finding_views.hpp"

namespace refcl::oracle {
namespace {

constexpr std::uint64_t kErrorsShown = 3;  // of one kernel or function
constexpr std::size_t kMostKinds = 4096;

class TextReport final : public Report {
 public:
  explicit TextReport(std::string trace) : trace_(std::move(trace)) {}

  void add(const Judgement& judgement) override {
    const Verdict verdict = judgement.verdict;
    if (verdict == Verdict::same) return;
    // Many kernels share the reason why they cannot be judged.
    const std::pair kind(verdict, verdict == Verdict::not_judged ? judgement.summary : judgement.name);
    if (seen_.size() == kMostKinds) seen_.clear();
    if (++seen_[kind] > (is_error(verdict) ? kErrorsShown : 1)) {
      ++left_out_;
      return;
    }
    std::string text =
        printable(fmt::format("{}: {} [{}]", is_error(verdict) ? "error" : "warning",
                              judgement.findings.empty() ? judgement.message() : brief(judgement), name_of(verdict)));
    for (const std::string& line : details_of(judgement)) text += "\n  " + line;
    print_message(text);
  }

  void finish(const Totals& totals) override {
    if (totals.cut)
      print_message(
          fmt::format("warning: the trace is cut short after byte {}; all before that was judged", *totals.cut));
    if (left_out_ != 0)
      print_message(
          fmt::format("left out {} like those above; --report lists every one", counted(left_out_, "finding")));
    if (totals.commands == 0) return;
    print_message(printable(totals.counts()));
    std::string text = printable(totals.conclusion());
    if (totals.first_driver_fault) {
      text += trace_.empty()
                  ? "\n  for a reproducer, keep the trace with -o TRACE, and give it to 'refcl extract'"
                  : fmt::format("\n  for a reproducer: refcl extract {} {} -o DIR", trace_, *totals.first_driver_fault);
    }
    print_message(text);
  }

 private:
  // The finding follows in full.
  static std::string brief(const Judgement& judgement) {
    return fmt::format("command {}, {}, has undefined behaviour", judgement.index, judgement.name);
  }

  const std::string trace_;
  std::map<std::pair<Verdict, std::string>, std::uint64_t> seen_;
  std::uint64_t left_out_ = 0;
};

}  // namespace

void Totals::add(const Judgement& judgement) {
  constexpr std::size_t kMostDrivers = 8;
  ++commands;
  ++by_verdict[static_cast<std::size_t>(judgement.verdict)];
  if (drivers.size() < kMostDrivers) drivers.insert(judgement.driver);
  if (is_error(judgement.verdict) && !first_error) first_error = judgement;
  if (judgement.verdict == Verdict::driver_differs && !first_driver_fault) first_driver_fault = judgement.index;
}

std::string Totals::counts() const {
  std::string text = counted(commands, "command");
  for (const std::string& driver : drivers) text += (driver == *drivers.begin() ? " on " : " and ") + driver;
  const char* separator = ": ";
  for (std::size_t verdict = 0; verdict < by_verdict.size(); ++verdict) {
    if (by_verdict[verdict] != 0)
      text += fmt::format("{}{} {}", std::exchange(separator, ", "), by_verdict[verdict], kVerdictNames[verdict]);
  }
  return text;
}

std::string Totals::conclusion() const {
  if (first_error) {
    return fmt::format("the first to go wrong is command {}, {}, and the fault is the {}", first_error->index,
                       first_error->name,
                       first_error->verdict == Verdict::driver_differs ? "driver's" : "application's");
  }
  const std::uint64_t open = of(Verdict::not_judged);
  if (open != 0) return fmt::format("found no fault, but {} could not be judged", counted(open, "command"));
  return "found no fault in the driver or in the application";
}

ReportFile::ReportFile(std::string path) : path_(std::move(path)), file_(path_) { write(""); }

void ReportFile::write(std::string_view text) {
  if (!(file_ << text << std::flush))
    throw cli::UsageError("cannot write the report '{}': {}", path_, std::strerror(errno));
}

std::vector<std::string> details_of(const Difference& difference) {
  std::vector<std::string> lines = describe(difference, "on the driver", "on refcl");
  for (std::string& line : lines) line = printable(line);
  return lines;
}

std::vector<std::string> details_of(const check::Finding& finding) {
  const std::string text = check::to_text(finding);
  std::istringstream stream(text.substr(text.find(' ') + 1));  // without the severity
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::vector<std::string> details_of(const Judgement& judgement) {
  std::vector<std::string> lines;
  for (const check::Finding& finding : judgement.findings)
    std::ranges::move(details_of(finding), std::back_inserter(lines));
  for (const Difference& difference : judgement.differences)
    std::ranges::move(details_of(difference), std::back_inserter(lines));
  std::ranges::transform(judgement.notes, std::back_inserter(lines), printable);
  return lines;
}

std::unique_ptr<Report> text_report(const std::string& trace) { return std::make_unique<TextReport>(trace); }

}  // namespace refcl::oracle
