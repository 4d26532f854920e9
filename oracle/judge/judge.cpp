#include "oracle/judge/judge.hpp"

#include <fmt/core.h>

#include "oracle/trace/validate.hpp"

namespace refcl::oracle {
namespace {

using trace::Obstacle;

// The bytes of a block that any driver may have as it likes.
Runs meaningless_bytes(const trace::Command& command, std::size_t index, const Usage& usage) {
  const trace::Block& block = command.blocks[index];
  // The trace does not have what was around a mapping before its unmap.
  if (command.is_unmap()) return Runs(0, block.size) - usage.written;
  // The host may be writing the other bytes meanwhile.
  if (block.kind == trace::Block::Kind::svm && (block.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0 && command.is_launch())
    return usage.blank | (Runs(0, block.size) - (usage.written | usage.atomic));
  return usage.blank | mapped_bytes(block, true);
}

trace::Snapshot recorded_results(const Case& subject, const Outcome& outcome) {
  trace::Snapshot found = subject.reader.after(subject.step);
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (found[index].empty()) continue;
    const Runs meaningless = meaningless_bytes(subject.step.command, index, outcome.usage[index]);
    for (const auto [begin, end] : meaningless.runs())
      outcome.after[index].copy(&found[index][begin], end - begin, begin);
  }
  return found;
}

std::vector<Difference> differences_in(const Investigation& investigation, const Outcome& outcome,
                                       const trace::Snapshot& found) {
  std::vector<Difference> differences;
  for (const AllowedValues& allowed : investigation.allowed_values) {
    const Output& output = allowed.output();
    if (found[output.block].empty()) continue;
    const auto explains = [&](std::uint64_t index) { return allowed.explains(index); };
    if (auto difference = find_difference(output, output.in(outcome.after), output.in(found), explains))
      differences.push_back(*std::move(difference));
  }
  std::ranges::sort(differences, {}, [](const Difference& difference) {
    return std::pair(difference.unexplained == 0, difference.output.argument);
  });
  return differences;
}

// Without experiments.
std::vector<Difference> plain_differences(const Case& subject, const Outcome& outcome, const trace::Snapshot& found) {
  std::vector<Difference> differences;
  for (const Output& output : outputs_of(subject.step.command, outcome.parameters)) {
    if (found[output.block].empty()) continue;
    if (auto difference =
            find_difference(output, output.in(outcome.after), output.in(found), [](auto) { return false; }))
      differences.push_back(*std::move(difference));
  }
  return differences;
}

Expectation expectation_for(const AllowedValues& allowed, const Case& subject, const Outcome& outcome,
                            const trace::Snapshot& found) {
  const Output& output = allowed.output();
  const Envelope& envelope = allowed.steadiest();
  const std::string reference(output.in(outcome.after));
  Expectation expectation = {output, envelope.type(), reference, reference, reference, envelope.allowance().count};
  const ElementType& type = expectation.type;
  const Runs meaningless = meaningless_bytes(subject.step.command, output.block, outcome.usage[output.block]);
  for (std::uint64_t index = 0; index < envelope.count(); ++index) {
    const std::uint64_t at = index * type.size;
    auto [low, high] = envelope.bounds(index);
    // What the judge lets pass must not fail here.
    if (!found[output.block].empty() && allowed.explains(at / output.type.size) &&
        !type.is_nan(type.bits_at(reference, index))) {
      const std::uint64_t rank = type.rank(type.bits_at(output.in(found), index));
      if (allowed.explains((at + type.size - 1) / output.type.size))
        std::tie(low, high) = std::pair(std::min(low, rank), std::max(high, rank));
    }
    if (output.is_padding(at / output.type.size) ||
        !meaningless.touching(output.offset + at, output.offset + at + type.size).empty()) {
      std::tie(low, high) = std::pair(0, type.highest_rank());
    }
    low = type.bits_of_rank(low);
    high = type.bits_of_rank(high);
    std::memcpy(&expectation.lowest[at], &low, type.size);
    std::memcpy(&expectation.highest[at], &high, type.size);
  }
  return expectation;
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : "; ") + item;
  return text;
}

Judgement begin_judgement(const trace::Step& step) {
  return {.index = step.index,
          .name = trace::name_of(step.command),
          .kernel = step.command.launch.kernel,
          .driver = fmt::format("{} ({}, driver {})", step.device.name, step.device.platform, step.device.version)};
}

void conclude(Judgement& judgement, Verdict verdict, std::string summary) {
  judgement.verdict = verdict;
  judgement.summary = std::move(summary);
}

void conclude_from(const Investigation& investigation, Judgement& judgement) {
  if (judgement.differences.empty()) return;
  if (!investigation.reasons.empty()) judgement.notes.push_back("allowed by: " + listed(investigation.reasons));
  if (judgement.differences.front().unexplained == 0)
    return conclude(judgement, Verdict::allowed_difference, "differs within what the specification allows");
  if (investigation.experiments > 1) {
    judgement.notes.push_back(
        fmt::format("refcl ran it in {} other legal ways, and the driver's values are outside them all",
                    investigation.experiments));
  }
  if (std::ranges::count(investigation.reasons, kOrderOfAtomics) != 0)
    judgement.notes.emplace_back(
        "refcl runs one work-group after another; check that the rest cannot come from groups that overlap");
  conclude(judgement, Verdict::driver_differs, "has a wrong result on the driver");
}

}  // namespace

std::string Judgement::message() const { return fmt::format("command {}, {}, {}", index, name, summary); }

Judgement Judge::judge(const trace::Step& step) {
  Judgement judgement = begin_judgement(step);
  try {
    judge({reader_, step, reader_.before(step), history_.blank_bytes(step)}, judgement, nullptr);
  } catch (const Obstacle& obstacle) {
    conclude(judgement, Verdict::not_judged, fmt::format("cannot be judged: {}", obstacle.what()));
  }
  if (reference_.take_shortage() && judgement.findings.empty()) {
    judgement.is_for_lack_of_memory = true;
    if (judgement.verdict == Verdict::not_judged) judgement.notes.push_back("it " + judgement.summary);
    conclude(judgement, Verdict::not_judged, "cannot be judged: the judge ran out of memory or other resources");
  }
  return judgement;
}

void Judge::pass_over(const trace::Step& step, const trace::Step& wanted) {
  const auto is_shared = [&](const trace::Block& block) {
    return block.began_blank && std::ranges::count(wanted.command.blocks, block.storage, &trace::Block::storage) != 0;
  };
  const trace::Command& command = step.command;
  if (step.process != wanted.process || !command.obstacle.empty()) return history_.add_unknown(step);
  if (!command.is_launch()) {
    history_.add(step, usage_of_transfer(command, history_.blank_bytes(step)));
    return;
  }
  try {
    // Only a run shows which bytes a kernel leaves blank, and what it leaves in its program's variables.
    const std::vector<Runs> blank = history_.blank_bytes(step);
    bool matters = command.launch.build == wanted.command.launch.build && reference_.has_variables(reader_, step);
    for (std::size_t index = 0; index < blank.size(); ++index)
      matters |= is_shared(command.blocks[index]) && !blank[index].empty();
    if (matters) {
      history_.add(step, reference_.check({reader_, step, reader_.before(step), blank}).usage);
      return;
    }
  } catch (const Obstacle&) {  // NOLINT(bugprone-empty-catch): it is as unknown as the others
  }
  history_.add_unknown(step);
}

Reproducer Judge::reproduce(const trace::Step& step) {
  Reproducer reproducer = {.judgement = begin_judgement(step)};
  Case subject = {reader_, step, reader_.before(step), history_.blank_bytes(step)};
  judge(subject, reproducer.judgement, &reproducer);
  reproducer.before = std::move(subject.before);
  return reproducer;
}

void Judge::judge(const Case& subject, Judgement& judgement, Reproducer* reproducer) {
  const trace::Step& step = subject.step;
  Outcome outcome;
  try {
    if (!step.command.obstacle.empty()) throw Obstacle(step.command.obstacle);
    outcome = reference_.check(subject);
  } catch (const Obstacle&) {
    history_.add_unknown(step);
    throw;
  }
  judgement.findings = std::move(outcome.findings);
  std::ranges::move(history_.add(step, outcome.usage), std::back_inserter(judgement.findings));
  const trace::Snapshot found = recorded_results(subject, outcome);
  const Executable* const executable = outcome.executable.get();
  const bool is_repeatable = executable == nullptr || !executable->has_variables || executable->launches == 1;
  const std::string trouble = step.outcome == trace::Step::Outcome::complete ? ""
                              : step.outcome == trace::Step::Outcome::failed
                                  ? fmt::format("it failed on the driver with {}", error_name(step.error))
                                  : "it never finished on the driver, as the application crashed or was stopped";

  if (reproducer != nullptr && !is_repeatable)
    throw Obstacle("it starts from what earlier launches left in its program's variables, which a trace does not hold");
  if (reproducer != nullptr || (judgement.findings.empty() && trouble.empty() && is_repeatable)) {
    const Investigation investigation =
        investigate(reference_, subject, outcome, found, tolerance_, reproducer != nullptr);
    judgement.differences = differences_in(investigation, outcome, found);
    if (judgement.findings.empty()) conclude_from(investigation, judgement);
    for (const AllowedValues& allowed : investigation.allowed_values) {
      const bool is_result =
          step.after[allowed.output().block].size != 0 || (!trouble.empty() && step.command.moves_bytes());
      if (reproducer != nullptr && is_result)
        reproducer->expectations.push_back(expectation_for(allowed, subject, outcome, found));
    }
    if (reproducer != nullptr && executable != nullptr) reproducer->program = executable->recipe;
  } else {
    judgement.differences = plain_differences(subject, outcome, found);
  }

  if (!judgement.findings.empty()) {
    if (!trouble.empty()) judgement.notes.push_back(trouble);
    if (trouble.empty() && judgement.differences.empty())
      judgement.notes.emplace_back("the results were the same this time");
    conclude(judgement, Verdict::application_undefined,
             "has undefined behaviour: " + judgement.findings.front().message);
  } else if (!trouble.empty()) {
    conclude(judgement, Verdict::not_judged,
             fmt::format("cannot be judged: {}; on refcl it runs without a finding", trouble));
  } else if (!is_repeatable && !judgement.differences.empty()) {
    conclude(judgement, Verdict::not_judged,
             "cannot be judged: it differs, but depends on its program's variables, which a trace does not hold");
  } else if (judgement.verdict == Verdict::driver_differs && executable != nullptr && !executable->note.empty()) {
    conclude(judgement, Verdict::not_judged, "cannot be judged: it differs, but " + executable->note);
  }
}

}  // namespace refcl::oracle
