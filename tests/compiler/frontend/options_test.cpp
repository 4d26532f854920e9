// Which option strings are taken, and what they are taken to mean.
#include "compiler/frontend/options.hpp"

#include <fmt/core.h>

#include "tests/compiler/frontend/fixture.hpp"

namespace refcl::compiler {
namespace {

std::vector<std::string> macros(std::string_view text) {
  std::vector<std::string> lines;
  for (const auto& [name, definition] : parse_options(Step::build, text).macros)
    lines.push_back(fmt::format("{} -> {}", name, definition));
  return lines;
}

std::string refusal(Step step, std::string_view text) {
  try {
    parse_options(step, text);
    return "";
  } catch (const InvalidOptions& invalid) {
    return invalid.what();
  }
}

TEST(Options, MacrosTakeEveryFormThatProgramsPass) {
  EXPECT_THAT(macros(" -DA\t-D B=\n-D  C=2 "), ElementsAre("A -> 1", "B -> ", "C -> 2"));
  EXPECT_THAT(macros("-D X(x)=#x -D A=f(a,b);g(c); -DE=a==b"),
              ElementsAre("X(x) -> #x", "A -> f(a,b);g(c);", "E -> a==b"));
  EXPECT_THAT(macros(R"(-D V="1 + 2" "-DW=a b" -D "U=c d")"), ElementsAre("V -> 1 + 2", "W -> a b", "U -> c d"));
  EXPECT_THAT(macros(R"(-DS=\"text\" -DT="\"a b\n\"")"), ElementsAre(R"(S -> "text")", R"(T -> "a b\n")"));
  EXPECT_THAT(macros(R"(-DA='a' -DB=' ' -DC='"' -DD='\n')"),
              ElementsAre("A -> 'a'", "B -> ' '", R"(C -> '"')", R"(D -> '\n')"));
  EXPECT_THAT(macros("-DA=\"1\n2\""), ElementsAre("A -> 1"));
}

TEST(Options, FoldersMayBeQuotedOrEscaped) {
  EXPECT_THAT(parse_options(Step::compile, R"(-I"a quoted/path" -I "b c" -Id\ e -I /o'brien -I -w)").include_folders,
              ElementsAre("a quoted/path", "b c", "d e", "/o'brien", "-w"));
}

TEST(Options, EveryCompilerOptionOfTheSpecificationIsTaken) {
  EXPECT_EQ(build_log("kernel void k() {}",
                      "-cl-single-precision-constant -cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt "
                      "-cl-opt-disable -cl-strict-aliasing -cl-uniform-work-group-size -cl-no-subgroup-ifp "
                      "-cl-mad-enable -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only "
                      "-cl-fast-relaxed-math -w -Werror -cl-std=CL3.0 -cl-kernel-arg-info -g"),
            "");
}

TEST(Options, ARefusalNamesTheFault) {
  EXPECT_THAT(refusal(Step::build, "-w -cl-nonsense"), HasSubstr("'-cl-nonsense'"));
  EXPECT_THAT(refusal(Step::build, "-Xclang -load"), HasSubstr("'-Xclang'"));
  EXPECT_THAT(refusal(Step::build, "-cl-std=CL1.3"), HasSubstr("'CL1.3'"));
  EXPECT_THAT(refusal(Step::build, "-D"), HasSubstr("needs a value"));
  EXPECT_THAT(refusal(Step::build, "-I"), HasSubstr("needs a value"));
  EXPECT_THAT(refusal(Step::build, "-D=1"), HasSubstr("macro's name"));
  EXPECT_THAT(refusal(Step::build, "-D -w"), HasSubstr("macro's name"));
  EXPECT_THAT(refusal(Step::build, "-I\"open"), HasSubstr("not closed"));
}

TEST(Options, EachStepHasItsOwn) {
  EXPECT_EQ(refusal(Step::link, "-create-library -enable-link-options"), "");
  EXPECT_EQ(refusal(Step::link, "-cl-fast-relaxed-math -cl-denorms-are-zero -cl-no-subgroup-ifp"), "");
  EXPECT_THAT(refusal(Step::link, "-enable-link-options"), HasSubstr("needs -create-library"));
  EXPECT_THAT(refusal(Step::link, "-DA"), HasSubstr("not for linking"));
  EXPECT_THAT(refusal(Step::compile, "-create-library"), HasSubstr("clLinkProgram"));
  EXPECT_THAT(refusal(Step::build, "-create-library"), HasSubstr("clLinkProgram"));
}

TEST(Options, MacrosNeitherBreakTheBuiltInHeaderNorGiveWayToIt) {
  EXPECT_EQ(build_log("_Static_assert(M_PI == 3 && st == 2, \"\");", "-DM_PI=3 -Dst=1 -Dst=2 -DA=\\ -Werror"), "");
}

}  // namespace
}  // namespace refcl::compiler
