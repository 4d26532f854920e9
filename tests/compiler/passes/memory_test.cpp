// Arguments, and variables in each address space.
#include <gmock/gmock.h>

#include <numeric>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

TEST(Arguments, ArriveByValueWithACopyForEachWorkItem) {
  struct Record {
    cl_char tag;
    cl_float4 vector;
    cl_int numbers[3];
  };
  std::vector<int> out(4);
  Program(R"(
    typedef struct { char tag; float4 vector; int numbers[3]; } Record;
    kernel void k(global int* out, char small, Record record, long3 wide) {
      const int id = get_global_id(0);
      record.numbers[id % 3] += id;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = small + record.tag + record.vector.w + record.numbers[0] + wide.z;
    })")
      .run("k", {{4}, {4}}, out, cl_char{-1}, Record{2, {{0, 0, 0, 30}}, {400, 0, 0}}, cl_long3{{0, 0, 5000}});
  EXPECT_THAT(out, ElementsAre(5431, 5431, 5431, 5434));
}

TEST(LocalMemory, StartsAtZeroInEachGroupAndDoesNotOverlap) {
  std::vector<int> out(64, -1);
  Program(R"(
    kernel void inner(global int* out) {
      local int own;
      out[get_group_id(0)] += own++;
    }
    kernel void k(global int* out, local char* first, local int* second) {
      local char byte;
      local int aligned[3] __attribute__((aligned(1024)));
      out[get_group_id(0)] = byte++ + aligned[2]++ + first[4]++ + second[0]++ + (size_t)aligned % 1024;
      inner(out);
    })")
      .run("k", {{64}, {1}}, out, LocalBytes{5}, LocalBytes{4});
  EXPECT_THAT(out, Each(0));
}

TEST(PrivateMemory, HoldsSixteenMebibytesForEachWorkItem) {
  std::vector<int> out = {0, 1, 2, 3};
  Program(R"(
    __attribute__((noinline)) int element(int index, int bias) {
      int array[4 << 20];
      for (int i = 0; i < 4 << 20; ++i) array[i] = i + bias;
      return array[index];
    }
    kernel void k(global int* out) { out[get_global_id(0)] = element(out[get_global_id(0)] << 20, 7); })")
      .run("k", {{4}, {4}}, out);
  EXPECT_THAT(out, ElementsAre(7, (1 << 20) + 7, (2 << 20) + 7, (3 << 20) + 7));
}

TEST(PrivateMemory, AVariableThatWasNeverSetRemovesNoCode) {
  std::vector<int> out(2);
  Program("kernel void k(global int* out) { int unset; out[0] = 1; if (unset) out[1] = 3; else out[1] = 2; }")
      .run("k", {{1}}, out);
  EXPECT_THAT(out, ElementsAre(1, 2));
}

TEST(ProgramVariables, AreSharedByAProgramsKernelsAndNotBetweenPrograms) {
  const std::string source = R"(
    constant int table[] = {5, 6, 7};
    global int numbers[2] = {10, 20};
    global int* global second = &numbers[1];
    constant int* global remembered;
    kernel void change(global int* out) {
      static global int calls;
      *second += ++calls;
      remembered = &table[2];
    }
    kernel void look(global int* out) {
      out[0] = numbers[1];
      out[1] = remembered == &table[2];
    })";
  const Program changed(source);
  const Program untouched(source);
  std::vector<int> out(2);
  changed.run("change", {{1}}, out);
  changed.run("change", {{1}}, out);
  changed.run("look", {{1}}, out);
  EXPECT_THAT(out, ElementsAre(23, 1));
  untouched.run("look", {{1}}, out);
  EXPECT_THAT(out, ElementsAre(20, 0));
}

TEST(GenericPointer, KnowsItsAddressSpace) {
  struct Record {
    int value;
  };
  std::vector<int> out(10);
  Program(R"(
    typedef struct { int value; } Record;
    global int program_scope;
    int space(int* p) {
      if (to_local(p)) return to_global(p) || to_private(p) || get_fence(p) != CLK_LOCAL_MEM_FENCE ? -1 : 'l';
      if (to_global(p)) return to_private(p) || get_fence(p) != CLK_GLOBAL_MEM_FENCE ? -1 : 'g';
      return to_private(p) ? 'p' : 0;
    }
    kernel void k(global int* out, local int* argument, Record record) {
      local int variable[32];
      int small, large[1 << 20];
      int* pointers[] = {out, &program_scope, argument, argument + 32, variable,
                         &small, large, large + (1 << 20), &record.value, 0};
      out[get_global_id(0)] = space(pointers[get_global_id(0)]);
    })")
      .run("k", {{10}}, out, LocalBytes{128}, Record{});
  EXPECT_THAT(out, ElementsAre('g', 'g', 'l', 'l', 'l', 'p', 'p', 'p', 'p', 0));
}

TEST(Vectors, NeedNoMoreAlignmentThanTheirElements) {
  std::vector<float> data(65);
  std::iota(data.begin(), data.end(), 0.0F);
  Program(R"(
    typedef struct { float16 a; } Wrapped;
    kernel void k(global float* data, int one) {
      global float16* vectors = (global float16*)(data + one);
      vectors[0] += vectors[1];
      ((global Wrapped*)vectors)[2] = ((global Wrapped*)vectors)[3];
    })")
      .run("k", {{1}}, data, 1);
  EXPECT_EQ(data[16], 16 + 32);
  EXPECT_EQ(data[33], 49);
}

}  // namespace
}  // namespace refcl::test
