#include "cli/reduce/trial.hpp"

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/oracle/recording.hpp"
#include "cli/support/installation.hpp"
#include "oracle/trace/writer.hpp"
#include "support/exit_status.hpp"
#include "support/journal.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;

std::string contents_of(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(contents).str();
}

std::string last_words(const Finished& finished) {
  constexpr std::string_view kPrefix = "refcl: ";
  const std::size_t start = finished.errors.find(kPrefix);
  if (start == std::string::npos) return "";
  const std::string rest = finished.errors.substr(start + kPrefix.size());
  return " (" + rest.substr(0, rest.find('\n')) + ")";
}

}  // namespace

Trials::Trials(const Driver& driver, unsigned device, const JudgeOptions& judge, const fs::path& scratch)
    : driver_(driver),
      device_(device),
      judge_(judge),
      for_judge_(variables_for_judge()),
      for_driver_(Variables::inherited()) {
  for (Variables* variables : {&for_judge_, &for_driver_}) {
    variables->set("XDG_CACHE_HOME", scratch.string());
    variables->unset("REFCL_CACHE");
    variables->unset(kOracleJournalVariable);
  }
}

Trial Trials::run(const oracle::Candidate& candidate, const oracle::Survey* earlier, const fs::path& folder,
                  const StepTimes& limits) const {
  const std::string trace = folder / "candidate.trace";
  const std::string recording = recording_in(folder);
  const std::string answer = folder / "answer";
  Trial trial;
  std::size_t steps = 0;
  const auto step = [&](const std::vector<std::string>& words, const Variables& variables) {
    const Finished finished = run_process(words, variables, {limits[steps]});
    trial.times[steps++] = finished.duration;
    return finished;
  };
  fs::create_directories(folder);
  candidate.write(trace);

  const Finished surveyed = step(judge_.words({.trace = trace, .survey = answer}), for_judge_);
  if (!surveyed.succeeded()) return {"its check on refcl " + surveyed.ending() + last_words(surveyed)};
  trial.survey = oracle::Survey::decode(contents_of(answer));
  if (!trial.survey.objection.empty()) return {trial.survey.objection};
  if (earlier != nullptr && !trial.survey.may_follow(*earlier)) return {"it has a new warning, or no effect"};

  trace::Writer::create(recording);
  Variables variables = for_driver_;
  select_recorder(variables, driver_.library, recording);
  const Finished replayed =
      step({installed_file(kReplayProgram), driver_.platform, std::to_string(device_), trace, "0", "0", ""}, variables);
  if (!replayed.succeeded()) return {"its run on the driver " + replayed.ending() + last_words(replayed)};

  fs::remove(answer);
  const Finished judged =
      step(judge_.words({.trace = recording, .report = answer, .only = "*", .jobs = 1}), for_judge_);
  if (judged.cause != Finished::Cause::exit || !fs::exists(answer))
    return {"its judging " + judged.ending() + last_words(judged)};
  const auto verdict = nlohmann::json::parse(contents_of(answer), nullptr, /*allow_exceptions=*/false);
  const std::string kind = verdict.is_object() ? verdict.value("kind", "") : "same";
  if (kind != "driver-differs")
    return {fmt::format("when it is run again on {}, its verdict is {}", driver_.platform, kind)};
  trial.command = verdict["command"];
  return trial;
}

void Trials::extract(const std::string& recording, std::uint64_t command, const fs::path& folder) const {
  const Finished finished =
      run_process(judge_.words({.trace = recording, .command = command, .folder = folder}), for_judge_, {});
  if (!finished.succeeded())
    throw UsageError("the writing of the C program {}{}", finished.ending(), last_words(finished));
}

}  // namespace refcl::cli
