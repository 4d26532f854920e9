// The life of generated code: what it links to, how much of it there is, and when it goes.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>
#include <thread>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

int build_and_run(int number) {
  std::vector<int> out(1);
  Program(fmt::format("global int number = {}; kernel void k(global int* out) {{ *out = number; }}", number))
      .run("k", {{1}}, out);
  return out.front();
}

// The executable mappings that belong to no file.
size_t generated_code_size() {
  size_t size = 0;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(" r-xp 00000000 00:00 0") == std::string::npos || line.find('[') != std::string::npos) continue;
    size += std::stoul(line.substr(line.find('-') + 1), nullptr, 16) - std::stoul(line, nullptr, 16);
  }
  return size;
}

TEST(GeneratedCode, IsUnmappedWithItsProgram) {
  const size_t before = generated_code_size();
  {
    const Program program("kernel void k() {}");
    program.run("k", {{1}});
    EXPECT_GT(generated_code_size(), before);
  }
  EXPECT_EQ(generated_code_size(), before);
}

TEST(GeneratedCode, IsMadeByManyThreadsAtOnce) {
  std::vector<int> sums(4);
  std::vector<std::jthread> threads;
  threads.reserve(sums.size());
  for (int& sum : sums) {
    threads.emplace_back([&sum] {
      for (int number = 1; number <= 5; ++number) sum += build_and_run(number);
    });
  }
  threads.clear();
  EXPECT_THAT(sums, Each(15));
}

TEST(GeneratedCode, KeepsTheProgramsNamesApartFromTheCLibrarys) {
  std::vector<int> out(2000, 1);
  Program(R"(
    typedef struct { int numbers[1000]; } Block;
    __attribute__((noinline)) int memcpy(int x) { return x + 1; }
    kernel void k(global Block* blocks) {
      Block block = blocks[0];
      block.numbers[get_global_id(0)] = memcpy(block.numbers[1]);
      blocks[1] = block;
    })")
      .run("k", {{1}}, out);
  EXPECT_THAT(std::vector(&out[999], &out[1002]), ElementsAre(1, 2, 1));
}

TEST(GeneratedCode, DoesNotDoubleWithEachLevelOfCalls) {
  std::string source = "uint f0(uint x) { return x * x + 1; }";
  for (int level = 1; level <= 40; ++level) {
    source += fmt::format("uint f{0}(uint x) {{ return x % 2 ? f{1}(x / 2) : f{1}(x / 2) + 1; }}", level, level - 1);
  }
  std::vector<cl_uint> out = {7};
  Program(source + "kernel void k(global uint* out) { *out = f40(*out); }").run("k", {{1}}, out);
  EXPECT_THAT(out, ElementsAre(38));
}

TEST(GeneratedCode, KeepsItsMeaningWhereALongBlockIsCut) {
  std::string source = "kernel void k(global uint* out) { uint first = *out, x = first;";
  cl_uint expected = 7;
  for (cl_uint step = 1; step <= 600; ++step) {
    source += fmt::format("x = x * x + (x >> 9 ^ {}u);", step);
    expected = expected * expected + (expected >> 9 ^ step);
  }
  std::vector<cl_uint> out = {7};
  Program(source + "*out = x + first; }").run("k", {{1}}, out);
  EXPECT_THAT(out, ElementsAre(expected + 7));
}

}  // namespace
}  // namespace refcl::test
