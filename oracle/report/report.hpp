// The views of a comparison. Each takes the judgements as they come, and keeps none.
#pragma once

#include <fstream>
#include <memory>
#include <set>

#include "oracle/judge/judge.hpp"

namespace refcl::oracle {

struct Totals {
  struct First {
    std::uint64_t index;
    std::string name;
  };

  std::uint64_t commands = 0;
  std::array<std::uint64_t, kVerdictNames.size()> by_verdict = {};
  std::uint64_t launches = 0;
  std::uint64_t launches_not_judged = 0;
  std::optional<First> first_driver_fault;
  std::optional<First> first_application_fault;
  std::set<std::string> drivers;
  std::optional<std::uint64_t> cut;       // as trace::Reader::cut
  std::optional<trace::Refusal> refusal;  // as trace::Reader::refusal
  std::string caveat;          // what went wrong outside the commands, such as "the application exited with status 3"
  std::uint64_t left_out = 0;  // the commands that --only or --shard did not take
  bool has_run_out_of_memory = false;
  std::string early_end;  // why the judging stopped, such as "the judging was interrupted"

  void add(const Judgement& judgement);
  std::uint64_t of(Verdict verdict) const { return by_verdict[static_cast<std::size_t>(verdict)]; }

  // The driver's, if it has one.
  const std::optional<First>& first_fault() const {
    return first_driver_fault ? first_driver_fault : first_application_fault;
  }

  // Why the trace has not passed, even without a fault. Empty if it has.
  std::string shortfall() const;

  // A sentence each.
  std::string counts() const;
  std::string conclusion() const;
};

class Report {
 public:
  virtual ~Report() = default;
  virtual void add(const Judgement& judgement) = 0;
  virtual void finish(const Totals& totals) = 0;
};

// Written through at once, so that a crash loses nothing. Throws UsageError.
class ReportFile {
 public:
  explicit ReportFile(std::string path, std::string_view option = "--report");
  void write(std::string_view text);

 private:
  const std::string path_;
  const std::string_view option_;
  std::ofstream file_;
};

// To standard error. `trace` is the trace's name, or empty if it is not kept.
std::unique_ptr<Report> text_report(const std::string& trace);
std::unique_ptr<Report> json_lines_report(const std::string& path);
std::unique_ptr<Report> html_report(const std::string& path, const std::string& trace, const trace::Reader& reader);
std::unique_ptr<Report> junit_report(const std::string& path, const std::string& suite, bool is_strict);

// All but its message, as lines without control characters.
std::vector<std::string> details_of(const Judgement& judgement);
std::vector<std::string> details_of(const Difference& difference);
std::vector<std::string> details_of(const check::Finding& finding);

}  // namespace refcl::oracle
