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
