#include "oracle/judge/screening.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "oracle/trace/frame.hpp"
#include "runtime/check/launch/kernel_checker.hpp"

namespace refcl::oracle {
namespace {

using trace::Block;
using trace::kChunkSize;

// Each of these earns back the time that screened code takes to generate.
constexpr std::uint64_t kManyItems = 1 << 20;
constexpr std::uint64_t kManyBytes = 16 << 20;
constexpr std::chrono::milliseconds kLongTime(200);

// Memory is kept for so many launches that do not use it. That is enough for buffers that take turns.
constexpr std::uint64_t kIdleLaunches = 2;

constexpr std::size_t kMostKernels = 1 << 16;

// Also those that are suppressed, after which a footprint may lack bytes.
struct ErrorWatch final : check::FindingSink {
  void report(const std::string& /*site*/, check::Finding finding) override {
    if (finding.severity == check::Severity::error) has_error = true;
  }

  std::atomic<bool> has_error = false;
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

std::span<char> bytes_of(const Storage& storage) { return {reinterpret_cast<char*>(storage.data()), storage.size()}; }

// `held` has the position of what each chunk holds, or 0. It is kept up to date.
bool holds(const Storage& storage, std::vector<std::uint64_t>& held, const trace::Reader& reader,
           const trace::Content& content) {
  const std::vector<std::uint64_t> wanted = reader.chunks_of(content);
  std::string recorded;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (held[index] == wanted[index]) continue;
    const std::span<char> own = trace::chunk_in(bytes_of(storage), index);
    recorded.resize(own.size());
    reader.load_chunk(wanted[index], recorded);
    if (std::memcmp(own.data(), recorded.data(), own.size()) != 0) return false;
    held[index] = wanted[index];
  }
  return true;
}

}  // namespace

KernelRecords::Record KernelRecords::of(const trace::Launch& launch) const {
  return records_.with_lock([&](const auto& records) {
    const auto known = records.find({launch.program, launch.kernel});
    return known != records.end() ? known->second : Record();
  });
}

void KernelRecords::add_full_check(const trace::Launch& launch, const Outcome& outcome,
                                   std::chrono::duration<double> time, bool is_same) {
  records_.with_lock([&](auto& records) {
    if (records.size() == kMostKernels) records.clear();
    Record& record = records[{launch.program, launch.kernel}];
    if (record.full_checks++ != 0) record.time += time;
    record.was_same = is_same;
    record.is_steered |= std::ranges::any_of(outcome.steering, [](auto marks) { return marks != 0; });
  });
}

std::optional<std::vector<Usage>> Screening::confirm(const trace::Reader& reader, const trace::Step& step,
                                                     const std::vector<Runs>& blank) {
  if (!can_be_screened(step)) return std::nullopt;
  ++launches_;
  std::erase_if(residents_, [&](const auto& entry) { return entry.second.last_use + kIdleLaunches + 1 < launches_; });
  const trace::Launch& launch = step.command.launch;
  const KernelRecords::Record record = records_.of(launch);
  const bool is_costly =
      launch.work_items() >= kManyItems || step.command.bytes() >= kManyBytes || record.time >= kLongTime;
  if (!record.was_same || !is_costly) return std::nullopt;

  std::optional<std::vector<Usage>> usage;
  try {
    usage = run(devices_.get(Devices::Purpose::screen, launch.sub_group_size), reader, step, blank);
  } catch (const trace::Obstacle&) {  // NOLINT(bugprone-empty-catch): the full check meets it too, and tells
  }
  if (!usage) {
    residents_.clear();
    return std::nullopt;
  }
  // Only marks show whether the driver may have left other bytes blank.
  const bool leaves_blanks = std::ranges::any_of(*usage, [](const Usage& block) { return !block.blank.empty(); });
  return leaves_blanks && (record.full_checks == 0 || record.is_steered) ? std::nullopt : std::move(usage);
}

std::optional<std::vector<Usage>> Screening::run(ReplayDevice& device, const trace::Reader& reader,
                                                 const trace::Step& step, const std::vector<Runs>& blank) {
  const std::shared_ptr<Executable> executable = device.executable(reader, step);
  if (executable->has_variables) return std::nullopt;
  std::vector<Resident*> residents;
  std::vector<Owned<cl_mem>> memory;
  memory.reserve(blank.size());
  for (std::size_t index = 0; index < blank.size(); ++index)
    memory.push_back(residents.emplace_back(&load(device, reader, step, index, blank[index]))->memory);

  CommandReplay replay(device, step.command, executable->program.get(), memory);
  ErrorWatch watch;
  check::Footprint footprint;
  Devices::launch(device, replay, first_local_size(step.command.launch, kernel_of(replay)),
                  [&](KernelCommand& launch, Workers& workers) {
                    footprint = check::KernelChecker(FindingKinds::all(), watch).run(launch, workers);
                  });
  if (watch.has_error) return std::nullopt;

  std::vector<Usage> usage;
  for (std::size_t index = 0; index < residents.size(); ++index) {
    Resident& resident = *residents[index];
    const Usage& used = usage.emplace_back(usage_of(*resident.storage, footprint, blank[index]));
    const Runs changed = used.written | used.atomic;
    for (const auto [begin, end] : changed.runs())
      std::fill_n(&resident.chunks[begin / kChunkSize], trace::chunks_in(end) - begin / kChunkSize, 0);
    if (!holds(*resident.storage, resident.chunks, reader, step.after[index])) return std::nullopt;
    // Between commands, a byte has all of a value or none.
    mark_written(*resident.storage, changed - used.blank);
    resident.blank = used.blank;
  }
  return usage;
}

Screening::Resident& Screening::load(const ReplayDevice& device, const trace::Reader& reader, const trace::Step& step,
                                     std::size_t index, const Runs& blank) {
  const Block& block = step.command.blocks[index];
  Resident& resident = residents_[{device.handle(), step.process, block.storage, block.offset, block.size}];
  if (!resident.memory || !(blank - resident.blank).empty()) {
    resident = {.memory = make_memory(device.context(), block, nullptr),
                .chunks = std::vector<std::uint64_t>(trace::chunks_in(block.size)),
                .blank = Runs(0, block.size)};
    resident.storage = storage_of(device, block, resident.memory.get());
    if (resident.storage->size() != block.size) throw trace::Obstacle("its memory has another layout here");
  }
  resident.last_use = launches_;
  mark_written(*resident.storage, std::exchange(resident.blank, blank) - blank);
  const std::vector<std::uint64_t> wanted = reader.chunks_of(block.before);
  for (std::size_t chunk = 0; chunk < wanted.size(); ++chunk) {
    if (resident.chunks[chunk] == wanted[chunk]) continue;
    reader.load_chunk(wanted[chunk], trace::chunk_in(bytes_of(*resident.storage), chunk));
    resident.chunks[chunk] = wanted[chunk];
  }
  return resident;
}

}  // namespace refcl::oracle
