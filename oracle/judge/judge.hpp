// Gives each command of a trace its verdict.
#pragma once

#include "oracle/judge/investigation.hpp"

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

// Each step of the trace, in order, goes to one of its functions.
class Judge {
 public:
  Judge(const trace::Reader& reader, const Tolerance& tolerance) : reader_(reader), tolerance_(tolerance) {}

  Judgement judge(const trace::Step& step);

  // For a step that is of no interest. Only its effect on a program's variables is kept.
  void pass_over(const trace::Step& step, const trace::Step& wanted);

  // Throws trace::Obstacle.
  Reproducer reproduce(const trace::Step& step);

 private:
  void judge(const Case& subject, Judgement& judgement, Reproducer* reproducer);

  const trace::Reader& reader_;
  const Tolerance tolerance_;
  Reference& reference_ = *std::make_unique<Reference>().release();  // observers last as long as the process
  History history_;
};

}  // namespace refcl::oracle
