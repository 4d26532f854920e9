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

std::string last_words(const Finished& finished) {
  constexpr std::string_view kPrefix = "refcl: ";
  const std::size_t start = finished.errors.find(kPrefix);
  if (start == std::string::npos) return "";
  const std::string rest = finished.errors.substr(start + kPrefix.size());
  return " (" + rest.substr(0, rest.find('\n')) + ")";
}

Symptom wrong_result(const nlohmann::json& verdict) {
  std::string evidence;
  for (const nlohmann::json& difference : verdict["differences"]) {
    if (difference.value("unexplained", 0) == 0 || !evidence.empty()) continue;
    const auto text = [&](const char* name) {
      const nlohmann::json& value = difference["first"][name];
      return value.is_string() ? value.get<std::string>() : value.dump();
    };
    evidence = fmt::format("element {} of {} is {}, not {}", text("index"), difference.value("memory", ""),
                           text("driver"), text("refcl"));
  }
  return {Symptom::Kind::wrong_result, "", evidence};
}

}  // namespace

std::string contents_of(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(contents).str();
}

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
  select_driver(for_driver_, driver.library);
}

Finished Trials::run_on_driver(std::string_view program, const std::vector<std::string>& arguments, TimeLimit limit,
                               const Variables& variables) const {
  std::vector<std::string> words = {installed_file(program), driver_.platform, std::to_string(device_)};
  words.insert(words.end(), arguments.begin(), arguments.end());
  limit.is_own_time = true;
  return run_process(words, variables, limit);
}

Finished Trials::run_on_driver(std::string_view program, const std::vector<std::string>& arguments,
                               TimeLimit limit) const {
  return run_on_driver(program, arguments, std::move(limit), for_driver_);
}

Trial Trials::run(const oracle::Candidate& candidate, const oracle::Survey* earlier, const fs::path& folder,
                  const StepTimes& limits) const {
  const std::string trace = folder / "candidate.trace";
  const std::string recording = folder / "recorded.trace";
  const std::string answer = folder / "answer";
  Trial trial = {.trace = trace};
  fs::create_directories(folder);
  candidate.write(trace);

  const Finished surveyed = run_process(judge_.words({.trace = trace, .survey = answer}), for_judge_, {limits[0]});
  trial.times[0] = surveyed.duration;
  if (!surveyed.succeeded()) return {"its check on refcl " + surveyed.ending() + last_words(surveyed)};
  trial.survey = oracle::Survey::decode(contents_of(answer));
  if (!trial.survey.objection.empty()) return {trial.survey.objection};
  if (earlier != nullptr && !trial.survey.may_follow(*earlier)) return {"it has a new warning, or no effect"};

  trace::Writer::create(recording);
  Variables variables = for_driver_;
  select_recorder(variables, driver_.library, recording);
  const std::vector<std::string> arguments = {trace, "0", "0", ""};
  const Finished replayed = run_on_driver(kReplayProgram, arguments, {limits[1]}, variables);
  trial.times[1] = replayed.duration;
  if (!replayed.succeeded()) {
    trial.symptom = Symptom::of(replayed, limits[1]);
    // The recorder is not the driver, so the first crash must also come without it.
    if (trial.symptom.kind == Symptom::Kind::crash && earlier == nullptr &&
        Symptom::of(run_on_driver(kReplayProgram, arguments, {limits[1]}), limits[1]) != trial.symptom)
      return {"it crashed the driver once, and not again without the recorder"};
    return trial.shows_fault() ? trial : Trial{"its run on the driver " + replayed.ending() + last_words(replayed)};
  }

  fs::remove(answer);
  const Finished judged = run_process(judge_.words({.trace = recording, .report = answer, .only = "*", .jobs = 1}),
                                      for_judge_, {limits[2]});
  trial.times[2] = judged.duration;
  if (judged.cause != Finished::Cause::exit || !fs::exists(answer))
    return {"its judging " + judged.ending() + last_words(judged)};
  const auto verdict = nlohmann::json::parse(contents_of(answer), nullptr, /*allow_exceptions=*/false);
  const std::string kind = verdict.is_object() ? verdict.value("kind", "") : "same";
  if (kind != "driver-differs")
    return {.objection = fmt::format("when it is run again on {}, its verdict is {}", driver_.platform, kind),
            .is_right = kind == "same" || kind == "allowed-difference"};
  trial.symptom = wrong_result(verdict);
  trial.trace = recording;
  trial.command = verdict["command"];
  return trial;
}

void Trials::extract(const Trial& trial, const fs::path& folder) const {
  const Finished finished =
      run_process(judge_.words({.trace = trial.trace, .command = trial.command, .folder = folder}), for_judge_, {});
  if (!finished.succeeded())
    throw UsageError("the writing of the C program {}{}", finished.ending(), last_words(finished));
}

}  // namespace refcl::cli
