#include "oracle/judge/history.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "oracle/replay/difference.hpp"
#include "oracle/trace/validate.hpp"

namespace refcl::oracle {
namespace {

using trace::Block;

constexpr std::size_t kMostAccesses = 8 * trace::kOrderWindow;
constexpr std::size_t kMostRuns = std::size_t{4} << 20;

std::size_t runs_in(const Usage& usage) {
  return usage.read.runs().size() + usage.written.runs().size() + usage.atomic.runs().size();
}

// Atomic operations do not race with each other.
Runs conflict(const Usage& a, const Usage& b) {
  return (a.written & (b.read | b.written | b.atomic)) | (b.written & (a.read | a.atomic)) | (a.atomic & b.read) |
         (b.atomic & a.read);
}

bool is_unordered(const trace::Step& step, std::uint64_t turns_back) {
  const std::uint64_t bit = turns_back - 1;
  return turns_back != 0 && bit / 8 < step.unordered.size() && (step.unordered[bit / 8] >> bit % 8 & 1) != 0;
}

std::string_view noun_for(const Block& block) {
  return block.kind == Block::Kind::svm     ? "an SVM allocation"
         : block.kind == Block::Kind::image ? "an image"
                                            : "a buffer";
}

check::Finding finding_for(FindingKind kind, std::string message, const Runs& bytes, std::string advice) {
  const std::string extent = fmt::format("{}, from byte {} to byte {}", counted(bytes.bytes(), "byte"),
                                         bytes.runs().front().begin, bytes.runs().back().end - 1);
  return {.kind = kind, .message = std::move(message), .notes = {{extent}, {std::move(advice)}}};
}

// Where a transfer puts those bytes of its source that are among `bytes`.
Runs carried(const Runs& bytes, const trace::Box& from, const trace::Box& to) {
  Runs result;
  for (std::uint64_t z = 0; z < from.extent[2] && !bytes.empty(); ++z) {
    for (std::uint64_t y = 0; y < from.extent[1]; ++y) {
      const std::uint64_t source = from.start + y * from.row_pitch + z * from.slice_pitch;
      const std::uint64_t shift = to.start + y * to.row_pitch + z * to.slice_pitch - source;
      const std::uint64_t end = source + from.extent[0];
      for (const Runs::Run& run : bytes.touching(source, end))
        result.append(std::max(run.begin, source) + shift, std::min(run.end, end) + shift);
    }
  }
  return result;
}

}  // namespace

bool has_blanks(const std::vector<Usage>& usage) {
  return std::ranges::any_of(usage, [](const Usage& block) { return !block.blank.empty(); });
}

std::vector<Usage> usage_of_transfer(const trace::Command& command, const std::vector<Runs>& blank) {
  std::vector<Usage> usage(blank.size());
  for (std::size_t index = 0; index < blank.size(); ++index) usage[index].blank = blank[index];
  const auto bytes_of = [&](const trace::Operand& operand) {
    return Runs::of(operand.box, 0, command.blocks[operand.block].size);
  };
  const trace::Operand& source = command.operands[0];
  const trace::Operand& target = command.operands[1];
  if (command.is_unmap() && !command.maps_for_writing()) return usage;

  Usage& of_target = usage[target.block];
  of_target.written = bytes_of(target);
  of_target.blank = of_target.blank - of_target.written;
  if (command.is_fill()) return usage;
  (command.is_map() && command.maps_for_writing() ? usage[source.block].written : usage[source.block].read) =
      bytes_of(source);
  of_target.blank = of_target.blank | carried(blank[source.block], source.box, target.box);
  return usage;
}

Runs mapped_bytes(const Block& block, bool for_writing_only) {
  Runs bytes;
  for (const trace::Mapping& mapping : block.mappings) {
    if (mapping.is_for_writing || !for_writing_only)
      bytes = bytes | Runs::of(mapping.box, block.offset, block.offset + block.size);
  }
  return bytes.moved_by(-block.offset);
}

std::vector<Runs> BlankBytes::of(const trace::Step& step) const {
  std::vector<Runs> blank;
  for (const Block& block : step.command.blocks) {
    Runs bytes = block.began_blank ? Runs(block.offset, block.offset + block.size) : Runs();
    if (const auto written = written_.find({step.process, block.storage}); written != written_.end())
      bytes = bytes - written->second;
    blank.push_back(bytes.moved_by(-block.offset));
  }
  return blank;
}

void BlankBytes::add(const trace::Step& step, const std::vector<Usage>& usage) {
  for (std::size_t index = 0; index < usage.size(); ++index) {
    const Block& block = step.command.blocks[index];
    if (block.kind == Block::Kind::host || !block.began_blank) continue;
    Runs& known = written_[{step.process, block.storage}];
    known = (known | Runs(block.offset, block.offset + block.size)) - usage[index].blank.moved_by(block.offset);
  }
}

void BlankBytes::forget(const std::vector<trace::Release>& releases) {
  for (const trace::Release& release : releases) written_.erase({release.process, release.storage});
}

std::vector<check::Finding> History::add(const trace::Step& step, const std::vector<Usage>& usage) {
  const trace::Command& command = step.command;
  const std::uint64_t turn = turns_[step.process]++;
  const std::string name = fmt::format("command {} ({})", step.index, trace::name_of(command));
  std::vector<check::Finding> findings;
  for (std::size_t index = 0; index < usage.size(); ++index) {
    const Block& block = command.blocks[index];
    if (block.kind == Block::Kind::host) continue;
    const auto& [read, written, atomic, blank] = usage[index];
    Access access = {{step.process, block.storage},
                     turn,
                     name,
                     {read.moved_by(block.offset), written.moved_by(block.offset), atomic.moved_by(block.offset), {}}};

    // The latest race stands for all of the block's.
    for (auto old = accesses_.rbegin(); !step.unordered.empty() && old != accesses_.rend(); ++old) {
      if (old->storage != access.storage || !is_unordered(step, turn - old->turn)) continue;
      const Runs bytes = conflict(old->usage, access.usage);
      if (bytes.empty()) continue;
      findings.push_back(finding_for(FindingKind::command_race,
                                     fmt::format("{} and {} use the same bytes of {}, and nothing orders them",
                                                 old->command, name, noun_for(block)),
                                     bytes,
                                     "order them with an event, one in-order queue, a barrier, or a wait on the host"));
      break;
    }
    if (!command.is_map() && !command.is_unmap()) {
      const Runs bytes =
          conflict({.read = mapped_bytes(block, false), .written = mapped_bytes(block, true)}, usage[index]);
      if (!bytes.empty()) {
        findings.push_back(finding_for(
            FindingKind::mapped_access, fmt::format("{} uses bytes of {} while they are mapped", name, noun_for(block)),
            bytes.moved_by(block.offset), "unmap first, and order the command after the unmap"));
      }
    }
    remember(std::move(access));
  }
  blank_.add(step, usage);
  blank_.forget(step.releases);
  return findings;
}

void History::remember(Access access) {
  if (runs_in(access.usage) == 0) return;
  runs_kept_ += runs_in(access.usage);
  accesses_.push_back(std::move(access));
  while (accesses_.size() > 1 && (accesses_.size() > kMostAccesses || runs_kept_ > kMostRuns)) {
    runs_kept_ -= runs_in(accesses_.front().usage);
    accesses_.pop_front();
  }
}

}  // namespace refcl::oracle
