#include "oracle/reduce/candidate.hpp"

#include <algorithm>
#include <sstream>

#include "oracle/trace/validate.hpp"
#include "oracle/trace/writer.hpp"
#include "support/exit_status.hpp"

namespace refcl::oracle {
namespace {

using compiler::Edit;
using trace::Block;
using trace::Operand;

constexpr const char* kBlanks = " \t\r";

// No type is wider, so a buffer keeps whole elements.
constexpr std::uint64_t kWidestType = 128;

// One after a backslash ends a macro.
std::string without_blank_lines(const std::string& source) {
  std::istringstream lines(source);
  std::string result;
  for (std::string line; std::getline(lines, line);) {
    line.erase(line.find_last_not_of(kBlanks) + 1);
    if (!line.empty() || result.ends_with("\\\n")) result += line + '\n';
  }
  return result;
}

// Its block goes too, unless a pointer may lead there.
void remove_argument(Candidate& candidate, std::size_t index) {
  std::vector<Operand>& operands = candidate.command.operands;
  if (index >= operands.size()) return;
  const Operand removed = operands[index];
  operands.erase(operands.begin() + static_cast<std::ptrdiff_t>(index));
  const auto shares_block = [&](const Operand& other) {
    return other.kind == Operand::Kind::memory && other.block == removed.block;
  };
  if (removed.kind != Operand::Kind::memory || candidate.command.blocks[removed.block].kind == Block::Kind::svm ||
      std::ranges::any_of(operands, shares_block)) {
    return;
  }
  const auto block = static_cast<std::ptrdiff_t>(removed.block);
  candidate.command.blocks.erase(candidate.command.blocks.begin() + block);
  candidate.before.erase(candidate.before.begin() + block);
  for (Operand& operand : operands) operand.block -= operand.block > removed.block ? 1 : 0;
}

// Returns whether it was longer.
bool shorten(Candidate& candidate, std::size_t index, std::uint64_t size) {
  Block& block = candidate.command.blocks[index];
  std::vector<Operand*> views;
  for (Operand& operand : candidate.command.operands) {
    if (operand.kind != Operand::Kind::memory || operand.block != index) continue;
    size = std::max(size, operand.offset + (operand.image.type != 0 ? operand.size : 1));
    views.push_back(&operand);
  }
  size = (size + kWidestType - 1) / kWidestType * kWidestType;
  if (block.kind != Block::Kind::buffer || size == 0 || size >= block.size) return false;
  candidate.before[index].resize(block.size = size);
  for (Operand* view : views) view->size = std::min(view->size, size - view->offset);
  return true;
}

}  // namespace

Candidate Candidate::of(const trace::Reader& reader, const trace::Step& step) {
  const trace::Command& command = step.command;
  const auto require = [&](bool condition, std::string_view reason) {
    if (!condition)
      throw UsageError("command {}, {}, cannot be reduced: {}", step.index, trace::name_of(command), reason);
  };
  require(command.is_launch(), "it is no launch; 'refcl extract' writes it as it is");
  require(command.obstacle.empty(), command.obstacle);
  Candidate candidate = {step.device, reader.program(command.launch), command, reader.before(step)};
  const std::vector<trace::Unit>& units = candidate.program.units;
  require(units.size() == 1 && units[0].form == trace::Unit::Form::source,
          "its program is not built from one source; 'refcl extract' writes it as it is");
  for (Block& block : candidate.command.blocks) {
    block.began_blank = false;
    block.mappings.clear();
  }
  return candidate;
}

void Candidate::write(const std::string& path) const {
  trace::Writer::create(path);
  trace::Writer writer(path);
  trace::Command stored = command;
  stored.device = writer.store(device);
  stored.launch.program = writer.store(program);
  for (std::size_t index = 0; index < before.size(); ++index) stored.blocks[index].before = writer.store(before[index]);
  writer.add(trace::Start{.command = writer.store(stored)});
}

std::uint64_t Candidate::lines() const {
  return std::ranges::count(source(), '\n') + (source().ends_with('\n') ? 0 : 1);
}

std::size_t Candidate::hash() const {
  const std::hash<std::string> hash_of;
  std::size_t hash = hash_of(source() + trace::encode(command));
  for (const std::string& bytes : before) hash = 31 * hash + hash_of(bytes);
  return hash;
}

Candidate Candidate::edited(std::span<const Edit> edits) const {
  Candidate result = *this;
  std::vector<const Edit::Part*> parts;
  for (const Edit& edit : edits) {
    for (const Edit::Part& part : edit.parts) parts.push_back(&part);
    if (edit.kind == Edit::Kind::parameter) remove_argument(result, edit.parameter);
  }
  std::ranges::sort(parts, {}, [](const Edit::Part* part) { return std::pair(part->begin, ~part->end); });
  std::string text;
  std::size_t done = 0;
  for (const Edit::Part* part : parts) {
    if (part->begin >= done) text += source().substr(done, part->begin - done) + part->text;
    done = std::max(done, part->end);
  }
  result.program.units.front().text = without_blank_lines(text + source().substr(done));
  return result;
}

Candidate Candidate::indented() const {
  Candidate result = *this;
  std::string& text = result.program.units.front().text;
  std::istringstream lines(std::exchange(text, ""));
  std::ptrdiff_t depth = 0;
  bool continues = false;
  for (std::string line; std::getline(lines, line);) {
    line.erase(0, line.find_first_not_of(kBlanks));
    const bool is_directive = line.starts_with('#');
    const std::ptrdiff_t level = depth + (line.starts_with('}') ? -1 : continues && !line.starts_with('{') ? 1 : 0);
    text += std::string(is_directive ? 0 : 2 * std::max<std::ptrdiff_t>(level, 0), ' ') + line + '\n';
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
    continues = !is_directive && !line.ends_with(';') && !line.ends_with('{') && !line.ends_with('}');
  }
  return result;
}

std::vector<Candidate> with_fewer_items(const Candidate& candidate) {
  const trace::Launch& launch = candidate.command.launch;
  std::vector<Candidate> result;
  for (cl_uint d = 0; d < launch.dimensions; ++d) {
    const auto add = [&](std::uint64_t offset, std::uint64_t global, std::uint64_t local) {
      trace::Launch& smaller = result.emplace_back(candidate).command.launch;
      std::tie(smaller.offset[d], smaller.global[d], smaller.local[d]) = std::tie(offset, global, local);
    };
    const std::uint64_t offset = launch.offset[d];
    const std::uint64_t local = launch.local[d];
    const std::uint64_t step = std::max<std::uint64_t>(local, 1);
    const std::uint64_t first_half = launch.global[d] / step / 2 * step;
    if (first_half > step) add(offset, step, local);
    if (first_half != 0) add(offset, first_half, local);
    if (first_half != 0) add(offset + first_half, launch.global[d] - first_half, local);
    if (local % 2 == 0 && local != 0 && launch.global[d] == local) {
      for (const std::uint64_t start : {offset, offset + local / 2}) add(start, local / 2, local / 2);
    } else if (local % 2 == 0 && local != 0 && launch.global[d] % 2 == 0) {
      add(offset, launch.global[d] / 2, local / 2);
    }
    if (offset != 0) add(0, launch.global[d], local);
  }
  return result;
}

std::vector<Candidate> with_shorter_buffers(const Candidate& candidate, const std::vector<std::uint64_t>& used) {
  std::vector<Candidate> result = {candidate};
  bool is_shorter = false;
  for (std::size_t block = 0; block < used.size(); ++block) is_shorter |= shorten(result.front(), block, used[block]);
  // The driver's fault may be a write beyond the bytes that refcl uses.
  for (std::size_t block = 0; block < used.size(); ++block) {
    Candidate half = candidate;
    if (shorten(half, block, std::max(used[block], half.before[block].size() / 2))) result.push_back(std::move(half));
  }
  if (!is_shorter) result.erase(result.begin());
  return result;
}

std::vector<Candidate> with_plainer_data(const Candidate& candidate, std::size_t block) {
  constexpr std::size_t kMostParts = 4;
  const std::string_view bytes = candidate.before[block];
  std::vector<Candidate> result;
  for (std::size_t parts = 1; parts <= kMostParts; parts *= 2) {
    const std::size_t size = (bytes.size() / parts / 8 + 1) * 8;
    for (std::size_t at = 0; at < bytes.size(); at += size) {
      const std::string_view part = bytes.substr(at, size);
      if (part.find_first_not_of('\0') != std::string_view::npos)
        result.emplace_back(candidate).before[block].replace(at, part.size(), part.size(), '\0');
    }
  }
  return result;
}

}  // namespace refcl::oracle
