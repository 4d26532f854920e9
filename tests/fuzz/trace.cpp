// A trace is refused, or else each of its transfers stays within the memory that the reader gives it.
#include <cstring>

#include "oracle/trace/frame.hpp"
#include "oracle/trace/geometry.hpp"
#include "oracle/trace/reader.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace refcl::trace {
namespace {

constexpr std::uint64_t kMemory = 1 << 20;

// Or no change would get past the frames.
std::string with_right_checksums(std::string bytes) {
  FrameHeader header = {};
  for (std::size_t at = kFileHeaderSize; at + sizeof header <= bytes.size(); at += sizeof header + header.stored_size) {
    std::memcpy(&header, &bytes[at], sizeof header);
    const std::string_view payload = std::string_view(bytes).substr(at + sizeof header, header.stored_size);
    header.payload_checksum = XXH3_64bits(payload.data(), payload.size());
    header.checksum = header.right_checksum();
    std::memcpy(&bytes[at], &header, sizeof header);
  }
  return bytes;
}

void use(const Reader& reader, const Step& step) {
  const Command& command = step.command;
  const Snapshot before = reader.before(step);
  fuzz::expect(reader.after(step).size() == before.size(), "each block has its results");
  if (!command.obstacle.empty()) return;
  if (command.is_launch()) {
    fuzz::expect(!reader.program(command.launch).units.empty(), "a program has a part");
    return;
  }
  for (const Operand& operand : command.operands) {
    if (operand.kind != Operand::Kind::memory) continue;
    const std::string& block = before.at(operand.block);
    const Region region = region_of(operand.box, block.data());
    fuzz::expect(operand.box.start < block.size() && region.span() <= block.size() - operand.box.start,
                 "a transfer's rows are in its block");
    fuzz::expect(origin_of(operand.box.start, operand.box)[0] < operand.box.row_pitch, "it has an origin");
  }
}

}  // namespace
}  // namespace refcl::trace

void refcl::fuzz::try_input(std::string_view input) try {
  const std::string bytes = trace::with_right_checksums(std::string(input));
  trace::Reader reader = trace::Reader::of_bytes(bytes, trace::kMemory);
  while (const std::optional<trace::Step> step = reader.next()) trace::use(reader, *step);
} catch (const trace::Damage& damage) {
  expect(damage.what()[0] != '\0', "a refusal has a reason");
}
