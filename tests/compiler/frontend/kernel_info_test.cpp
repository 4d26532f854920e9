// What the front end reports about kernels and their arguments.
#include "tests/compiler/frontend/fixture.hpp"

namespace refcl::compiler {
namespace {

template <class Item, class Value>
std::vector<Value> each(const std::vector<Item>& items, Value Item::* member) {
  std::vector<Value> values;
  values.reserve(items.size());
  for (const Item& item : items) values.push_back(item.*member);
  return values;
}

Kernel first_kernel(std::string_view source, std::string_view options = "") {
  return built(source, options)->kernels.at(0);
}

TEST(KernelInfo, KernelsAreInSourceOrder) {
  const auto module =
      built("kernel void c(); kernel void b() { c(); } void f() {} kernel void a() {} kernel void c() {}");
  EXPECT_THAT(each(module->kernels, &Kernel::name), ElementsAre("b", "a", "c"));
}

TEST(KernelInfo, ArgumentsHaveNamesKindsAndQualifiers) {
  const Kernel kernel = first_kernel(R"(typedef float4 T;
      kernel void k(const unsigned int a, global volatile T* restrict b, constant char* c, local const int* d,
                    write_only image2d_t e, sampler_t f) {})");
  using enum Argument::Kind;
  using enum Argument::Access;
  const auto& arguments = kernel.arguments;
  EXPECT_THAT(each(arguments, &Argument::name), ElementsAre("a", "b", "c", "d", "e", "f"));
  EXPECT_THAT(each(arguments, &Argument::kind),
              ElementsAre(value, global_pointer, constant_pointer, local_pointer, image, sampler));
  EXPECT_THAT(each(arguments, &Argument::type_name),
              ElementsAre("uint", "T*", "char*", "int*", "image2d_t", "sampler_t"));
  EXPECT_EQ(arguments[1].base_type_name, "float4*");
  EXPECT_THAT(each(arguments, &Argument::access), ElementsAre(none, none, none, none, write_only, none));
  EXPECT_THAT(each(arguments, &Argument::is_const), ElementsAre(false, false, true, true, false, false));
  EXPECT_THAT(each(arguments, &Argument::is_restrict), ElementsAre(false, true, false, false, false, false));
  EXPECT_THAT(each(arguments, &Argument::is_volatile), ElementsAre(false, true, false, false, false, false));
}

TEST(KernelInfo, ArgumentsAreLaidOutAtTheirNaturalAlignment) {
  const Kernel kernel = first_kernel(R"(
      typedef struct { char a; int b; } S;
      typedef struct __attribute__((aligned(32))) { char a; } A;
      typedef struct {} E;
      kernel void k(char a, S b, float3 c, short d, global int* e, A f, E g, long16 h) {})");
  EXPECT_THAT(each(kernel.arguments, &Argument::size), ElementsAre(1, 8, 16, 2, 8, 32, 0, 128));
  EXPECT_THAT(each(kernel.arguments, &Argument::offset), ElementsAre(0, 4, 16, 32, 40, 64, 96, 128));
  EXPECT_EQ(kernel.arguments_size, 256);
}

TEST(KernelInfo, AttributesAreReported) {
  const Kernel kernel =
      first_kernel(R"(__attribute__((reqd_work_group_size(2 * 4, 2, 1), work_group_size_hint(3, 1, 1)))
                                        __attribute__((vec_type_hint(ushort4))) kernel void k() {})");
  EXPECT_EQ(kernel.attributes, "reqd_work_group_size(8,2,1) work_group_size_hint(3,1,1) vec_type_hint(ushort4)");
  EXPECT_THAT(kernel.required_group_size.value(), ElementsAre(8, 2, 1));
  EXPECT_EQ(first_kernel("__attribute__((vec_type_hint(char))) kernel void k() {}").attributes, "vec_type_hint(char)");
  EXPECT_EQ(first_kernel("kernel void k() {}").attributes, "");
}

TEST(KernelInfo, MemorySizesFollowCalls) {
  const auto module = built(R"(
      void f() { int large[1000]; large[0] = 1; }
      kernel void inner() { local int a[10]; a[3] = 1; f(); }
      kernel void outer() { local int b[5]; b[0] = 1; inner(); inner(); }
      kernel void alone() {})");
  EXPECT_THAT(each(module->kernels, &Kernel::local_size), ElementsAre(40, 60, 0));
  EXPECT_THAT(each(module->kernels, &Kernel::private_size), ElementsAre(4000, 4000, 0));
}

TEST(KernelInfo, ConstantSizeCountsTheVariablesThatAKernelReaches) {
  const auto module = built(R"(
      constant int table[100] = {1};
      constant int unused[7] = {1};
      int f(int i) { return table[i]; }
      kernel void both(global int* out) { constant int own[2] = {1, 2}; *out = f(*out) + own[*out]; }
      kernel void neither(global int* out) { int copied[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9}; printf("%d", copied[*out]); })");
  EXPECT_THAT(each(module->kernels, &Kernel::constant_size), ElementsAre(408, 0));
}

Kernel kernel_that_calls(const std::string& body) {
  return first_kernel("void f(global int* p) { " + body + "; } kernel void k(global int* p) { f(p); }",
                      "-cl-std=CL3.0");
}

TEST(KernelInfo, AKernelSeesItsGroupThroughAnyFunctionOrMemoryOfTheGroup) {
  for (const char* body : {"*p = get_local_id(0)", "*p = get_local_size(0)", "*p = get_enqueued_local_size(0)",
                           "*p = get_local_linear_id()", "*p = get_group_id(0)", "*p = get_num_groups(0)",
                           "barrier(CLK_GLOBAL_MEM_FENCE)"}) {
    EXPECT_TRUE(kernel_that_calls(body).sees_its_group) << body;
  }
  EXPECT_TRUE(first_kernel("kernel void k(local int* p) {}").sees_its_group);
  EXPECT_TRUE(first_kernel("kernel void k() { local int x; x = 1; }").sees_its_group);
  EXPECT_TRUE(first_kernel("__attribute__((reqd_work_group_size(2, 1, 1))) kernel void k() {}").sees_its_group);
  EXPECT_FALSE(kernel_that_calls("p[get_global_id(0)] = get_global_size(0)").sees_its_group);
}

TEST(KernelInfo, StepsHaveABoundOnlyWithoutLoopsAndOutput) {
  for (const char* body : {"while (*p) {}", "again: if (*p) goto again", R"(printf("x"))"}) {
    EXPECT_EQ(kernel_that_calls(body).max_steps, std::nullopt) << body;
  }
  EXPECT_LT(kernel_that_calls("do { ++p[get_global_id(0)]; } while (0)").max_steps.value(), 30U);
  EXPECT_GT(kernel_that_calls("int large[100000] = {0}; *p = large[*p]").max_steps.value(), 10'000U);
}

TEST(KernelInfo, LoopsNestThroughCalls) {
  EXPECT_EQ(kernel_that_calls("*p = 1").loop_depth, 0U);
  EXPECT_EQ(kernel_that_calls("while (p[0]) {} while (p[1]) {}").loop_depth, 1U);
  EXPECT_EQ(first_kernel("void f(global int* p) { while (p[0]) while (p[1]) {} }"
                         "kernel void k(global int* p) { f(p); while (p[2]) f(p); }")
                .loop_depth,
            3U);
}

TEST(KernelInfo, GroupsMayBeNonUniformFromVersion2) {
  EXPECT_TRUE(first_kernel("kernel void k() {}").needs_uniform_groups);
  EXPECT_FALSE(first_kernel("kernel void k() {}", "-cl-std=CL2.0").needs_uniform_groups);
  EXPECT_FALSE(first_kernel("kernel void k() {}", "-cl-std=CL3.0").needs_uniform_groups);
  EXPECT_TRUE(first_kernel("kernel void k() {}", "-cl-std=CL3.0 -cl-uniform-work-group-size").needs_uniform_groups);
}

TEST(KernelInfo, OnlyGlobalVariablesCountAsProgramStorage) {
  EXPECT_EQ(built("global int a[3]; constant int b = 1; long f() { static global long c; return c; }", "-cl-std=CL3.0")
                ->global_variables_size,
            20);
}

}  // namespace
}  // namespace refcl::compiler
