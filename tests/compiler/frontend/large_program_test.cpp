// Programs near the compiler's limits give the right results, and one whose code would explode is refused.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// Runs a chain of 2,000 functions, of which the last returns `x` after the statement.
void expect_chain_to_run(const std::string& statement) {
  std::string source = "uint f0(uint x) {" + statement + "return x; }";
  std::vector<cl_uint> expected = {5, 6};
  for (cl_uint level = 1; level < 2000; ++level) {
    source += fmt::format("uint f{0}(uint x) {{ return f{1}(x) * 3 + {0}; }}\n", level, level - 1);
    for (cl_uint& value : expected) value = value * 3 + level;
  }
  std::vector<cl_uint> out = {5, 6};
  Program(source + "kernel void k(global uint* out) { out += get_global_id(0); *out = f1999(*out); }")
      .run("k", {{2}, {2}}, out);
  EXPECT_EQ(out, expected);
}

TEST(LargeProgram, TheLongestChainOfCallsRuns) { expect_chain_to_run(""); }

TEST(LargeProgram, TheLongestChainOfCallsMayEndInABarrier) { expect_chain_to_run("barrier(CLK_LOCAL_MEM_FENCE);"); }

TEST(LargeProgram, ALongSwitchReachesEachCase) {
  std::string source =
      "kernel void k(global int* out, global const int* in) { out += get_global_id(0); switch (*out) {";
  std::vector<int> in(1000);
  std::vector<int> out;
  std::vector<int> expected;
  for (int label = 0; label < std::ssize(in); ++label) {
    source += fmt::format("case {0}: *out = in[{0}] + {0}; break;\n", label);
    in[label] = 7 * label;
    out.push_back(label);
    expected.push_back(8 * label);
  }
  Program(source + "}}").run("k", {{out.size()}}, out, in);
  EXPECT_EQ(out, expected);
}

// A conformant device must take a program of this size, which grows with the square of what it advertises.
TEST(LargeProgram, AFunctionWithAllTheParametersThatTheDeviceOffersIsCalledOften) {
  size_t bytes = 0;
  check(clGetDeviceInfo(device(), CL_DEVICE_MAX_PARAMETER_SIZE, sizeof bytes, &bytes, nullptr));
  const size_t parameters = bytes / sizeof(cl_long);
  const size_t calls = parameters / 2;
  std::string source = "int sum(int first";
  std::string between;
  for (size_t i = 2; i < parameters; ++i) {
    source += fmt::format(", int unused{}", i);
    between += "0, ";
  }
  source += ", int x) { return first + x; } kernel void k(global int* out) {";
  for (size_t call = 0; call < calls; ++call) source += "*out = sum(*out, " + between + "3);\n";
  std::vector<int> out(1);
  Program(source + "}").run("k", {{1}}, out);
  EXPECT_THAT(out, ElementsAre(3 * calls));
}

// So many that each is read from an excerpt of an excerpt.
TEST(LargeProgram, KernelsFarApartShareVariablesAndCallEachOther) {
  constexpr int kKernels = 1100;
  std::string source = "global int total; constant int table[] = {10, 20}; constant int* global last = 0;\n";
  for (int i = 0; i < kKernels; ++i) {
    source += fmt::format(R"(
        global int own{0} = {0};
        global int* global pointer{0} = &own{0};
        kernel void k{0}(global int* out) {{
          out[0] = total += ++*pointer{0};
          out[1] = last == table;
          last = table;
        }})",
                          i);
  }
  const Program program(source + "kernel void caller(global int* out) { k3(out); }");

  int total = 0;
  std::vector<int> out(2);
  for (const int i : {700, 0, kKernels - 1, 3, 68, 69}) {
    program.run(fmt::format("k{}", i), {{1}}, out);
    const bool is_first = total == 0;
    total += i + 1;
    EXPECT_THAT(out, ElementsAre(total, !is_first)) << i;
  }
  program.run("caller", {{1}}, out);
  EXPECT_THAT(out, ElementsAre(total + 5, 1));
}

TEST(LargeProgram, CodeThatMustBeInlinedTooOftenIsRefusedAndOtherKernelsRun) {
  std::string source = "void f() {";
  for (int i = 0; i < 1100; ++i) source += "barrier(CLK_LOCAL_MEM_FENCE);";
  source += "} kernel void small(global int* out) { *out = 1; } kernel void huge() {";
  for (int i = 0; i < 1100; ++i) source += "f();";
  const Program program(source + "}");
  EXPECT_THAT([&] { program.run("huge", {{1}}); },
              ThrowsMessage<std::runtime_error>(HasSubstr(std::to_string(CL_OUT_OF_RESOURCES))));
  std::vector<int> out(1);
  program.run("small", {{1}}, out);
  EXPECT_THAT(out, ElementsAre(1));
}

}  // namespace
}  // namespace refcl::test
