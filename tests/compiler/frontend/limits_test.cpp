// Large programs build, and those that would take the application down are refused with the reason.
#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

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

TEST(Limits, MacrosThatDoubleWithoutEndAreCutOff) {
  std::string source = "#define M0\n";
  for (int i = 1; i <= 60; ++i) source += fmt::format("#define M{0} M{1} M{1}\n", i, i - 1);
  EXPECT_THAT(build_failure(source + "M60"), HasSubstr("too much text"));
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

}  // namespace
}  // namespace refcl::compiler
