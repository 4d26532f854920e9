// The table of built-ins against the library that defines them, and the symbols by which rows are found.
#include <gmock/gmock.h>
#include <llvm/ADT/StringSet.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/mangling.hpp"
#include "compiler/library/archive.hpp"
#include "compiler/support/embedded.hpp"

namespace refcl::compiler {

REFCL_DECLARE_EMBEDDED(refcl_builtin_archive)

namespace {

// The functions that a program can call. The packer names each helper after its file, and `__refcl_` is reserved.
llvm::StringSet<> library_functions() {
  llvm::StringSet<> names;
  for (const auto& [symbol, bitcode] : Archive(refcl_builtin_archive()).contents()) {
    const llvm::StringRef name = unmangled_name(symbol);
    if (!name.contains(".cl.") && !name.starts_with("__refcl_")) names.insert(name);
  }
  return names;
}

TEST(BuiltinTable, HasARowForEachFunctionOfTheLibrary) {
  const llvm::StringSet<> functions = library_functions();
  ASSERT_GT(functions.size(), 900U);
  for (const llvm::StringRef name : functions.keys())
    EXPECT_TRUE(builtins::rows_by_name().contains(name)) << name.str() << " needs a row in ir/builtin_table.cpp";
}

TEST(BuiltinTable, NamesOnlyPrintfBeyondTheLibrary) {
  const llvm::StringSet<> functions = library_functions();
  std::vector<std::string> others;
  for (const llvm::StringRef name : builtins::rows_by_name().keys()) {
    if (!functions.contains(name)) others.push_back(name.str());
  }
  EXPECT_THAT(others, testing::ElementsAre("printf"));
}

TEST(BuiltinTable, FindsARowByTheWholeName) {
  ASSERT_NE(builtins::find("_Z17sub_group_barrierj"), nullptr);
  EXPECT_EQ(builtins::find("_Z17sub_group_barrierj")->scope, builtins::Scope::sub_group);
  EXPECT_EQ(builtins::find("_Z14sub_group_taskj"), nullptr);
  EXPECT_EQ(builtins::find("_Z4atomi"), nullptr);
  EXPECT_EQ(builtins::find("llvm.sqrt.f32"), nullptr);
}

TEST(Mangling, GoesFromNameToSymbolAndBack) {
  EXPECT_EQ(mangled_symbol("atan2", "ff"), "_Z5atan2ff");
  EXPECT_EQ(unmangled_name("_Z5atan2ff").str(), "atan2");
  EXPECT_EQ(unmangled_name("printf").str(), "printf");
  EXPECT_EQ(unmangled_name("_Zebra").str(), "_Zebra");
}

TEST(Mangling, TellsUnsignedParametersFromSignedOnes) {
  for (const char* symbol : {"_Z5mul24jj", "_Z5mul24Dv16_jS_", "_Z3absh", "_Z3abst", "_Z3absDv2_m"})
    EXPECT_TRUE(has_unsigned_first_parameter(symbol)) << symbol;
  for (const char* symbol : {"_Z5mul24ii", "_Z5mul24Dv4_iS_", "_Z8upsampleij", "_Z3sinDh", "_Z3minDv2_Dh", "math"})
    EXPECT_FALSE(has_unsigned_first_parameter(symbol)) << symbol;
}

}  // namespace
}  // namespace refcl::compiler
