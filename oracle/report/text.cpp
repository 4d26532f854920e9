// The report that people read in a terminal.
#include <fmt/core.h>

#include <map>

#include "oracle/report/report.hpp"
#include "support/log.hpp"
#include "support/shell_word.hpp"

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
    const bool has_obstacle = verdict == Verdict::not_judged && judgement.differences.empty();
    const std::pair kind(verdict, has_obstacle ? judgement.summary : judgement.name);
    if (seen_.size() == kMostKinds) seen_.clear();
    if (++seen_[kind] > (is_error(verdict) ? kErrorsShown : 1)) {
      ++left_out_;
      return;
    }
    std::string text = printable(fmt::format(
        "{}: {} [{}]", is_error(verdict) ? "error" : "warning",
        verdict == Verdict::application_undefined ? brief(judgement) : judgement.message(), name_of(verdict)));
    for (const std::string& line : details_of(judgement)) text += "\n  " + line;
    print_message(text);
  }

  void finish(const Totals& totals) override {
    if (totals.cut)
      print_message(
          fmt::format("warning: the trace is cut short after byte {}: the application was killed, or the file is "
                      "incomplete; all before that was judged",
                      *totals.cut));
    if (left_out_ != 0)
      print_message(
          fmt::format("left out {} like those above; --report lists every one", counted(left_out_, "finding")));
    if (totals.commands != 0) print_message(printable(totals.counts()));
    const bool is_untested = !totals.first_fault() && !totals.shortfall().empty();
    std::string text = (is_untested ? "error: " : "") + printable(totals.conclusion());
    if (totals.first_driver_fault) {
      text += trace_.empty() ? "\n  for a reproducer, keep the trace with -o TRACE, and give it to 'refcl extract'"
                             : fmt::format("\n  for a reproducer: refcl extract {} {} -o DIR", shell_word(trace_),
                                           totals.first_driver_fault->index);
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

std::unique_ptr<Report> text_report(const std::string& trace) { return std::make_unique<TextReport>(trace); }

}  // namespace refcl::oracle
