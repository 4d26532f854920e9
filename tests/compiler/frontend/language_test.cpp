// Which source builds, what it sees, and what the log says of the rest.
#include <filesystem>
#include <fstream>
#include <regex>

#include "compiler/ir/spir.hpp"
#include "tests/compiler/frontend/fixture.hpp"

namespace refcl::compiler {
namespace {

bool holds(const std::string& condition, std::string_view options = "", const Device& device = full_device()) {
  const Result result = frontend::build(device, "#if " + condition + "\nkernel void k() {}\n#endif", options);
  return !module_of(result)->kernels.empty();
}

TEST(Language, TheVersionIsChosenByOptionAndDefaultsToTheHighestBelow2) {
  EXPECT_TRUE(holds("__OPENCL_C_VERSION__ == 120 && __OPENCL_VERSION__ == 300"));
  EXPECT_TRUE(holds("__OPENCL_C_VERSION__ == 110", "-cl-std=CL1.1"));
  EXPECT_TRUE(holds("__OPENCL_C_VERSION__ == 200", "-cl-std=CL2.0"));
  EXPECT_TRUE(holds("__OPENCL_C_VERSION__ == 300", "-cl-std=CL3.0"));
  EXPECT_THAT(failure_of(frontend::build({.language_versions = {120}}, "", "-cl-std=CL2.0")),
              HasSubstr("OpenCL C 2.0"));
}

TEST(Language, MacrosTellTheDeviceAndNothingElse) {
  const Device bare{.language_versions = {120, 300}};
  for (const char* options : {"", "-cl-std=CL3.0"}) {
    EXPECT_TRUE(holds("cl_khr_fp64 && cl_khr_icd && __IMAGE_SUPPORT__ && __ENDIAN_LITTLE__", options));
    EXPECT_FALSE(holds("cl_khr_subgroups || cl_intel_subgroups || cl_ext_float_atomics || __SPIR__ || __opencl_c_pipes",
                       options));
    EXPECT_FALSE(holds("cl_khr_fp64 || __IMAGE_SUPPORT__ || __opencl_c_images || __opencl_c_atomic_scope_device",
                       options, bare));
  }
  EXPECT_TRUE(holds("__opencl_c_subgroups && CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE == 65536", "-cl-std=CL3.0"));
  EXPECT_FALSE(holds("__FAST_RELAXED_MATH__"));
  EXPECT_TRUE(holds("__FAST_RELAXED_MATH__", "-cl-fast-relaxed-math"));
}

TEST(Language, SubGroupFunctionsNeedOnlyTheFeature) {
  EXPECT_EQ(build_log("kernel void k(global int* p) { *p = sub_group_reduce_add(*p); }", "-cl-std=CL3.0"), "");
}

TEST(Language, OptionsThatRelaxMathsChangeNoCode) {
  const char* source = "kernel void k(global float* p) { p[0] = p[1] * p[2] + p[3] / p[4]; }";
  EXPECT_EQ(
      built(source)->bitcode,
      built(source,
            "-cl-unsafe-math-optimizations -cl-mad-enable -cl-denorms-are-zero -cl-opt-disable -cl-strict-aliasing")
          ->bitcode);
  // Finite maths leaves one note, for the checker.
  const std::string relaxed = ir_text(*built(source, "-cl-fast-relaxed-math"));
  EXPECT_THAT(relaxed, HasSubstr(spir::kFiniteMath.str()));
  EXPECT_EQ(std::regex_replace(relaxed, std::regex(" \"" + spir::kFiniteMath.str() + '"'), ""),
            ir_text(*built(source)));
  EXPECT_THAT(ir_text(*built(source)), AllOf(HasSubstr("llvm.fmuladd"), Not(HasSubstr("fpmath"))));
}

TEST(Language, PragmasCanStopContractionButNotRelaxMaths) {
  const std::string kernel = "kernel void k(global float* p) { p[0] = p[1] * p[2] + p[3]; }";
  EXPECT_THAT(ir_text(*built("#pragma OPENCL FP_CONTRACT OFF\n" + kernel)), Not(HasSubstr("fmuladd")));
  EXPECT_THAT(ir_text(*built("#pragma clang fp reassociate(on) contract(fast)\n" + kernel)), HasSubstr("fadd float"));
}

TEST(Language, SinglePrecisionConstantsAreFloats) {
  EXPECT_EQ(build_log("_Static_assert(sizeof 1.0 == 4, \"\");", "-cl-single-precision-constant"), "");
}

TEST(Language, ConstantsFoldToTheirDefinedResults) {
  const auto value = [](const std::string& type, const std::string& expression) {
    return ir_text(*built("kernel void k(global " + type + "* p) { const int zero = 0; *p = " + expression + "; }"));
  };
  EXPECT_THAT(value("int", "57 / zero"), HasSubstr("store i32 57,"));
  EXPECT_THAT(value("int", "57 % 0 + 3"), HasSubstr("store i32 3,"));
  EXPECT_THAT(value("int", "INT_MIN / -1"), HasSubstr("store i32 -2147483648,"));
  EXPECT_THAT(value("int", "57 / -1"), HasSubstr("store i32 -57,"));
  EXPECT_THAT(value("int", "(int)1e20f"), HasSubstr("llvm.fptosi.sat"));
  EXPECT_THAT(value("char2", "(char2)(57, 8) / (char2)(0, 2)"), Not(HasSubstr("i8 poison")));
  EXPECT_THAT(ir_text(*built("int (^const b)(void) = ^{ return 57 / 0; };", "-cl-std=CL2.0")), HasSubstr("ret i32 57"));
}

TEST(Language, AssigningComponentsOfASharedVectorLeavesTheOthersAlone) {
  const auto code = [](const std::string& body) {
    return ir_text(*built("void f(global short4* p, local short3* q, int i) {" + body + "}"));
  };
  for (const char* body : {"p->z = 7;", "q->z = 7;", "(*p)[i] = 7;", "p->wx = (short)7;", "q->lo = (short)7;"})
    EXPECT_THAT(code(body), AllOf(HasSubstr("store i16 7,"), Not(HasSubstr("x i16>")))) << body;
  EXPECT_THAT(code("p->wx = (short)7;"),
              ::testing::ContainsRegex("i16, ptr addrspace.1. %[0-9]+, i64 3[^\n]*\n *store i16 7,"));
  EXPECT_THAT(code("*p = (short4)(p->xyz, 7);"), HasSubstr("store <4 x i16>"));
}

TEST(Language, EventArraysMayStartAtZero) {
  EXPECT_EQ(build_log("void f() { event_t a[3] = {0}, b[2][2] = {{0, 0}, {0, 0}}; wait_group_events(3, a); }"), "");
  EXPECT_THAT(build_failure("void f(event_t e) { event_t a[2] = {e, 0}; }"), HasSubstr("<source>:1:36: error: "));
}

TEST(Language, NanIsAConstantExpression) {
  EXPECT_THAT(ir_text(*built("constant float x = NAN;")), HasSubstr("float 0x7FFFFFFFE0000000"));
}

TEST(Language, WhatRealDriversAcceptIsAWarning) {
  for (const char* source : {"void f(global int* p); void g(global float* p) { global int* q = p; }",
                             "long f(global int* p) { return p; }", "constant x = 1;", "int f() { return; }"}) {
    EXPECT_THAT(build_log(source), HasSubstr("warning: "));
    EXPECT_EQ(build_log(source, "-w"), "");
    EXPECT_THAT(build_failure(source, "-Werror"), HasSubstr("error: "));
  }
}

TEST(Language, HabitsFromOtherDriversBuild) {
  EXPECT_EQ(build_log("half twice(half x) { return x + x; }"), "");
  EXPECT_THAT(build_log("void f() { int x; }", "-Wall"), HasSubstr("unused variable"));
  EXPECT_THAT(ir_text(*built("void f() { __asm__ volatile(\"\" ::: \"memory\"); }")), HasSubstr("fence"));
}

TEST(Language, ClangsMathsBuiltInsAreTheLibrarys) {
  EXPECT_THAT(
      ir_text(*built("double f(float x) { return __builtin_sinf(x) + __builtin_pow(x, x) + __builtin_fmodf(x, x); }")),
      AllOf(HasSubstr("@_Z3sinf("), HasSubstr("@_Z3powdd("), HasSubstr("@_Z4fmodff(")));
}

TEST(Language, TheLastLineIsGivenAnEndThatMessagesDoNotShow) {
  EXPECT_EQ(built("void f() {}")->sources.at(0).text, "void f() {}\n");
  EXPECT_EQ(built("void f() {}\n")->sources.at(0).text, "void f() {}\n");
  EXPECT_THAT(build_failure("void f() {"), HasSubstr("<source>:1:11: error"));
}

TEST(Language, InlineFunctionsNeedNoExternalDefinition) {
  EXPECT_EQ(built(R"(inline int a() { return 1; }
                     inline __attribute__((noinline)) int b() { return 2; }
                     inline kernel void k(global int* p) { *p = a() + b(); })")
                ->kernels.size(),
            1);
}

TEST(Language, AProgramsOverloadDoesNotHideTheBuiltIns) {
  EXPECT_EQ(build_log(R"(typedef struct { int x; } S;
                         __attribute__((overloadable)) S max(S a, S b) { return (S){max(a.x, b.x)}; }
                         kernel void dot(global float4* p, global S* s) { *p = dot(*p, *p); *s = max(*s, *s); })"),
            "");
}

TEST(Language, AVariableMayTakeABuiltInsName) {
  EXPECT_EQ(build_log("int f(int x) { x = max(x, 1); { int max = x, min = max; x = min; } return min(max(x, 2), 3); }"),
            "");
}

TEST(Language, AProgramMayDefineAFunctionThatIsAlsoBuiltIn) {
  EXPECT_THAT(
      ir_text(*built("static int popcount(int x) { return x; } kernel void k(global int* p) { *p = popcount(*p); }")),
      HasSubstr("internal spir_func i32 @popcount"));
}

TEST(Language, EncodingsAndLineEndsMakeNoDifference) {
  using std::string_literals::operator""s;
  EXPECT_EQ(build_log("\xEF\xBB\xBF#define A \\\r\n 1\r\n\xEF\xBB\xBFkernel void k() {} // caf\xE9\r\n/* \xFC */\0"s,
                      "-Werror"),
            "");
}

TEST(Language, ErrorsHaveLineAndColumn) {
  EXPECT_THAT(build_failure("kernel void k() {\n  oops;\n}", "-DA"), HasSubstr("<source>:2:3: error: "));
}

TEST(Language, AFunctionMustBeDefinedOnlyIfItIsCalled) {
  EXPECT_EQ(build_log("int puts(); extern constant int x; kernel void k() {}"), "");
  EXPECT_THAT(build_failure("int rand();\nkernel void k() { rand(); }"),
              HasSubstr("<source>:2:19: error: undefined function 'rand'"));
  EXPECT_THAT(build_failure("extern constant int x; int f() { return x; }"), HasSubstr("undefined variable 'x'"));
}

TEST(Language, WhatRefclCannotRunIsRefusedClearly) {
  EXPECT_THAT(build_failure("void a(); void b() { a(); } void a() { b(); } kernel void k() { a(); }"),
              HasSubstr("recursion"));
  EXPECT_THAT(build_failure("kernel void k() { __asm__(\"nop\"); }"), HasSubstr("inline assembly"));
  EXPECT_THAT(build_failure("__asm__(\"nop\");"), HasSubstr("inline assembly"));
  EXPECT_THAT(build_failure("void f(int n) { __builtin_alloca(n); }"), HasSubstr("not constant"));
  EXPECT_THAT(build_failure("void __refcl_f(); kernel void k() { __refcl_f(); }"), HasSubstr("reserved"));
  EXPECT_THAT(build_failure("void f() {} void g() __attribute__((alias(\"f\")));"), HasSubstr("alias"));
  EXPECT_THAT(build_failure("kernel void k(read_only pipe int p) {}", "-cl-std=CL2.0"),
              HasSubstr("does not support pipes"));
  EXPECT_THAT(
      build_failure("kernel void k() { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{}); }", "-cl-std=CL2.0"),
      HasSubstr("does not support device-side enqueue"));
  EXPECT_THAT(build_failure("global char big[65537];", "-cl-std=CL3.0"), HasSubstr("'big' takes 65537 bytes"));
}

class Includes : public ::testing::Test {
 protected:
  Includes() {
    std::filesystem::create_directories(folder);
    std::ofstream(folder / "a.h") << "#define NAME from_file\n";
  }
  ~Includes() override { std::filesystem::remove_all(folder); }

  const std::filesystem::path folder = ::testing::TempDir() + "refcl includes " + std::to_string(getpid());
  const std::string options = "-I\"" + folder.string() + "\"";
};

TEST_F(Includes, AreKeptWithTheProgram) {
  const std::string source = "#include <a.h>\n#include \"a.h\"\nkernel void NAME() {}\n";
  const auto module = built(source, options);
  EXPECT_EQ(module->kernels.at(0).name, "from_file");
  ASSERT_EQ(module->sources.size(), 2);
  EXPECT_EQ(module->sources[0].text, source);
  EXPECT_EQ(module->sources[1].name, folder / "a.h");
  EXPECT_EQ(module->sources[1].text, "#define NAME from_file\n");
}

TEST_F(Includes, EmbeddedHeadersComeBeforeFilesAndTheFirstOfANameCounts) {
  const std::vector<SourceFile> headers = {{"a.h", "#include \"sub/b.h\""},
                                           {"a.h", "#error"},
                                           {"", "#error"},
                                           {"sub/b.h", "#include \"c.h\""},
                                           {"sub/c.h", "#define NAME embedded"}};
  for (const std::string name : {"<a.h>", "\"a.h\"", "\"./a.h\""}) {
    const Result result = frontend::compile(full_device(), "#include " + name + "\nvoid NAME() {}", options, headers);
    EXPECT_THAT(ir_text(*module_of(result)), HasSubstr("@embedded"));
  }
}

}  // namespace
}  // namespace refcl::compiler
