// Finds out whether a launch shows a driver's fault. It is checked on refcl, recorded on the driver, and judged, each
// in a process of its own, since a changed kernel may never end and a driver may crash.
#pragma once

#include <array>
#include <filesystem>

#include "cli/oracle/judging.hpp"
#include "cli/reduce/symptom.hpp"
#include "cli/support/driver.hpp"
#include "cli/support/process.hpp"
#include "oracle/reduce/candidate.hpp"
#include "oracle/reduce/survey.hpp"

namespace refcl::cli {

// For the check, the run on the driver, and the judging. The limit on the driver is in its own time.
using StepTimes = std::array<Seconds, 3>;

struct Trial {
  bool shows_fault() const { return symptom.kind != Symptom::Kind::none; }

  std::string objection = {};  // why it does not
  bool is_right = false;       // the driver has run it, with a legal result
  oracle::Survey survey = {};
  Symptom symptom = {};
  std::string trace = {};     // a file in the trial's folder that has the launch
  std::uint64_t command = 0;  // its number there
  StepTimes times = {};
};

std::string contents_of(const std::filesystem::path& path);

// Thread-safe, if each call has a folder of its own.
class Trials {
 public:
  // The drivers' caches go into `scratch`, as no program will be built again.
  Trials(const Driver& driver, unsigned device, const JudgeOptions& judge, const std::filesystem::path& scratch);

  // `earlier` is the survey of the launch that it was made from, if any. Throws Interrupted.
  Trial run(const oracle::Candidate& candidate, const oracle::Survey* earlier, const std::filesystem::path& folder,
            const StepTimes& limits) const;

  // Writes the C program of a launch that shows a fault. Throws UsageError.
  void extract(const Trial& trial, const std::filesystem::path& folder) const;

  // Runs refcl-replay or refcl-fuzz on the driver's device, with no recorder. The limit is in its own time.
  Finished run_on_driver(std::string_view program, const std::vector<std::string>& arguments, TimeLimit limit) const;

 private:
  Finished run_on_driver(std::string_view program, const std::vector<std::string>& arguments, TimeLimit limit,
                         const Variables& variables) const;

  const Driver driver_;
  const unsigned device_;
  const JudgeOptions judge_;
  Variables for_judge_;
  Variables for_driver_;
};

}  // namespace refcl::cli
