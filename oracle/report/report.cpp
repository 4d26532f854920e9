// What the reports share: the totals, the file, and the lines that explain a verdict.
#include "oracle/report/report.hpp"

#include <fmt/core.h>

#include <cstring>
#include <sstream>

#include "support/exit_status.hpp"
#include "support/findings/finding_views.hpp"

namespace refcl::oracle {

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
  if (!caveat.empty()) {
    return fmt::format("no command that was judged went wrong, but {}{}", caveat,
                       open == 0 ? "" : fmt::format(", and {} could not be judged", counted(open, "command")));
  }
  if (open != 0) return fmt::format("found no fault, but {} could not be judged", counted(open, "command"));
  return "found no fault in the driver or in the application";
}

ReportFile::ReportFile(std::string path) : path_(std::move(path)), file_(path_) { write(""); }

void ReportFile::write(std::string_view text) {
  if (!(file_ << text << std::flush))
    throw UsageError("cannot write the report '{}': {}; name another file with --report", path_, std::strerror(errno));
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
