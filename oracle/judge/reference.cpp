#include "oracle/judge/reference.hpp"

#include <algorithm>
#include <cstring>

#include "compiler/abi/check.hpp"
#include "oracle/judge/groups_in_turn.hpp"
#include "oracle/judge/varied_workers.hpp"
#include "oracle/trace/includes.hpp"
#include "runtime/check/kernel/byte_states.hpp"
#include "runtime/check/kernel/launch_marks.hpp"
#include "runtime/check/launch/kernel_checker.hpp"
#include "runtime/check/screen/atomic_updates.hpp"
#include "runtime/profile/profile_text.hpp"
#include "support/findings/demangle.hpp"
#include "support/guarded.hpp"
#include "support/settings/settings.hpp"

namespace refcl::oracle {
namespace {

using Purpose = Devices::Purpose;

// Experiments get vector code once they have taken this long, which is about twice what generating it does.
constexpr std::chrono::milliseconds kTimeOfVectorizing(300);
constexpr std::size_t kMostTimedKernels = 1 << 12;

// A kernel may count on the driver's limit.
trace::Sizes likely_local_size(const trace::Launch& launch) {
  static const Profile usual = load_profile("cpu");
  Profile profile = usual;
  profile.max_work_group_size = std::clamp<std::uint64_t>(launch.max_group_size, 1, usual.max_work_group_size);
  trace::Sizes global = {1, 1, 1};
  std::copy_n(launch.global.begin(), launch.dimensions, global.begin());
  return default_local_size(global, profile, true);
}

FindingKinds bounds_only() {
  FindingKinds kinds;
  kinds.add(FindingKind::out_of_bounds);
  return kinds;
}

Runs runs_of(const check::ByteSet& bytes) {
  Runs runs;
  bytes.for_each_run([&](std::size_t begin, std::size_t end) { runs.append(begin, end); });
  return runs;
}

Runs blank_bytes_among(const Runs& bytes, const Storage& storage) {
  Runs blank;
  const std::uint8_t* const states = bytes.empty() ? nullptr : check::kernel::states_unless_written(storage);
  if (states == nullptr) return blank;
  for (const auto [from, to] : bytes.runs()) {
    const std::uint8_t* const end = states + to;
    for (const std::uint8_t* at = states + from; at != end;) {
      const auto* first = std::find(at, end, abi::check::kUnwritten);
      at = std::find_if(first, end, [](std::uint8_t state) { return state != abi::check::kUnwritten; });
      blank.append(first - states, at - states);
    }
  }
  return blank;
}

// Only a store leaves a mark.
std::string marks_in(const Storage& storage, const Usage& usage) {
  const Runs changed = usage.written | usage.atomic;
  if (changed.empty()) return {};
  const std::string_view marks(reinterpret_cast<const char*>(check::kernel::marks_of(storage)), storage.size());
  const auto has_mark = [&](const Runs::Run& run) {
    return marks.substr(run.begin, run.end - run.begin).find_first_not_of('\0') != std::string_view::npos;
  };
  return std::ranges::any_of(changed.runs(), has_mark) ? std::string(marks) : std::string();
}

// An element may be judged together with the rest of its word.
bool is_near_a_difference(const Storage& storage, std::string_view recorded, std::size_t begin, std::size_t end) {
  constexpr std::size_t kWord = 8;
  begin -= std::min(begin, kWord);
  end = std::min(end + kWord, recorded.size());
  return begin < end && std::memcmp(storage.data() + begin, &recorded[begin], end - begin) != 0;
}

bool can_explain_a_difference(const check::Finding& finding) {
  return finding.kind == FindingKind::undefined_result || finding.kind == FindingKind::aliasing ||
         finding.kind == FindingKind::uninitialized;
}

std::vector<Runs> bytes_explained_by(const std::string& site, const check::LaunchMarks& marks,
                                     const std::vector<Ref<Storage>>& storages) {
  std::vector<std::vector<Runs::Run>> unsorted(storages.size());
  for (const auto& explained : marks.explained) {
    const auto storage = std::ranges::find(storages, explained.storage);
    if (explained.site == site && storage != storages.end())
      unsorted[storage - storages.begin()].push_back({explained.begin, explained.end});
  }
  std::vector<Runs> bytes(storages.size());
  for (std::size_t block = 0; block < bytes.size(); ++block) bytes[block] = Runs::of(std::move(unsorted[block]));
  return bytes;
}

std::vector<Offer> offers_of(const Interleaving::Operands& operands, const ReplayDevice& replay_device,
                             const trace::Command& command, const CommandReplay& replay) {
  std::vector<Offer> offers;
  for (std::size_t block = 0; block < command.blocks.size() && !operands.empty(); ++block) {
    const Ref<Storage> storage = storage_of(replay_device, command.blocks[block], replay.handle_of(block));
    for (const auto [address, bits] : operands) {
      const std::uint64_t offset = address - reinterpret_cast<std::uintptr_t>(storage->data());
      if (offset < storage->size()) offers.push_back({block, offset, bits});
    }
  }
  std::ranges::sort(offers);
  offers.erase(std::ranges::unique(offers).begin(), offers.end());
  return offers;
}

// The compiler saw the included files in place, so it cannot show their lines.
void quote_source(std::optional<check::SourceLocation>& location, const trace::Program& program) {
  if (!location || program.units.size() != 1 || program.units[0].form != trace::Unit::Form::source) return;
  location->quote(trace::line_of(program.units[0].text, location->file, location->line));
}

struct Findings final : check::FindingSink {
  void report(const std::string& site, check::Finding finding) override {
    ++count;
    const unsigned line = finding.location ? finding.location->line : 0;
    if (finding.severity != check::Severity::error && !can_explain_a_difference(finding)) return;
    check::demangle_names(finding);
    if (environment().settings.suppressions.covers(finding)) {
      if (finding.severity == check::Severity::error) has_suppressed_error = true;
      return;
    }
    by_place.with_lock([&](auto& known) { known.try_emplace({line, site}, std::move(finding)); });
  }

  Guarded<std::map<std::pair<unsigned, std::string>, check::Finding>> by_place;
  std::atomic<std::uint64_t> count = 0;
  std::atomic<bool> has_suppressed_error = false;
};

bool may_choose_groups(const trace::Launch& launch, const compiler::Kernel& kernel) {
  return launch.local[0] == 0 && kernel.sees_its_group && !kernel.required_group_size &&
         !kernel.required_sub_group_count;
}

// Vector code gives the bits of scalar code, but has no order of work-items, runs none singly, and lets no results
// meet.
bool may_run_in_tiles(const Outcome& outcome, const Experiment& experiment) {
  return !outcome.has_atomics && !experiment.order && !experiment.variation.is_lenient &&
         (experiment.focus == nullptr || !experiment.focus->is_by_item) && experiment.layout == outcome.layout &&
         !outcome.has_suppressed_error;
}

}  // namespace

trace::Sizes first_local_size(const trace::Launch& launch, const compiler::Kernel& kernel) {
  return may_choose_groups(launch, kernel) ? likely_local_size(launch)
                                           : kernel.required_group_size.value_or(launch.local);
}

std::vector<Parameter> parameters_of(const compiler::Kernel& kernel) {
  std::vector<Parameter> parameters;
  parameters.reserve(kernel.arguments.size());
  for (const compiler::Argument& argument : kernel.arguments)
    parameters.push_back({argument.name, argument.base_type_name});
  return parameters;
}

std::string bytes_in(const Storage& storage, Runs::Run stretch) {
  return {reinterpret_cast<const char*>(storage.data()) + stretch.begin, stretch.end - stretch.begin};
}

Usage usage_of(const Storage& storage, const check::Footprint& footprint, const Runs& blank) {
  Usage usage;
  for (const check::Touched& touched : footprint) {
    if (touched.storage.get() != &storage) continue;
    usage.read = usage.read | runs_of(touched.read);
    usage.written = usage.written | runs_of(touched.written);
    usage.atomic = usage.atomic | runs_of(touched.atomic);
  }
  const Runs may_have_changed = (blank & usage.read) | usage.written | usage.atomic;
  usage.blank = (blank - may_have_changed) | blank_bytes_among(may_have_changed, storage);
  return usage;
}

void mark_written(const Storage& storage, const Runs& bytes) {
  for (const auto [begin, end] : bytes.runs())
    check::kernel::mark_written(storage, Region::linear(storage.data() + begin, end - begin));
}

abi::check::Marks Outcome::marks_of(const Output& output, std::uint64_t index) const {
  if (marks[output.block].empty()) return 0;
  abi::check::Marks all = 0;
  for (const char mark : output.in(marks).substr(index * output.type.size, output.type.size)) all |= mark;
  return all;
}

bool Outcome::has_mark(abi::check::Marks mark) const {
  const auto has = [&](auto marks) { return (marks & mark) != 0; };
  return std::ranges::any_of(steering, has) ||
         std::ranges::any_of(marks, [&](const std::string& block) { return std::ranges::any_of(block, has); });
}

Outcome Reference::check(const Case& subject) {
  const trace::Command& command = subject.step.command;
  ReplayDevice& replay_device = devices_.get(Purpose::check, command.launch.sub_group_size);
  if (command.is_launch()) return check_launch(subject, replay_device, std::nullopt);
  CommandReplay replay(replay_device, command, nullptr, subject.before);
  replay.run({});
  return {.after = replay.results(),
          .usage = usage_of_transfer(command, subject.blank),
          .marks = trace::Snapshot(command.blocks.size()),
          .steering = std::vector<abi::check::Marks>(command.blocks.size())};
}

Outcome Reference::check(const Case& subject, const Layout& layout) {
  ReplayDevice& replay_device = devices_.get(Purpose::check_layout, layout.sub_group_size);
  replay_device.forget(subject.step);
  return check_launch(subject, replay_device, layout);
}

Outcome Reference::check_launch(const Case& subject, ReplayDevice& replay_device, const std::optional<Layout>& layout) {
  const trace::Command& command = subject.step.command;
  Outcome outcome = {.executable = replay_device.executable(subject.reader, subject.step)};
  if (outcome.executable->has_variables) ++outcome.executable->launches;
  CommandReplay replay(replay_device, command, outcome.executable->program.get(), subject.before);
  std::vector<Ref<Storage>> storages;
  for (std::size_t index = 0; index < command.blocks.size(); ++index) {
    const Storage& storage =
        *storages.emplace_back(storage_of(replay_device, command.blocks[index], replay.handle_of(index)));
    mark_written(storage, Runs(0, storage.size()) - subject.blank[index]);
  }
  const compiler::Kernel& kernel = kernel_of(replay);
  outcome.parameters = parameters_of(kernel);
  outcome.may_choose_groups = may_choose_groups(command.launch, kernel);
  outcome.needs_uniform_groups = kernel.needs_uniform_groups;
  outcome.layout = layout.value_or(Layout{first_local_size(command.launch, kernel), command.launch.sub_group_size});
  if (kernel.required_group_size) outcome.layout.local = *kernel.required_group_size;

  Findings found;
  check::Footprint footprint;
  check::LaunchMarks marks;
  marks.note_writer = [&](const Storage& storage, std::size_t begin, std::size_t end, std::uint64_t group,
                          std::uint32_t item) {
    const auto block =
        static_cast<std::size_t>(std::ranges::find(storages, &storage, &Ref<Storage>::get) - storages.begin());
    if (block < storages.size() && is_near_a_difference(storage, subject.after[block], begin, end))
      outcome.writers.add(block, begin, end, group, item);
  };
  VariedRun varied = {{.max_sub_group_size = outcome.layout.max_sub_group_size}};
  Devices::launch(replay_device, replay, outcome.layout.local, [&](KernelCommand& launch, Workers& workers) {
    outcome.writers = Writers(launch.launch(), !kernel.sees_its_group);
    outcome.has_atomics = launch.code() != nullptr && check::screen::has_atomics(launch);
    GroupsInTurn in_turn(Devices::threads());
    VariedWorkers varied_workers(outcome.has_atomics ? in_turn : workers, varied);
    footprint = check::KernelChecker(FindingKinds::all(), found).run(launch, varied_workers, 0, &marks);
    outcome.runs_in_turn = outcome.has_atomics && !in_turn.has_overlapped();
  });
  outcome.time = varied.time();
  outcome.has_suppressed_error = found.has_suppressed_error;
  if (outcome.has_suppressed_error) outcome.writers = {};

  outcome.reports = found.count;
  outcome.after = replay.results();
  for (std::size_t block = 0; block < storages.size(); ++block) {
    const Storage& storage = *storages[block];
    outcome.marks.push_back(
        marks_in(storage, outcome.usage.emplace_back(usage_of(storage, footprint, subject.blank[block]))));
    outcome.steering.push_back(marks.steering_of(storage));
  }
  found.by_place.with_lock([&](auto& findings) {
    for (auto& [site, finding] : findings) {
      quote_source(finding.location, outcome.executable->recipe);
      for (check::Note& note : finding.notes) quote_source(note.location, outcome.executable->recipe);
      if (finding.severity == check::Severity::error) {
        outcome.findings.push_back(std::move(finding));
      } else if (finding.kind == FindingKind::uninitialized) {
        outcome.unset_stores.push_back(std::move(finding));
      } else {
        outcome.warnings.push_back({std::move(finding), bytes_explained_by(site.second, marks, storages)});
      }
    }
  });
  return outcome;
}

bool Reference::has_variables(const trace::Reader& reader, const trace::Step& step) {
  return devices_.get(Purpose::check, step.command.launch.sub_group_size).executable(reader, step)->has_variables;
}

Purpose Reference::purpose_for(const Case& subject, const Outcome& outcome, const Experiment& experiment) {
  const trace::Launch& launch = subject.step.command.launch;
  if (scalar_times_.size() > kMostTimedKernels) scalar_times_.clear();
  // For tests, _REFCL_LANES is 1 for scalar code, and from 3 up for vector code.
  const unsigned lanes = environment().settings.lanes;
  const bool is_worth_it =
      lanes != 0 ? lanes >= 3 : scalar_times_[{launch.program, launch.kernel}] + outcome.time >= kTimeOfVectorizing;
  const bool uses_tiles = is_worth_it && may_run_in_tiles(outcome, experiment);
  if (is_relaxed(outcome.executable->recipe))
    return uses_tiles ? Purpose::vary_relaxed_in_tiles : Purpose::vary_relaxed;
  return uses_tiles ? Purpose::vary_in_tiles : Purpose::vary;
}

Trial Reference::run(const Case& subject, const Outcome& outcome, const Experiment& experiment) {
  const trace::Command& command = subject.step.command;
  ReplayDevice& replay_device =
      devices_.get(purpose_for(subject, outcome, experiment), experiment.layout.sub_group_size);
  const std::shared_ptr<Executable> executable = replay_device.executable(subject.reader, subject.step);
  replay_device.forget(subject.step);
  std::vector<Owned<cl_mem>> copies;
  copies.reserve(subject.windows.size());
  for (const Window& window : subject.windows)
    copies.push_back(window.before->copy(replay_device.context(), command.blocks[copies.size()]));
  cl_program program = executable->program.get();
  CommandReplay replay = copies.empty() ? CommandReplay(replay_device, command, program, subject.before)
                                        : CommandReplay(replay_device, command, program, copies);
  VariedRun varied = {experiment.variation};
  varied.variation.max_sub_group_size = experiment.layout.max_sub_group_size;
  Findings found;
  Interleaving::Operands operands;
  Devices::launch(replay_device, replay, experiment.layout.local, [&](KernelCommand& launch, Workers& workers) {
    check::KernelChecker checker(bounds_only(), found);
    if (const std::optional<Order>& order = experiment.order) {
      Interleaving interleaving(*order);
      const Interleaving::Scope scope(interleaving);
      VariedWorkers varied_workers(interleaving, varied);
      checker.run(launch, varied_workers, order->seed);
      operands = interleaving.take_operands();
      return;
    }
    GroupsInTurn in_turn(Devices::threads());
    VariedWorkers varied_workers(outcome.runs_in_turn ? in_turn : workers, varied, experiment.focus);
    if (experiment.focus == nullptr || !experiment.focus->is_by_item) {
      checker.run(launch, varied_workers);
      return;
    }
    abi::Launch single_items = launch.launch();
    single_items.local_size = {1, 1, 1};
    single_items.group_count = single_items.global_size;
    checker.run_exactly(launch, single_items, varied_workers, nullptr);
  });
  if (may_run_in_tiles(outcome, experiment))
    scalar_times_[{command.launch.program, command.launch.kernel}] += varied.time();
  trace::Snapshot results = copies.empty() ? replay.results() : trace::Snapshot();
  for (std::size_t block = 0; block < copies.size(); ++block)
    results.push_back(
        bytes_in(*storage_of(replay_device, command.blocks[block], copies[block].get()), subject.windows[block].bytes));
  return {std::move(results), varied.observations(),
          found.by_place.with_lock([](const auto& known) { return !known.empty(); }),
          offers_of(operands, replay_device, command, replay)};
}

}  // namespace refcl::oracle
