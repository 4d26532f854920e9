// Linking of the built-in library, and the stack that it runs on.
#include "compiler/library/library.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include <cfenv>

#include "compiler/support/deep_stack.hpp"
#include "tests/compiler/frontend/fixture.hpp"

namespace refcl::compiler {
namespace {

class Library : public ::testing::Test {
 protected:
  std::unique_ptr<llvm::Module> linked(std::string_view source) {
    auto ir = llvm::cantFail(llvm::parseBitcodeFile({built(source)->bitcode, "test"}, context_));
    link_builtins(*ir);
    EXPECT_FALSE(llvm::verifyModule(*ir, &llvm::errs()));
    return ir;
  }

 private:
  llvm::LLVMContext context_;
};

TEST_F(Library, KnowsItsSymbolsByMangledName) {
  EXPECT_TRUE(is_builtin("_Z3maxii"));
  EXPECT_FALSE(is_builtin("_Z3maxi"));
  EXPECT_FALSE(is_builtin("max"));
  EXPECT_FALSE(is_builtin(""));
}

TEST_F(Library, BringsWhatIsUsedAndNoMore) {
  const auto ir = linked("int f(int x) { return clamp(x, 1, 2); }");
  for (const llvm::Function& function : *ir)
    EXPECT_TRUE(function.hasLocalLinkage() || function.isIntrinsic() || function.getName() == "f");
  EXPECT_NE(ir->getFunction("_Z5clampiii"), nullptr);
  EXPECT_LT(ir->size(), 10);
}

TEST_F(Library, DoesNotCallAProgramsOwnOverloads) {
  const auto ir = linked(R"(__attribute__((overloadable)) int max(int a, int b) { return 0; }
                            __attribute__((overloadable)) int min(int a, int b) { return 0; }
                            int f(int x) { return clamp(x, 1, 2); })");
  EXPECT_TRUE(ir->getFunction("_Z3maxii")->use_empty());
  EXPECT_TRUE(ir->getFunction("_Z3minii")->use_empty());
}

TEST(DeepStack, CarriesResultsAndExceptionsBack) {
  EXPECT_EQ(on_deep_stack([] { return on_deep_stack([] { return 7; }); }), 7);
  EXPECT_THROW(on_deep_stack([] { throw std::out_of_range(""); }), std::out_of_range);
}

TEST(DeepStack, TurnsAFatalErrorIntoAnException) {
  EXPECT_THAT([] { on_deep_stack([] { llvm::report_fatal_error("the reason"); }); },
              ::testing::ThrowsMessage<std::runtime_error>(HasSubstr("the reason")));
}

TEST(DeepStack, RoundsToNearestWhateverTheCallerDoes) {
  std::fesetround(FE_UPWARD);
  const int mode = on_deep_stack([] { return std::fegetround(); });
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(mode, FE_TONEAREST);
}

}  // namespace
}  // namespace refcl::compiler
