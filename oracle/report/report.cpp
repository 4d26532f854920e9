// What the reports share: the totals, the file, and the lines that explain a verdict.
#include "oracle/report/report.hpp"

#include <fmt/format.h>

#include <cstring>
#include <sstream>

#include "support/error.hpp"
#include "support/exit_status.hpp"
#include "support/findings/finding_text.hpp"

namespace refcl::oracle {

void Totals::add(const Judgement& judgement) {
  constexpr std::size_t kMostDrivers = 8;
  ++commands;
  ++by_verdict[static_cast<std::size_t>(judgement.verdict)];
  if (drivers.size() < kMostDrivers) drivers.insert(judgement.driver);
  if (!judgement.kernel.empty()) ++launches;
  if (!judgement.kernel.empty() && judgement.verdict == Verdict::not_judged) ++launches_not_judged;
  has_run_out_of_memory |= judgement.is_for_lack_of_memory;
  auto& first = judgement.verdict == Verdict::driver_differs ? first_driver_fault : first_application_fault;
  if (is_error(judgement.verdict) && !first) first = {judgement.index, judgement.name};
}

std::string Totals::shortfall() const {
  if (!early_end.empty()) return early_end;
  if (has_run_out_of_memory)
    return "the judge ran out of memory or other resources; use fewer --jobs or a larger machine";
  if (cut) return "the trace is cut short";
  if (launches == 0 && refusal) {
    return fmt::format("the application launched no kernel, after {} returned {}", refusal->function,
                       error_name(static_cast<cl_int>(0U - refusal->error)));
  }
  if (commands == 0) return left_out != 0 ? "" : "the trace has no command; record a run that enqueues some";
  if (commands == of(Verdict::not_judged)) return "nothing was judged; the warnings say why";
  return launches != 0 && launches == launches_not_judged ? "no launch was judged; the warnings say why" : "";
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
  std::vector<std::string> gaps;
  if (!caveat.empty()) gaps.push_back(caveat);
  if (left_out != 0 && early_end.empty())
    gaps.push_back(fmt::format("only {} of the trace's {} {} chosen", commands, counted(commands + left_out, "command"),
                               commands == 1 ? "was" : "were"));
  if (launches_not_judged != 0) {
    gaps.push_back(
        fmt::format("{} of {} launch{} could not be judged", launches_not_judged, launches, launches == 1 ? "" : "es"));
  }
  if (const std::uint64_t others = of(Verdict::not_judged) - launches_not_judged; others != 0)
    gaps.push_back(fmt::format("{} of {} could not be judged", others, counted(commands - launches, "other command")));
  const std::string rest = fmt::format("{}", fmt::join(gaps, ", and "));
  const std::string reason = shortfall();

  std::vector<std::string> parts;
  if (first_driver_fault) {
    parts.push_back(fmt::format("the driver's first fault is in command {}, {}", first_driver_fault->index,
                                first_driver_fault->name));
  }
  if (first_application_fault) {
    parts.push_back(fmt::format("the application's first fault is in command {}, {}", first_application_fault->index,
                                first_application_fault->name));
  }
  if (parts.empty() && reason.empty()) {
    return gaps.empty() ? "found no fault in the driver or in the application"
                        : "no command that was judged went wrong, but " + rest;
  }
  if (!gaps.empty()) parts.push_back(rest);
  if (!reason.empty()) parts.push_back(reason);
  return fmt::format("{}{}", first_fault() ? "" : "no verdict: ", fmt::join(parts, "; "));
}

ReportFile::ReportFile(std::string path, std::string_view option)
    : path_(std::move(path)), option_(option), file_(path_) {
  write("");
}

void ReportFile::write(std::string_view text) {
  if (!(file_ << text << std::flush))
    throw UsageError("cannot write the report '{}': {}; name another file with {}", path_, std::strerror(errno),
                     option_);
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

}  // namespace refcl::oracle
