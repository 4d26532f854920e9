// A vendor's macros and build options, and the log of code that only the vendor's compiler can build.
#include "tests/compiler/frontend/fixture.hpp"

namespace refcl::compiler {
namespace {

Device card() {
  Device device = full_device();
  device.macros = {{"__CARD__", "90"}};
  device.ignored_options = {"-card-verbose", "-card-registers=*", "-card-model *", "-cl-*"};
  return device;
}

std::string failure_on_card(const std::string& body, std::string_view options = "") {
  return failure_of(frontend::build(card(), "kernel void k(global float* x) { " + body + " }", options));
}

TEST(Vendor, MacrosArePredefinedAndGiveWayToOptions) {
  EXPECT_EQ(frontend::build(card(), "_Static_assert(__CARD__ == 90, \"\");", "").log, "");
  EXPECT_EQ(frontend::build(card(), "_Static_assert(__CARD__ == 7, \"\");", "-D__CARD__=7").log, "");
}

TEST(Vendor, OptionsChangeNoCode) {
  const char* source = "kernel void k(global float* x) { *x = *x / 3 + N; }";
  EXPECT_EQ(
      module_of(frontend::build(card(), source, "-card-verbose -card-model m9 -DN=1 -card-registers=32"))->bitcode,
      module_of(frontend::build(card(), source, "-DN=1"))->bitcode);
}

TEST(Vendor, APatternHidesNoStandardOption) {
  EXPECT_EQ(frontend::build(card(), "_Static_assert(sizeof 1.0 == 4, \"\");", "-cl-single-precision-constant").log, "");
}

TEST(Vendor, OtherOptionsAreRefused) {
  EXPECT_THAT(failure_on_card("", "-card-verbose=2"), HasSubstr("build_options"));
  EXPECT_THAT(failure_on_card("", "-card-model"), HasSubstr("needs a value"));
  EXPECT_THAT(build_failure("", "-card-verbose"), HasSubstr("'-card-verbose' is not an OpenCL option"));
}

TEST(Vendor, AssemblyFailsWithTheKeysThatLeadToIt) {
  for (const char* body : {R"(asm volatile("mov.u32 %0, %%laneid;" : "=r"(x[0]));)", R"(asm("trap;");)",
                           R"(__asm__("sin.approx.f32 %0, %1;" : "=f"(x[0]) : "f"(x[1]));)"}) {
    EXPECT_THAT(failure_on_card(body),
                AllOf(HasSubstr("cannot imitate inline assembly, such as PTX"), HasSubstr("by __CARD__"),
                      HasSubstr("\"macros\""), HasSubstr("\"vendor\"")));
  }
}

TEST(Vendor, SoDoesAVendorsFunction) {
  for (const char* body : {"__builtin_amdgcn_s_barrier();", "*x = amd_bfe(1, 2, 3);", "float qcom_f(); *x = qcom_f();"})
    EXPECT_THAT(failure_on_card(body), AllOf(HasSubstr("cannot imitate this function"), HasSubstr("\"vendor\"")));
}

TEST(Vendor, OtherErrorsGetNoSuchNote) {
  EXPECT_THAT(failure_on_card("float amd_size = 1; *x = amd_size + missing;"), Not(HasSubstr("imitate")));
}

}  // namespace
}  // namespace refcl::compiler
