// Large programs build, and those that would take the application down are refused with the reason.
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

#include "compiler/support/deep_stack.hpp"
#include "tests/compiler/frontend/fixture.hpp"

namespace refcl::compiler {
namespace {

std::string repeated(std::string_view text, int times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

TEST(Limits, DeepProgramsBuild) {
  EXPECT_EQ(build_log("int f(int x) { return x" + repeated("+x", 5000) + "; }"), "");
  EXPECT_EQ(build_log("int f(int x) { return " + repeated("(", 3000) + "x" + repeated(")", 3000) + "; }"), "");
  EXPECT_EQ(build_log("constant char table[] = {" + repeated("1,", 250000) + "};"), "");
}

TEST(Limits, NoProgramEndsTheProcess) {
  EXPECT_THAT(build_failure("int f(int x) { return " + repeated("!", 300000) + "x; }"), HasSubstr("nests too deeply"));
  EXPECT_THAT(build_failure("#if " + repeated("(", 2000000)), HasSubstr("nests too deeply"));
  EXPECT_THAT(build_failure("int f(int x) { return x" + repeated("+x", 300000) + "; }"), HasSubstr("too long"));
  EXPECT_THAT(build_failure("#include \"/dev/zero\""), HasSubstr("/dev/zero"));
  EXPECT_THAT(build_failure("#include __FILE__"), HasSubstr("nested too deeply"));
  EXPECT_EQ(build_log("#pragma clang __debug crash\n#pragma clang __debug overflow_stack\n"), "");
}

TEST(Limits, CommasAndSemicolonsInsideAnExpressionDoNotEndIt) {
  EXPECT_THAT(build_failure("void f(int x) { int a[] = {(" + repeated("x,", 300000) + "x)}; }"), HasSubstr("too long"));
  EXPECT_THAT(build_failure("int f(int x) { return x" + repeated("+({x;})", 70000) + "; }"), HasSubstr("too long"));
  EXPECT_EQ(build_log("constant char table[][2] = {" + repeated("{(1), 2},", 60000) + "};"), "");
}

// A line for each number from 1 to `length`, where {0} is the number and {1} the one before.
std::string chain(const char* line, int length) {
  std::string source;
  for (int i = 1; i <= length; ++i) source += fmt::format(fmt::runtime(line), i, i - 1) + '\n';
  return source;
}

TEST(Limits, StructuresNestUpToALimit) {
  const char* line = "struct S{0} {{ struct S{1} a[1]; }};";
  EXPECT_EQ(build_log("struct S0 { int a; };" + chain(line, 3999)), "");
  EXPECT_THAT(build_failure("struct S0 { int a; };" + chain(line, 4000)),
              HasSubstr("nest too deeply at <source>:4000"));
  EXPECT_THAT(build_failure("struct S0 {};" + chain("struct S{0} {{ struct S{1} a, b; }};", 60)),
              HasSubstr("too many members"));
}

TEST(Limits, AStructureHasItsOwnMembersUpToALimit) {
  EXPECT_EQ(build_log("struct S {" + chain("int a{0};", 10000) + "};"), "");
  EXPECT_THAT(build_failure("struct S {" + chain("int a{0};", 10001) + "};"), HasSubstr("too many members"));
}

TEST(Limits, TypesNestUpToALimit) {
  const auto sources = [](int depth) {
    return std::array{
        "typedef int T0;" + chain("typedef T{1} T{0};", depth),
        "void f() { typedef int T0;" + chain("typedef T{1} T{0};", depth) + "}",
        "void f(int v0) {" + chain("__typeof__(v{1}) v{0};", depth) + "}",
        "typedef int T" + repeated("[1]", depth) + ";",
        "typedef int " + repeated("(", depth / 2) + "T" + repeated("[1])", depth / 2) + ";",
        "typedef int " + repeated("*", depth) + "T;",
    };
  };
  for (const std::string& source : sources(990)) EXPECT_EQ(build_log(source), "");
  for (const int depth : {1010, 10000})
    for (const std::string& source : sources(depth))
      EXPECT_THAT(build_failure(source), HasSubstr("too many levels")) << source.substr(0, 50);
}

TEST(Limits, SeparateSubscriptsAreNotDimensions) {
  EXPECT_EQ(build_log("int f(global int* a) { return 0" + repeated("+ (a[a[0]])", 2000) + "; }"), "");
}

TEST(Limits, StatementsNestUpToALimit) {
  EXPECT_EQ(build_log("void f(int x) {" + chain("if (x == {0}) x = 0; else", 2000) + "x = 1; }"), "");
  EXPECT_EQ(build_log("void f() {" + repeated("{", 19990) + repeated("}", 19990) + "}"), "");
  EXPECT_THAT(build_failure("void f() {" + repeated("if (0) {} else ", 100000) + "{} }"),
              HasSubstr("'else if', nest too deeply"));
}

TEST(Limits, ConditionsMakeAnExpressionLongSooner) {
  EXPECT_EQ(build_log("int f(int x) { return x" + repeated("&& x", 2000) + "; }"), "");
  for (const char* term : {"&& x", "|| x", "+ (x ? x : x)"})
    EXPECT_THAT(build_failure("int f(int x) { return x" + repeated(term, 10000) + "; }"), HasSubstr("too long"));
}

TEST(Limits, ANameIsDeclaredUpToALimit) {
  EXPECT_EQ(build_log(repeated("void f(void);", 2000)), "");
  EXPECT_THAT(build_failure(repeated("void f(void);\n", 2001)), HasSubstr("too many times at <source>:2001"));
}

TEST(Limits, ArgumentsAndCasesGoUpToALimit) {
  const auto kernel = [](int count) { return "kernel void k(char a" + chain(", char a{0}", count - 1) + ") {}"; };
  EXPECT_EQ(build_log(kernel(10000)), "");
  EXPECT_THAT(build_failure(kernel(10001)), HasSubstr("at most 10000 arguments"));
  const auto choice = [](int count) {
    return "void f(int x) { switch (x) {" + chain("case {0}: break;", count) + "}}";
  };
  EXPECT_EQ(build_log(choice(20000)), "");
  EXPECT_THAT(build_failure(choice(20001)), HasSubstr("at most 20000 cases"));
}

TEST(Limits, LoopsNestUpToALimitThroughCalls) {
  const auto source = [](int outer, int inner) {
    return "void f(int x) {" + repeated("while (x) ", inner) + "--x; } kernel void k(int x) { f(x);" +
           repeated("while (x) ", outer) + "f(x); }";
  };
  EXPECT_EQ(build_log(source(56, 200)), "");
  EXPECT_THAT(build_failure(source(57, 200)), HasSubstr("loops may nest at most 256 deep"));
  EXPECT_THAT(build_failure(source(0, 257)), HasSubstr("loops may nest at most 256 deep"));
}

TEST(Limits, CallsNestUpToALimit) {
  const auto source = [](int depth) {
    return "void f0() {}" + chain("void f{0}() {{ f{1}(); }}", depth - 1) +
           fmt::format("kernel void k() {{ f5(); f{}(); }}", depth - 1);
  };
  EXPECT_EQ(build_log(source(2000)), "");
  for (const int depth : {2001, 3000}) EXPECT_THAT(build_failure(source(depth)), HasSubstr("at most 2000 deep"));
}

TEST(Limits, MacrosThatDoubleWithoutEndAreCutOff) {
  EXPECT_THAT(build_failure("#define M0\n" + chain("#define M{0} M{1} M{1}", 60) + "M60"), HasSubstr("too much text"));
}

TEST(Limits, TokensThatDoubleWithoutEndAreCutOff) {
  const std::string use = repeated("D(", 40) + "x" + repeated(")", 40);
  EXPECT_THAT(build_failure("#define C(a, b) a##b\n#define D(a) C(a, a)\n" + use), HasSubstr("too much text"));
}

TEST(Limits, AFileThatIncludesItselfTwiceIsCutOff) {
  EXPECT_THAT(build_failure("#if __INCLUDE_LEVEL__ < 60\n#include __FILE__\n#include __FILE__\n#endif"),
              HasSubstr("includes too many files"));
}

TEST(Limits, FilesThatAreEndlessOrHugeAreNotRead) {
  const std::filesystem::path path = ::testing::TempDir() + "refcl-limits-" + std::to_string(getpid());
  const std::string source = "#include \"" + path.string() + "\"";
  ASSERT_EQ(mkfifo(path.c_str(), S_IRWXU), 0);
  EXPECT_THAT(build_failure(source), HasSubstr("not supported"));
  std::filesystem::remove(path);
  std::ofstream(path).close();
  std::filesystem::resize_file(path, (256 << 20) + 1);
  EXPECT_THAT(build_failure(source), HasSubstr("too large"));
  std::filesystem::remove(path);
  EXPECT_THAT(build_failure(std::string((256 << 20) + 1, ' ')), HasSubstr("larger than 256 MiB"));
}

TEST(Limits, ShortTextsForHugeDataAreRefused) {
  for (const char* source : {"constant char a[1ul << 40] = {1};", "constant char a[1ul << 40] = \"x\";",
                             "void f() { char a[1ul << 40] = {1}; }", "void f() { char a[1ul << 40] = \"x\"; }"})
    EXPECT_THAT(build_failure(source), HasSubstr("may fill at most 256 MiB")) << source;
  EXPECT_THAT(build_failure("constant char a[] = {[0 ... 1 << 28] = 1};"), HasSubstr("too much memory"));
  EXPECT_THAT(build_failure("typedef int V __attribute__((ext_vector_type(1 << 20))); void f(V* p) { *p *= *p; }"),
              HasSubstr("at most 256 components"));
}

TEST(Limits, TheLogOfEndlessWarningsIsCutButKeepsItsErrors) {
  const std::string log = build_failure("void f(int x) {\n" + repeated("x == 1;\n", 10000) + "oops; }");
  EXPECT_LT(log.size(), 1'100'000);
  EXPECT_THAT(log.substr(log.size() - 300), AllOf(HasSubstr("further warnings are left out"), HasSubstr("'oops'")));
}

class AddressSpaceCap {
 public:
  explicit AddressSpaceCap(rlim_t mebibytes_left) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &before_);
    const rlimit cap = {pages * getpagesize() + (mebibytes_left << 20), before_.rlim_max};
    setrlimit(RLIMIT_AS, &cap);
  }
  ~AddressSpaceCap() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_ = {};
};

TEST(Limits, WithLittleMemoryABuildWorksOrThrowsAndTheNextOneWorks) {
  {
    const AddressSpaceCap cap(20);
    EXPECT_THROW(built("kernel void k() {}"), std::bad_alloc);
  }
  const AddressSpaceCap cap(200);
  EXPECT_THROW(built("constant char a[] = {[0 ... 50000000] = 1};"), std::bad_alloc);
  EXPECT_THAT(build_failure("int f(int x) { return x" + repeated("+x", 100000) + "; }"), HasSubstr("too long"));
  EXPECT_EQ(build_log("int f(int x) { return x" + repeated("+x", 12000) + "; }"), "");
}

TEST(Limits, ALackOfMemoryRunsNoDestructorOfTheWork) {
  bool is_destroyed = false;
  const auto work = [&] {
    const auto mark = [](bool* flag) { *flag = true; };
    const std::unique_ptr<bool, decltype(mark)> guard(&is_destroyed);
    const std::vector<char> huge(std::size_t{1} << 60);
  };
  EXPECT_THROW(run_on_deep_stack(work), std::bad_alloc);
  EXPECT_FALSE(is_destroyed);
}

}  // namespace
}  // namespace refcl::compiler
