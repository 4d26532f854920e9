#include "oracle/judge/reference.hpp"

#include <algorithm>

#include "compiler/abi/check.hpp"
#include "oracle/trace/includes.hpp"
#include "oracle/trace/options.hpp"
#include "runtime/check/kernel/byte_states.hpp"
#include "runtime/check/kernel/kernel_checker.hpp"
#include "runtime/core/context/compiler_checks.hpp"
#include "runtime/profile/profile_text.hpp"
#include "support/host.hpp"
#include "support/settings/settings.hpp"

namespace refcl::oracle {
namespace {

using trace::Block;

constexpr std::uint64_t kLargestGroup = 8192;

// It must take whatever any driver took.
Profile roomy_profile(std::uint64_t sub_group_size) {
  Profile profile = load_profile("cpu");
  for (const Limit& limit : limit_table()) {
    if (limit.key.find("max_") != std::string_view::npos || limit.key.ends_with("_mem_size"))
      profile.*limit.field = limit.most;
  }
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

// The order of an experiment is the seed's alone only if one thread runs all groups.
class OneThread final : public Workers {
 public:
  void submit(Task& task) override { task.run(); }
  void parallel_for(std::uint64_t count, Loop& loop) override { loop.run(0, count); }
};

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

Ref<Storage> storage_of(const ReplayDevice& replay_device, const Block& block, const void* handle) {
  if (block.kind == Block::Kind::svm)
    return static_cast<Context&>(*Lookup::find(replay_device.context(), Kind::context).object).svm().find(handle);
  return Ref(&static_cast<Memory&>(*Lookup::find(handle, Kind::memory).object).storage());
}

// The compiler saw the included files in place, so it cannot show their lines.
void quote_source(std::optional<check::SourceLocation>& location, const trace::Program& program) {
  if (!location || program.units.size() != 1 || program.units[0].form != trace::Unit::Form::source) return;
  location->quote(trace::line_of(program.units[0].text, location->file, location->line));
}

}  // namespace

// What the observer needs for the launch that is under way, and what it finds.
struct Reference::Launch final : check::FindingSink {
  Launch(FindingKinds kinds, std::uint64_t order_seed) : kinds(kinds), order_seed(order_seed) {}

  void report(const std::string& site, check::Finding finding) override {
    const unsigned line = finding.location ? finding.location->line : 0;
    if (finding.severity != check::Severity::error ||
        environment().settings.suppressions.covers(finding.kind, finding.kernel, line)) {
      return;
    }
    findings.with_lock([&](auto& known) { known.try_emplace({line, site}, std::move(finding)); });
  }

  const FindingKinds kinds;
  const std::uint64_t order_seed;
  Guarded<std::map<std::pair<unsigned, std::string>, check::Finding>> findings;
  check::Footprint footprint;
};

bool is_relaxed(const trace::Program& program) {
  return trace::has_option(program, "-cl-fast-relaxed-math") || trace::has_option(program, "-cl-unsafe-math");
}

Reference::Reference() { add_observer(*this); }

ReplayDevice& Reference::device_for(Purpose purpose, const trace::Launch& launch) {
  const std::pair key(purpose, launch.sub_group_size);
  if (const auto known = devices_.find(key); known != devices_.end()) return known->second;
  using compiler::Variation;
  const Variation variation = purpose == Purpose::check  ? Variation::none
                              : purpose == Purpose::vary ? Variation::standard
                                                         : Variation::relaxed;
  const Device& device = Platform::instance().add_device(
      roomy_profile(launch.sub_group_size),
      compiler_checks(purpose == Purpose::check ? FindingKinds::all() : bounds_only()), variation);
  return devices_.try_emplace(key, static_cast<cl_device_id>(device.handle()), true).first->second;
}

bool Reference::run_launch(CommandEvent& /*event*/, KernelCommand& command, Workers& workers) {
  OneThread one_thread;
  launch_->footprint = check::KernelChecker(launch_->kinds, *launch_)
                           .run(command, launch_->order_seed != 0 ? one_thread : workers, launch_->order_seed);
  return true;
}

void Reference::note_outcome(cl_int code) {
  if (code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES || code == CL_MEM_OBJECT_ALLOCATION_FAILURE)
    has_shortage_ = true;
}

Outcome Reference::check(const Case& subject) {
  const trace::Command& command = subject.step.command;
  ReplayDevice& replay_device = device_for(Purpose::check, command.launch);
  if (!command.is_launch()) {
    CommandReplay replay(replay_device, command, nullptr, subject.before);
    replay.run({});
    return {.after = replay.results(), .usage = usage_of_transfer(command, subject.blank)};
  }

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
  outcome.local = outcome.may_choose_groups ? likely_local_size(command.launch) : command.launch.local;
  Launch launch(FindingKinds::all(), 0);
  launch_ = &launch;
  replay.run(outcome.local);

  outcome.after = replay.results();
  for (const Ref<Storage>& storage : storages) {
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
      outcome.findings.push_back(std::move(finding));
    }
  });
  return outcome;
}

bool Reference::has_variables(const trace::Reader& reader, const trace::Step& step) {
  return device_for(Purpose::check, step.command.launch).executable(reader, step)->has_variables;
}

trace::Snapshot Reference::run(const Case& subject, const Outcome& outcome, const Experiment& experiment) {
  const trace::Command& command = subject.step.command;
  ReplayDevice& replay_device =
      device_for(is_relaxed(outcome.executable->recipe) ? Purpose::vary_relaxed : Purpose::vary, command.launch);
  const std::shared_ptr<Executable> executable = replay_device.executable(subject.reader, subject.step);
  replay_device.forget(subject.step);
  CommandReplay replay(replay_device, command, executable->program.get(), subject.before);
  Launch launch(bounds_only(), experiment.order_seed);
  launch_ = &launch;
  set_variation(experiment.variation);
  replay.run(experiment.local[0] != 0 ? experiment.local : outcome.local);
  return replay.results();
}

}  // namespace refcl::oracle
