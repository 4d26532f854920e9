// Finds out whether a launch shows a driver's fault. It is checked on refcl, recorded on the driver, and judged, each
// in a process of its own, since a changed kernel may never end and a driver may crash.
#pragma once

#include <array>
#include <filesystem>

#include "cli/oracle/judging.hpp"
#include "cli/support/driver.hpp"
#include "cli/support/process.hpp"
#include "oracle/reduce/candidate.hpp"
#include "oracle/reduce/survey.hpp"

namespace refcl::cli {

// For the check, the run on the driver, and the judging.
using StepTimes = std::array<Seconds, 3>;

struct Trial {
  bool shows_fault() const { return objection.empty(); }

  std::string objection = {};  // why it does not
  oracle::Survey survey = {};
  std::uint64_t command = 0;  // the launch's number in the recording
  StepTimes times = {};
};

// Thread-safe, if each call has a folder of its own.
class Trials {
 public:
  // The drivers' caches go into `scratch`, as no program will be built again.
  Trials(const Driver& driver, unsigned device, const JudgeOptions& judge, const std::filesystem::path& scratch);

  static std::string recording_in(const std::filesystem::path& folder) { return folder / "recorded.trace"; }

  // `earlier` is the survey of the launch that it was made from, if any. Throws Interrupted.
  Trial run(const oracle::Candidate& candidate, const oracle::Survey* earlier, const std::filesystem::path& folder,
            const StepTimes& limits) const;

  // Writes the C program of a recorded launch. Throws UsageError.
  void extract(const std::string& recording, std::uint64_t command, const std::filesystem::path& folder) const;

 private:
  const Driver driver_;
  const unsigned device_;
  const JudgeOptions judge_;
  Variables for_judge_;
  Variables for_driver_;
};

}  // namespace refcl::cli
