// The reader takes what the writer wrote, and refuses records that would make a replay leave its memory.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "oracle/trace/geometry.hpp"
#include "oracle/trace/reader.hpp"
#include "oracle/trace/writer.hpp"

namespace refcl::trace {
namespace {

using testing::HasSubstr;
using testing::Optional;

constexpr std::uint64_t kMemory = 1 << 24;

std::string noise(std::size_t size) {
  std::mt19937 numbers;
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(numbers());
  return bytes;
}

// Of one clEnqueueWriteBuffer. Its checksums are right whatever `change` does.
std::string trace_of(const std::string& data, const std::function<void(Command&)>& change = [](Command&) {}) {
  const std::string path = testing::TempDir() + "refcl-trace-test-" + std::to_string(getpid());
  Writer::create(path);
  Writer writer(path);
  const Content content = writer.store(data);
  const Operand host = {.kind = Operand::Kind::memory, .size = data.size(), .box = make_box(0, {data.size(), 1, 1})};
  Command command = {.type = CL_COMMAND_WRITE_BUFFER,
                     .device = writer.store(Device{.platform = "a platform"}),
                     .blocks = {{.size = data.size(), .before = content},
                                {.kind = Block::Kind::buffer, .storage = 1, .size = data.size()}},
                     .operands = {host, host}};
  command.operands[1].block = 1;
  change(command);
  writer.add(Start{.command = writer.store(command)});
  writer.add(Finish{.results = writer.store(Results{{{}, writer.store(data)}})});
  const std::string bytes = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  std::filesystem::remove(path);
  return bytes;
}

TEST(Trace, HoldsDataOnce) {
  const std::string data = noise(300'001);
  const std::string bytes = trace_of(data);
  EXPECT_LT(bytes.size(), data.size() + 1000);
  Reader reader = Reader::of_bytes(bytes, kMemory);
  const Step step = reader.next().value();
  EXPECT_EQ(step.device.platform, "a platform");
  EXPECT_TRUE(reader.before(step)[0] == data && reader.after(step)[1] == data);
  EXPECT_FALSE(reader.next());
}

TEST(Trace, IsCompressed) { EXPECT_LT(trace_of(std::string(60'000, 'x')).size(), 1000); }

TEST(Trace, ShowsAnyChangedByte) {
  const std::string bytes = trace_of(noise(100));
  ASSERT_EQ(find_damage(bytes, kMemory), std::nullopt);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string changed = bytes;
    changed[at] ^= 4;
    EXPECT_NE(find_damage(changed, kMemory), std::nullopt) << at;
  }
}

TEST(Trace, IsReadableUpToAnyCut) {
  const std::string bytes = trace_of(noise(100));
  for (std::size_t size = 16; size < bytes.size(); ++size)
    EXPECT_EQ(find_damage(bytes.substr(0, size), kMemory).value_or("it is cut short"), "it is cut short");
}

TEST(Trace, RefusesACommandThatLeavesItsMemory) {
  const auto damage = [](const std::function<void(Command&)>& change) {
    return find_damage(trace_of(noise(100), change), kMemory);
  };
  EXPECT_THAT(damage([](Command& command) { command.operands[0].box.start = 1; }), Optional(HasSubstr("outside")));
  EXPECT_THAT(damage([](Command& command) { command.operands[1].box.start = -1; }), Optional(HasSubstr("outside")));
  EXPECT_THAT(damage([](Command& command) { command.operands[1].block = 2; }), Optional(HasSubstr("no block")));
  EXPECT_THAT(damage([](Command& command) { command.operands[1].block = 0; }), Optional(HasSubstr("do not suit")));
  EXPECT_THAT(damage([](Command& command) { command.blocks[0].before.position += 1; }), Optional(HasSubstr("damaged")));
  EXPECT_THAT(damage([](Command& command) { command.blocks[0] = {.size = 1ULL << 50}; }),
              Optional(HasSubstr("too large")));
}

}  // namespace
}  // namespace refcl::trace
