#include "oracle/judge/judge.hpp"

#include <fmt/format.h>

#include "oracle/judge/layouts.hpp"
#include "oracle/trace/validate.hpp"

namespace refcl::oracle {
namespace {

using trace::Obstacle;

Examination begin_examination(const trace::Step& step) {
  return {{.index = step.index,
           .name = trace::name_of(step.command),
           .kernel = step.command.launch.kernel,
           .driver = fmt::format("{} ({}, driver {})", step.device.name, step.device.platform, step.device.version),
           .launch = step.command.launch},
          std::vector<Usage>(step.command.blocks.size()),
          {},
          {},
          {}};
}

void conclude(Judgement& judgement, Verdict verdict, std::string summary) {
  judgement.verdict = verdict;
  judgement.summary = std::move(summary);
}

// Those whose values reached an element that differs. One that came by way of a branch or of memory may be from any.
std::vector<check::Finding> explaining_warnings(const Outcome& outcome, const Investigation& investigation) {
  std::vector<check::Finding> findings;
  for (const Warning& warning : outcome.warnings) {
    for (std::size_t block = 0; block < warning.stored.size(); ++block) {
      if ((warning.stored[block] & investigation.undefined[block]).empty()) continue;
      findings.push_back(warning.finding);
      break;
    }
  }
  if (findings.empty()) std::ranges::transform(outcome.warnings, std::back_inserter(findings), &Warning::finding);
  return findings;
}

// "3 elements whose value ...", for each reason why some are not judged.
std::vector<std::string> elements_not_judged(const Investigation& investigation) {
  std::vector<std::string> parts;
  for (auto excuse = static_cast<std::size_t>(Excuse::suppressed); excuse < kExcuseTexts.size(); ++excuse) {
    if (const std::uint64_t count = investigation.unexplained[excuse]; count != 0)
      parts.push_back(fmt::format("{} {}", counted(count, "element"), kExcuseTexts[excuse]));
  }
  return parts;
}

bool has_changed_source(const Case& subject) {
  const trace::Command& command = subject.step.command;
  if (command.is_launch() || command.operands[0].kind != trace::Operand::Kind::memory) return false;
  const std::size_t source = command.operands[0].block;
  return command.blocks[source].kind == trace::Block::Kind::host && subject.step.after[source].size != 0 &&
         subject.after[source] != subject.before[source];
}

// Bytes without a value are not compared, so those that a kernel has stored need a look of their own.
bool differs_in_unset_stores(const Case& subject, const Outcome& outcome) {
  if (outcome.unset_stores.empty()) return false;
  const trace::Snapshot& recorded = subject.after;
  for (std::size_t block = 0; block < recorded.size(); ++block) {
    const Runs stored = outcome.usage[block].blank & outcome.usage[block].written & Runs(0, recorded[block].size());
    for (const auto [begin, end] : stored.runs()) {
      if (recorded[block].compare(begin, end - begin, outcome.after[block], begin, end - begin) != 0) return true;
    }
  }
  return false;
}

void conclude_from(const Investigation& investigation, const Outcome& outcome, Judgement& judgement) {
  if (judgement.differences.empty() && investigation.reasons.empty() && investigation.allows_all() &&
      outcome.unset_stores.empty())
    return;
  std::vector<std::string_view> reasons;
  reasons.reserve(investigation.reasons.size());
  for (const Freedom freedom : investigation.reasons) reasons.push_back(text_of(freedom));
  if (!reasons.empty())
    judgement.notes.push_back(
        fmt::format("{}allowed by: {}", investigation.allows_all() ? "" : "the rest is ", fmt::join(reasons, "; ")));
  if (investigation.is_reordered)
    judgement.notes.emplace_back("atomics decide the order of these values, so the driver's were put in refcl's order");
  if (investigation.count(Excuse::undefined) != 0) judgement.findings = explaining_warnings(outcome, investigation);
  std::ranges::copy(outcome.unset_stores, std::back_inserter(judgement.findings));
  const std::string not_judged = fmt::format("{}", fmt::join(elements_not_judged(investigation), ", and "));

  if (investigation.wrong() != 0) {
    conclude(judgement, Verdict::driver_differs, "has a wrong result on the driver");
    if (investigation.experiments > 1) {
      judgement.notes.push_back(fmt::format("refcl ran it in {} other ways, and none accounts for the driver's values",
                                            investigation.experiments));
    }
  } else if (!judgement.findings.empty()) {
    conclude(judgement, Verdict::application_undefined,
             "has undefined behaviour: " + judgement.findings.front().message);
  } else if (!not_judged.empty()) {
    return conclude(judgement, Verdict::not_judged, "cannot be judged: it differs in " + not_judged);
  } else {
    conclude(judgement, Verdict::allowed_difference, "differs within what the specification allows");
  }
  if (!not_judged.empty()) judgement.notes.push_back("not judged: " + not_judged);
}

// Where the order or the layout decides which bytes are written, the driver may have written others than refcl.
void forget_blank_bytes(const Investigation& investigation, Outcome& outcome) {
  for (std::size_t block = 0; block < outcome.usage.size(); ++block) {
    const bool may_differ = outcome.steering[block] != 0 ||
                            (!investigation.allows_all() &&
                             std::ranges::any_of(investigation.differences, [&](const Difference& difference) {
                               return difference.output.block == block;
                             }));
    if (may_differ) outcome.usage[block].blank = {};
  }
}

}  // namespace

std::string Judgement::message() const { return fmt::format("command {}, {}, {}", index, name, summary); }

Judgement Examination::conclude(std::vector<check::Finding> races) {
  std::ranges::move(races, std::back_inserter(errors));
  if (!errors.empty()) {
    judgement.findings = std::move(errors);
    judgement.notes.clear();
    if (!trouble.empty()) judgement.notes.push_back(trouble);
    if (trouble.empty() && judgement.differences.empty())
      judgement.notes.emplace_back("the results were the same this time");
    oracle::conclude(judgement, Verdict::application_undefined,
                     "has undefined behaviour: " + judgement.findings.front().message);
  }
  if (!layout_note.empty()) judgement.notes.push_back(layout_note);
  if (has_met_shortage && judgement.findings.empty()) {
    judgement.is_for_lack_of_memory = true;
    if (judgement.verdict == Verdict::not_judged) judgement.notes.push_back("it " + judgement.summary);
    oracle::conclude(judgement, Verdict::not_judged,
                     "cannot be judged: the judge ran out of memory or other resources");
  }
  return std::move(judgement);
}

bool Judge::has_variables(const trace::Step& step) try {
  return step.command.is_launch() && step.command.obstacle.empty() && reference_.has_variables(reader_, step);
} catch (const Obstacle&) {
  return false;
}

Examination Judge::examine(const trace::Step& step, const std::vector<Runs>& blank, bool wants_verdict) {
  const auto start = std::chrono::steady_clock::now();
  const std::uint64_t shortages = Devices::shortages();
  Examination examination = begin_examination(step);
  try {
    if (std::optional<Screening::Result> screened = screening_.confirm(step, blank)) {
      examination.usage = std::move(screened->usage);
      examination.judgement.differences = screened->investigation.differences;
      conclude_from(screened->investigation, {}, examination.judgement);
    } else {
      examine({reader_, step, reader_.before(step), reader_.after(step), blank}, wants_verdict, examination, nullptr);
    }
  } catch (const Obstacle& obstacle) {
    conclude(examination.judgement, Verdict::not_judged, fmt::format("cannot be judged: {}", obstacle.what()));
  }
  examination.has_met_shortage = Devices::shortages() != shortages;
  examination.judgement.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return examination;
}

Examination Judge::reproduce(const trace::Step& step, const std::vector<Runs>& blank, Reproducer& reproducer) {
  Examination examination = begin_examination(step);
  Case subject = {reader_, step, reader_.before(step), reader_.after(step), blank};
  examine(subject, true, examination, &reproducer);
  reproducer.before = std::move(subject.before);
  return examination;
}

void Judge::examine(const Case& subject, bool wants_verdict, Examination& examination, Reproducer* reproducer) {
  const trace::Step& step = subject.step;
  const std::string trouble = step.outcome == trace::Step::Outcome::complete ? ""
                              : step.outcome == trace::Step::Outcome::failed
                                  ? fmt::format("it failed on the driver with {}", error_name(step.error))
                                  : "it never finished on the driver, as the application crashed or was stopped";
  if (!step.command.obstacle.empty()) throw Obstacle(step.command.obstacle);
  if (has_changed_source(subject))
    throw Obstacle("the application changed or freed its source meanwhile; 'refcl check' says where");
  Outcome outcome = reference_.check(subject);
  const Layout first_layout = outcome.layout;
  const bool is_repeatable = !outcome.executable || outcome.executable->launches <= 1;
  if (reproducer != nullptr && !is_repeatable)
    throw Obstacle("it starts from what earlier launches left in its program's variables, which a trace does not hold");
  const bool needs_experiments = wants_verdict || has_blanks(outcome.usage);
  const bool may_experiment =
      reproducer != nullptr || (needs_experiments && outcome.findings.empty() && trouble.empty() && is_repeatable);
  const Investigation investigation =
      investigate_layouts(reference_, subject, outcome, {tolerance_, may_experiment, reproducer != nullptr});
  if (step.command.is_launch()) records_.add_full_check(step.command.launch, outcome);
  if (!differs_in_unset_stores(subject, outcome)) outcome.unset_stores.clear();
  forget_blank_bytes(investigation, outcome);
  if (reproducer != nullptr) {
    std::ranges::copy_if(
        investigation.expectations, std::back_inserter(reproducer->expectations), [&](const Expectation& expectation) {
          return step.after[expectation.output.block].size != 0 || (!trouble.empty() && step.command.moves_bytes());
        });
    if (outcome.executable) reproducer->program = outcome.executable->recipe;
  }

  Judgement& judgement = examination.judgement;
  judgement.differences = investigation.differences;
  if (!trouble.empty()) {
    conclude(judgement, Verdict::not_judged,
             fmt::format("cannot be judged: {}; on refcl it runs without a finding", trouble));
  } else if (!is_repeatable && !investigation.allows_all()) {
    conclude(judgement, Verdict::not_judged,
             "cannot be judged: it differs, but depends on its program's variables, which a trace does not hold");
  } else if (!investigation.allows_all() && outcome.executable && !outcome.executable->note.empty()) {
    conclude(judgement, Verdict::not_judged, "cannot be judged: it differs, but " + outcome.executable->note);
  } else {
    conclude_from(investigation, outcome, judgement);
  }
  examination.usage = std::move(outcome.usage);
  examination.errors = std::move(outcome.findings);
  examination.trouble = trouble;
  if (outcome.layout != first_layout)
    examination.layout_note = "refcl's values are those for " + describe(outcome.layout, step.command.launch);
}

}  // namespace refcl::oracle
