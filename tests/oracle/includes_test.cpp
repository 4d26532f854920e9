// Included files are put in place, and keep their names and the numbers of their lines.
#include "oracle/trace/includes.hpp"

#include <gmock/gmock.h>

#include "oracle/trace/options.hpp"

namespace refcl::trace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(Includes, KeepTheirLines) {
  const std::string flat = flatten("one\n#include \"a.h\"\nthree\n", "", {{"a.h", "first\nsecond"}}).text;
  EXPECT_THAT(flat, Not(HasSubstr("#include")));
  EXPECT_EQ(line_of(flat, "a.h", 2), "second");
  EXPECT_EQ(line_of(flat, "<source>", 3), "three");
  EXPECT_EQ(line_of(flat, "<source>", 9), "");
}

TEST(Includes, AreFoundThroughMacros) {
  const std::string source = "#define TEXT(x) #x\n#include TEXT(FOLDER/a.h)\n#include NAME\n";
  const FlatSource flat = flatten(source, R"(-D FOLDER=f -DNAME=\"b.h\")", {{"f/a.h", "from a"}, {"b.h", "from b"}});
  EXPECT_THAT(flat.text, HasSubstr("from a"));
  EXPECT_THAT(flat.text, HasSubstr("from b"));
}

TEST(Includes, InCommentsOrWithoutAFileStay) {
  const std::string source = "/*\n#include \"a.h\"\n*/\n#if 0\n#include \"missing.h\"\n#endif\n";
  EXPECT_EQ(flatten(source, "", {{"a.h", "from a"}}).text, source);
}

TEST(Includes, WhoseNameDependsOnAConditionStay) {
  const std::string source = "#ifndef NAME\n#define NAME \"a.h\"\n#endif\n#include NAME\n";
  EXPECT_EQ(flatten(source, "-DNAME=<b.h>", {{"a.h", "from a"}, {"b.h", "from b"}}).text, source);
  EXPECT_THAT(flatten(source, "", {{"a.h", "from a"}}).text, HasSubstr("from a"));
}

TEST(Includes, AreAskedForWhereTheFilesAre) {
  EXPECT_EQ(flatten("#if __has_include(<a.h>) && !__has_include(\"b.h\")\n", "", {{"a.h", ""}}).text, "#if 1 && !0\n");
}

TEST(Includes, ShowACompilersMacroThatIsTestedThroughAnother) {
  EXPECT_THAT(flatten("#define V __VERSION\n#if V > 1\n#endif\n", "", {}).tested_macros, ElementsAre("__VERSION"));
}

TEST(Includes, OfThemselvesEnd) {
  EXPECT_LT(flatten("#include \"a.h\"\n", "", {{"a.h", "#include \"a.h\"\n#include \"a.h\"\n"}}).text.size(), 1000);
}

TEST(Includes, ShowTheMacrosThatOnlyACompilerDefines) {
  const std::string source =
      "#define __OWN 1\n#if defined(__NV_CL_C_VERSION) && __OWN > SIZE\n#elif cl_khr_fp64\n#endif";
  EXPECT_THAT(flatten(source, "", {}).tested_macros, ElementsAre("__NV_CL_C_VERSION", "cl_khr_fp64"));
}

TEST(Options, ThatCouldWriteFilesAreDropped) {
  EXPECT_EQ(portable_options(R"(-D A="x y" -save-temps -s /tmp/x -Werror -cl-nv-verbose -I f -cl-mad-enable)", false),
            R"(-DA="x y" -cl-mad-enable)");
}

TEST(Options, AreReadAsTheCompilerReadsThem) {
  const std::vector<OptionWord> words = option_words(R"("-cl-mad-enable" -DQUOTE='"' -I "a\ b" -Ic\ d)");
  std::vector<std::string> texts;
  std::ranges::transform(words, std::back_inserter(texts), &OptionWord::text);
  EXPECT_THAT(texts, ElementsAre("-cl-mad-enable", R"(-DQUOTE='"')", R"(-Ia\ b)", "-Ic d"));
}

}  // namespace
}  // namespace refcl::trace
