// Separate compilation: objects, libraries and what linking them reports.
#include "tests/compiler/frontend/fixture.hpp"

namespace refcl::compiler {
namespace {

constexpr const char* kCaller = "int f(int);\nkernel void k(global int* p) { *p = f(1); }";
constexpr const char* kCallee = "int f(int x) { return x; }";

Result link(const std::vector<std::shared_ptr<const Module>>& inputs, std::string_view options = "") {
  return frontend::link(full_device(), inputs, options);
}

TEST(Link, ObjectsAndLibrariesMakeAnExecutable) {
  const auto library = module_of(link({compiled(kCaller)}, "-create-library"));
  EXPECT_EQ(library->kind, Module::Kind::library);
  const auto program =
      module_of(link({library, compiled(kCallee, "-cl-std=CL3.0"), compiled("kernel void last() {}")}));
  EXPECT_EQ(program->kind, Module::Kind::executable);
  ASSERT_EQ(program->kernels.size(), 2);
  EXPECT_EQ(program->kernels[0].arguments.at(0).name, "p");
  EXPECT_EQ(program->kernels[1].name, "last");
  EXPECT_EQ(program->sources.size(), 3);
}

TEST(Link, AKernelCanCallOneFromAnotherObject) {
  const auto program = module_of(
      link({compiled("extern kernel void a(int); kernel void b() { a(1); }"), compiled("kernel void a(int x) {}")}));
  EXPECT_EQ(program->kernels.size(), 2);
}

TEST(Link, StaticAndInlineFunctionsStayWithTheirObjects) {
  const std::string shared = "static int s() { return 1; } inline int i() { return s(); }";
  EXPECT_EQ(
      module_of(link({compiled(shared + "kernel void a() { i(); }"), compiled(shared + "kernel void b() { i(); }")}))
          ->kernels.size(),
      2);
}

TEST(Link, OneUniformInputMakesTheProgramUniform) {
  const auto needs_uniform = [](const char* callee_options) {
    return module_of(link({compiled(kCaller, "-cl-std=CL3.0"), compiled(kCallee, callee_options)}))
        ->kernels.at(0)
        .needs_uniform_groups;
  };
  EXPECT_FALSE(needs_uniform("-cl-std=CL2.0"));
  EXPECT_TRUE(needs_uniform("-cl-std=CL1.2"));
}

TEST(Link, ArgumentInfoShowsForTheKernelsThatWereCompiledForIt) {
  const auto program = module_of(
      link({compiled("kernel void a(int x) {}", "-cl-kernel-arg-info"), compiled("kernel void b(int x) {}")}));
  EXPECT_TRUE(program->kernels.at(0).shows_argument_info);
  EXPECT_FALSE(program->kernels.at(1).shows_argument_info);
}

TEST(Link, FaultsAreInTheLog) {
  EXPECT_THAT(failure_of(link({compiled(kCaller)})), HasSubstr("<source>:2:37: error: undefined function 'f'"));
  EXPECT_THAT(failure_of(link({compiled(kCallee), compiled(kCallee)})),
              AllOf(HasSubstr("'f'"), HasSubstr("multiply defined")));
  EXPECT_THAT(failure_of(link({compiled(kCaller), compiled("void f(float4 x) {}")})),
              HasSubstr("does not match the definition of 'f'"));
  EXPECT_THAT(failure_of(link({compiled(kCaller), compiled("constant int f = 1;")})), HasSubstr("'f'"));
  EXPECT_THAT(
      failure_of(link({compiled(kCaller), compiled("kernel void k(global int*); int f(int x) { k(0); return x; }")})),
      HasSubstr("recursion"));
}

}  // namespace
}  // namespace refcl::compiler
