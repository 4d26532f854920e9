// Gives each command of a trace its verdict.
#pragma once

#include "oracle/judge/investigation.hpp"
#include "oracle/judge/screening.hpp"

namespace refcl::oracle {

enum class Verdict { same, allowed_difference, not_judged, application_undefined, driver_differs };

inline constexpr std::array<std::string_view, 5> kVerdictNames = {"same", "allowed-difference", "not-judged",
                                                                  "application-undefined", "driver-differs"};

constexpr std::string_view name_of(Verdict verdict) { return kVerdictNames[static_cast<std::size_t>(verdict)]; }
constexpr bool is_error(Verdict verdict) { return verdict >= Verdict::application_undefined; }

struct Judgement {
  std::uint64_t index = 0;
  std::string name;    // "clEnqueueReadBuffer", or "kernel 'blur'"
  std::string kernel;  // empty for a transfer
  std::string driver;
  trace::Launch launch;
  double seconds = 0;  // that the judging took
  Verdict verdict = Verdict::same;
  bool is_for_lack_of_memory = false;  // if it is not judged
  std::string summary;                 // follows the name in a sentence
  std::vector<check::Finding> findings;
  std::vector<Difference> differences;
  std::vector<std::string> notes;

  std::string message() const;
};

struct Reproducer {
  Judgement judgement;
  trace::Program program;
  trace::Snapshot before;
  std::vector<Expectation> expectations;
};

// All that can be said of a command without the others.
struct Examination {
  // Once, when its races with earlier commands are known. Only the usage is left afterwards.
  Judgement conclude(std::vector<check::Finding> races);

  Judgement judgement;                 // if there is no error
  std::vector<Usage> usage;            // as History::add takes it
  std::vector<check::Finding> errors;  // within the kernel
  std::string trouble;                 // why the driver has no results
  std::string layout_note;
  bool has_met_shortage = false;
};

// One job's. Each function takes the bytes of each block that have no value before the step.
class Judge {
 public:
  Judge(const trace::Reader& reader, const Tolerance& tolerance, KernelRecords& records)
      : reader_(reader), tolerance_(tolerance), records_(records) {}

  // Whether it is a launch of a program with variables. Each of those must be examined once, and in its turn.
  bool has_variables(const trace::Step& step);

  // Unless the verdict is wanted, only the usage is of any worth.
  Examination examine(const trace::Step& step, const std::vector<Runs>& blank, bool wants_verdict = true);

  // The judgement is left for the caller to fill in. Throws trace::Obstacle.
  Examination reproduce(const trace::Step& step, const std::vector<Runs>& blank, Reproducer& reproducer);

 private:
  void examine(const Case& subject, bool wants_verdict, Examination& examination, Reproducer* reproducer);

  const trace::Reader& reader_;
  const Tolerance tolerance_;
  KernelRecords& records_;
  Devices devices_;
  Reference reference_{devices_};
  Screening screening_{reader_, devices_, reference_, records_, tolerance_};
};

}  // namespace refcl::oracle
