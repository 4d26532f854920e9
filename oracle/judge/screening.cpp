#include "oracle/judge/screening.hpp"

#include <algorithm>
#include <set>

#include "oracle/judge/varied_workers.hpp"
#include "oracle/trace/frame.hpp"
#include "runtime/check/launch/kernel_checker.hpp"
#include "runtime/check/screen/atomic_updates.hpp"

namespace refcl::oracle {
namespace {

using trace::Block;

// Each of these earns back the time that screened code takes to generate.
constexpr std::uint64_t kManyItems = 1 << 16;
constexpr std::uint64_t kManyBytes = 16 << 20;
constexpr std::chrono::milliseconds kLongTime(200);

// Memory is kept for so many launches that do not use it. That is enough for buffers that take turns.
constexpr std::uint64_t kIdleLaunches = 2;

constexpr std::size_t kMostKernels = 1 << 16;

// Experiments that are worth making before the full check, whose marks and writers let it make them on a few
// work-items. There is no limit if the launch changes so small a share of its memory that the full check would cost
// more.
constexpr std::uint64_t kMostExperiments = 16;
constexpr std::uint64_t kSmallShare = 16;
constexpr std::uint64_t kItemsToNarrow = 1 << 20;

// In time, roughly.
constexpr int kExactOverScreened = 4;

// It takes those that are suppressed too, since a footprint may lack bytes after an error.
struct FindingWatch final : check::FindingSink {
  void report(const std::string& /*site*/, check::Finding finding) override {
    (finding.severity == check::Severity::error ? has_error : has_warning) = true;
  }

  std::atomic<bool> has_error = false;
  std::atomic<bool> has_warning = false;
};

bool can_be_screened(const trace::Step& step) {
  const trace::Command& command = step.command;
  if (!command.is_launch() || !command.obstacle.empty()) return false;
  std::set<std::pair<std::uint64_t, std::uint64_t>> places;
  for (std::size_t index = 0; index < command.blocks.size(); ++index) {
    const Block& block = command.blocks[index];
    const bool is_plain =
        (block.kind == Block::Kind::buffer || block.kind == Block::Kind::image) && block.mappings.empty();
    if (!is_plain || block.before.size == 0 || step.after[index].size == 0 ||
        !places.emplace(block.storage, block.offset).second)
      return false;
  }
  return step.outcome == trace::Step::Outcome::complete;
}

// An image is not cut, and nor is a vector.
Runs::Run window_around(const Runs& chunks, const trace::Command& command, std::size_t block) {
  constexpr std::uint64_t kWidestType = 128;
  if (chunks.empty()) return {0, 0};
  const bool is_uncuttable = std::ranges::any_of(command.operands, [&](const trace::Operand& operand) {
    return operand.kind == trace::Operand::Kind::memory && operand.block == block &&
           (operand.image.type != 0 || operand.offset % kWidestType != 0);
  });
  return is_uncuttable ? Runs::Run{0, command.blocks[block].size}
                       : Runs::Run{chunks.runs().front().begin, chunks.runs().back().end};
}

std::string recorded_bytes(const trace::Reader& reader, const trace::Content& content, Runs::Run window) {
  const std::vector<std::uint64_t> chunks = reader.chunks_of(content);
  std::string bytes(window.end - window.begin, '\0');
  for (std::size_t index = 0; index < trace::chunks_in(bytes.size()); ++index)
    reader.load_chunk(chunks[window.begin / trace::kChunkSize + index], trace::chunk_in(bytes, index));
  return bytes;
}

}  // namespace

KernelRecords::Record KernelRecords::of(const trace::Launch& launch) const {
  return records_.with_lock([&](const auto& records) {
    const auto known = records.find({launch.program, launch.kernel});
    return known != records.end() ? known->second : Record();
  });
}

void KernelRecords::change(const trace::Launch& launch, const std::function<void(Record&)>& action) {
  records_.with_lock([&](auto& records) {
    if (records.size() == kMostKernels) records.clear();
    action(records[{launch.program, launch.kernel}]);
  });
}

void KernelRecords::add_full_check(const trace::Launch& launch, const Outcome& outcome) {
  change(launch, [&](Record& record) {
    ++record.full_checks;
    record.time += outcome.time;
    record.has_error = !outcome.findings.empty() || outcome.has_suppressed_error;
    record.is_steered |= std::ranges::any_of(outcome.steering, [](auto marks) { return marks != 0; });
  });
}

void KernelRecords::add_screening(const trace::Launch& launch, bool was_in_vain) {
  change(launch, [&](Record& record) {
    ++record.screenings;
    record.vain_screenings += was_in_vain ? 1 : 0;
  });
}

std::optional<Screening::Result> Screening::confirm(const trace::Step& step, const std::vector<Runs>& blank) {
  if (!can_be_screened(step)) return std::nullopt;
  ++launches_;
  std::erase_if(residents_, [&](const auto& entry) { return entry.second.last_use + kIdleLaunches + 1 < launches_; });
  const trace::Launch& launch = step.command.launch;
  const KernelRecords::Record record = records_.of(launch);
  const bool is_costly =
      launch.work_items() >= kManyItems || step.command.bytes() >= kManyBytes || record.time >= kLongTime;
  const bool is_hopeless = record.vain_screenings > (record.screenings + record.full_checks / 8) / 2 + 1;
  if (!is_costly || is_hopeless || record.has_error) return std::nullopt;

  std::optional<Result> result;
  const std::uint64_t shortages = Devices::shortages();
  try {
    result = run(step, blank);
  } catch (const trace::Obstacle&) {  // the full check meets it too, and tells
    residents_.clear();
  }
  if (Devices::shortages() != shortages) result.reset();
  // Only marks show whether the driver may have left other bytes blank.
  const bool needs_marks = result && has_blanks(result->usage);
  if (needs_marks && record.full_checks == 0) return std::nullopt;
  if (needs_marks && record.is_steered) result.reset();
  records_.add_screening(launch, !result);
  return result;
}

std::optional<Screening::Result> Screening::run(const trace::Step& step, const std::vector<Runs>& blank) {
  const trace::Launch& launch = step.command.launch;
  ReplayDevice& device = devices_.get(Devices::Purpose::screen, launch.sub_group_size);
  Outcome outcome = {.executable = device.executable(reader_, step)};
  if (outcome.executable->has_variables) return std::nullopt;
  std::vector<Resident*> residents;
  std::vector<Owned<cl_mem>> memory;
  memory.reserve(blank.size());
  for (std::size_t index = 0; index < blank.size(); ++index)
    memory.push_back(residents.emplace_back(&load(device, step, index, blank[index]))->memory);

  // Until its footprint is known, nobody knows what the memory holds.
  std::map<Key, Resident> kept = std::exchange(residents_, {});
  CommandReplay replay(device, step.command, outcome.executable->program.get(), memory);
  outcome.layout = {first_local_size(launch, kernel_of(replay)), launch.sub_group_size};
  FindingWatch watch;
  check::Footprint footprint;
  VariedRun timed = {};
  Devices::launch(device, replay, outcome.layout.local, [&](KernelCommand& command, Workers& workers) {
    VariedWorkers timed_workers(workers, timed);
    footprint = check::KernelChecker(FindingKinds::all(), watch).run(command, timed_workers);
    outcome.has_atomics = command.code() != nullptr && check::screen::has_atomics(command);
  });
  if (watch.has_error) return std::nullopt;
  outcome.time = timed.time() * kExactOverScreened;

  std::vector<Runs> changed;
  bool is_same = true;
  for (std::size_t index = 0; index < residents.size(); ++index) {
    Resident& resident = *residents[index];
    const Usage& usage = outcome.usage.emplace_back(usage_of(*resident.storage, footprint, blank[index]));
    const Runs written = resident.mirror.note_changes(usage.written | usage.atomic);
    const Runs differing = resident.mirror.differences_from(reader_, step.after[index]);
    changed.push_back(written | differing);
    is_same &= differing.empty();
    // Between commands, a byte has all of a value or none.
    mark_written(*resident.storage, (usage.written | usage.atomic) - usage.blank);
    resident.blank = usage.blank;
  }
  residents_ = std::move(kept);

  // The driver may have written other blank bytes than refcl, even with the bits that they had.
  if (has_blanks(outcome.usage) && (outcome.has_atomics || watch.has_warning)) return std::nullopt;
  Result result = {outcome.usage};
  if (is_same) return result;
  if (watch.has_warning || outcome.has_atomics) return std::nullopt;
  outcome.parameters = parameters_of(kernel_of(replay));
  result.investigation = explain(step, residents, changed, std::move(outcome));
  return result.investigation.allows_all() ? std::optional(std::move(result)) : std::nullopt;
}

Screening::Resident& Screening::load(const ReplayDevice& device, const trace::Step& step, std::size_t index,
                                     const Runs& blank) {
  const Block& block = step.command.blocks[index];
  Resident& resident = residents_[{device.handle(), step.process, block.storage, block.offset, block.size}];
  if (!resident.memory || !(blank - resident.blank).empty()) {
    const Owned<cl_mem> memory = make_memory(device.context(), block, 0, nullptr);
    const Ref<Storage> storage = storage_of(device, block, memory.get());
    if (storage->size() != block.size) throw trace::Obstacle("its memory has another layout here");
    resident = {memory, storage, Mirror({reinterpret_cast<char*>(storage->data()), block.size}), Runs(0, block.size)};
  }
  resident.last_use = launches_;
  mark_written(*resident.storage, std::exchange(resident.blank, blank) - blank);
  resident.mirror.load(reader_, block.before);
  return resident;
}

// `changed` has the chunks of each block that refcl or the driver has written.
Investigation Screening::explain(const trace::Step& step, const std::vector<Resident*>& residents,
                                 const std::vector<Runs>& changed, Outcome outcome) {
  const trace::Command& command = step.command;
  Case subject = {reader_, step, {}, {}, {}};
  std::uint64_t bytes = 0;
  for (std::size_t index = 0; index < residents.size(); ++index) {
    Resident& resident = *residents[index];
    if (!resident.for_experiments)
      resident.for_experiments = std::make_unique<SharedMirror>(command.blocks[index].size);
    resident.for_experiments->load(reader_, command.blocks[index].before);
    const Runs::Run window = window_around(changed[index], command, index);
    subject.windows.push_back({window, resident.for_experiments.get()});
    subject.after.push_back(recorded_bytes(reader_, step.after[index], window));
    bytes += outcome.after.emplace_back(bytes_in(*resident.storage, window)).size();
    Usage& usage = outcome.usage[index];
    for (Runs* runs : {&usage.read, &usage.written, &usage.atomic, &usage.blank})
      *runs = (*runs & Runs(window.begin, window.end)).moved_by(-window.begin);
  }
  outcome.marks.resize(residents.size());
  outcome.steering.resize(residents.size());
  const bool is_small = bytes <= command.bytes() / kSmallShare && command.launch.work_items() < kItemsToNarrow;
  return investigate(reference_, subject, outcome,
                     {.tolerance = tolerance_, .most_experiments = is_small ? UINT64_MAX : kMostExperiments});
}

}  // namespace refcl::oracle
