#include "oracle/judge/reference.hpp"

#include <algorithm>

#include "compiler/abi/check.hpp"
#include "oracle/trace/includes.hpp"
#include "runtime/check/kernel/byte_states.hpp"
#include "runtime/check/kernel/launch_marks.hpp"
#include "runtime/check/launch/kernel_checker.hpp"
#include "runtime/core/context/compiler_checks.hpp"
#include "runtime/profile/profile_text.hpp"
#include "support/host.hpp"
#include "support/settings/settings.hpp"

namespace refcl::oracle {
namespace {

using trace::Block;

// It must take whatever any driver took.
Profile roomy_profile(std::uint64_t sub_group_size) {
  Profile profile = load_profile("cpu");
  for (const Limit& limit : limit_table()) {
    if (limit.key.find("max_") != std::string_view::npos || limit.key.ends_with("_mem_size"))
      profile.*limit.field = limit.most;
  }
  profile.svm_capabilities &= ~CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;  // a recorded pointer must not reach the judge's memory
  profile.max_compute_units = Platform::instance().threads();
  profile.max_work_group_size = kLargestGroup;
  profile.max_work_item_sizes.fill(kLargestGroup);
  profile.max_global_variable_size = std::uint64_t{1} << 30;
  if (sub_group_size != 0) profile.sub_group_size = static_cast<unsigned>(std::min(sub_group_size, kLargestGroup));
  return profile;
}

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

Runs blank_bytes_of(const Storage& storage) {
  Runs blank;
  const std::uint8_t* const states = check::kernel::states_of(storage);
  const std::uint8_t* const end = states + storage.size();
  for (const std::uint8_t* at = states; at != end;) {
    const auto* first = std::find(at, end, abi::check::kUnwritten);
    at = std::find_if(first, end, [](std::uint8_t state) { return state != abi::check::kUnwritten; });
    blank.append(first - states, at - states);
  }
  return blank;
}

std::string marks_in(const Storage& storage) {
  const std::string_view marks(reinterpret_cast<const char*>(check::kernel::marks_of(storage)), storage.size());
  return marks.find_first_not_of('\0') == std::string_view::npos ? std::string() : std::string(marks);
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
  for (std::size_t block = 0; block < bytes.size(); ++block) {
    std::ranges::sort(unsorted[block], {}, &Runs::Run::begin);
    for (const auto [begin, end] : unsorted[block]) bytes[block].append(begin, end);
  }
  return bytes;
}

Ref<Storage> storage_of(const ReplayDevice& replay_device, const Block& block, const void* handle) {
  if (block.kind == Block::Kind::svm)
    return static_cast<Context&>(*Lookup::find(replay_device.context(), Kind::context).object).svm().find(handle);
  return Ref(&static_cast<Memory&>(*Lookup::find(handle, Kind::memory).object).storage());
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

}  // namespace

// What the observer needs for the launch that is under way, and what it finds.
struct Reference::Launch final : check::FindingSink {
  Launch(FindingKinds kinds, const std::optional<Order>& order) : kinds(kinds), order(order) {}

  void report(const std::string& site, check::Finding finding) override {
    const unsigned line = finding.location ? finding.location->line : 0;
    if ((finding.severity != check::Severity::error && !can_explain_a_difference(finding)) ||
        environment().settings.suppressions.covers(finding)) {
      return;
    }
    findings.with_lock([&](auto& known) { known.try_emplace({line, site}, std::move(finding)); });
  }

  const FindingKinds kinds;
  const std::optional<Order> order;
  Guarded<std::map<std::pair<unsigned, std::string>, check::Finding>> findings;
  check::Footprint footprint;
  Interleaving::Operands operands;
  std::optional<check::LaunchMarks> marks;  // if they are wanted
};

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

Reference::Reference() { add_observer(*this); }

ReplayDevice& Reference::device_for(Purpose purpose, std::uint64_t sub_group_size) {
  const std::pair key(purpose, sub_group_size);
  if (const auto known = devices_.find(key); known != devices_.end()) return known->second;
  using enum compiler::Variation;
  const bool is_checked = purpose == Purpose::check || purpose == Purpose::check_layout;
  compiler::Checks checks = compiler_checks(is_checked ? FindingKinds::all() : bounds_only());
  checks.marks = is_checked;
  const compiler::Variation variation = std::array{none, layout, standard, relaxed}[static_cast<std::size_t>(purpose)];
  const Device& device = Platform::instance().add_device(roomy_profile(sub_group_size), checks, variation);
  return devices_.try_emplace(key, static_cast<cl_device_id>(device.handle()), true).first->second;
}

bool Reference::run_launch(CommandEvent& /*event*/, KernelCommand& command, Workers& workers) {
  check::KernelChecker checker(launch_->kinds, *launch_);
  if (const std::optional<Order>& order = launch_->order) {
    Interleaving interleaving(*order);
    const Interleaving::Scope scope(interleaving);
    checker.run(command, interleaving, order->seed);
    launch_->operands = interleaving.take_operands();
  } else {
    launch_->footprint = checker.run(command, workers, 0, launch_->marks ? &*launch_->marks : nullptr);
  }
  return true;
}

void Reference::note_outcome(cl_int code) {
  if (code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES || code == CL_MEM_OBJECT_ALLOCATION_FAILURE)
    has_shortage_ = true;
}

Outcome Reference::check(const Case& subject) {
  const trace::Command& command = subject.step.command;
  ReplayDevice& replay_device = device_for(Purpose::check, command.launch.sub_group_size);
  if (command.is_launch()) return check_launch(subject, replay_device, std::nullopt);
  CommandReplay replay(replay_device, command, nullptr, subject.before);
  replay.run({});
  return {.after = replay.results(),
          .usage = usage_of_transfer(command, subject.blank),
          .marks = trace::Snapshot(command.blocks.size()),
          .steering = std::vector<abi::check::Marks>(command.blocks.size())};
}

Outcome Reference::check(const Case& subject, const Layout& layout) {
  ReplayDevice& replay_device = device_for(Purpose::check_layout, layout.sub_group_size);
  replay_device.forget(subject.step);
  set_variation({.max_sub_group_size = layout.max_sub_group_size});
  return check_launch(subject, replay_device, layout);
}

Outcome Reference::check_launch(const Case& subject, ReplayDevice& replay_device, const std::optional<Layout>& layout) {
  const trace::Command& command = subject.step.command;
  Outcome outcome = {.executable = replay_device.executable(subject.reader, subject.step)};
  ++outcome.executable->launches;
  CommandReplay replay(replay_device, command, outcome.executable->program.get(), subject.before);
  std::vector<Ref<Storage>> storages;
  for (std::size_t index = 0; index < command.blocks.size(); ++index) {
    const Storage& storage =
        *storages.emplace_back(storage_of(replay_device, command.blocks[index], replay.handle_of(index)));
    const Runs written = Runs(0, storage.size()) - subject.blank[index];
    for (const auto [begin, end] : written.runs())
      check::kernel::mark_written(storage, Region::linear(storage.data() + begin, end - begin));
  }
  const compiler::Kernel& kernel = static_cast<Kernel&>(*Lookup::find(replay.kernel(), Kind::kernel).object).info();
  for (const compiler::Argument& argument : kernel.arguments)
    outcome.parameters.push_back({argument.name, argument.base_type_name});
  outcome.may_choose_groups = command.launch.local[0] == 0 && kernel.sees_its_group && !kernel.required_group_size;
  outcome.needs_uniform_groups = kernel.needs_uniform_groups;
  outcome.layout =
      layout.value_or(Layout{outcome.may_choose_groups ? likely_local_size(command.launch) : command.launch.local,
                             command.launch.sub_group_size});
  if (kernel.required_group_size) outcome.layout.local = *kernel.required_group_size;
  Launch launch(FindingKinds::all(), std::nullopt);
  const check::LaunchMarks& marks = launch.marks.emplace();
  launch_ = &launch;
  replay.run(outcome.layout.local);

  outcome.after = replay.results();
  for (const Ref<Storage>& storage : storages) {
    outcome.marks.push_back(marks_in(*storage));
    outcome.steering.push_back(marks.steering_of(*storage));
    Usage& usage = outcome.usage.emplace_back(Usage{.blank = blank_bytes_of(*storage)});
    for (const check::Touched& touched : launch.footprint) {
      if (touched.storage != storage) continue;
      usage.read = usage.read | runs_of(touched.read);
      usage.written = usage.written | runs_of(touched.written);
      usage.atomic = usage.atomic | runs_of(touched.atomic);
    }
  }
  launch.findings.with_lock([&](auto& findings) {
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
  return device_for(Purpose::check, step.command.launch.sub_group_size).executable(reader, step)->has_variables;
}

Trial Reference::run(const Case& subject, const Outcome& outcome, const Experiment& experiment) {
  const trace::Command& command = subject.step.command;
  ReplayDevice& replay_device = device_for(
      is_relaxed(outcome.executable->recipe) ? Purpose::vary_relaxed : Purpose::vary, experiment.layout.sub_group_size);
  const std::shared_ptr<Executable> executable = replay_device.executable(subject.reader, subject.step);
  replay_device.forget(subject.step);
  CommandReplay replay(replay_device, command, executable->program.get(), subject.before);
  Launch launch(bounds_only(), experiment.order);
  launch_ = &launch;
  Variation variation = experiment.variation;
  variation.max_sub_group_size = experiment.layout.max_sub_group_size;
  set_variation(variation);
  replay.run(experiment.layout.local);
  return {replay.results(), observations(), launch.findings.with_lock([](const auto& known) { return !known.empty(); }),
          offers_of(launch.operands, replay_device, command, replay)};
}

}  // namespace refcl::oracle
