// Parses a source as a build would, and gathers its edits.
#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Parse/ParseAST.h>

#include "compiler/frontend/intel_declarations.hpp"
#include "compiler/frontend/token_rules.hpp"
#include "compiler/frontend/translate.hpp"
#include "compiler/outline/edits.hpp"
#include "compiler/support/deep_stack.hpp"

namespace refcl::compiler::outline {
namespace {

constexpr auto kWarnings = std::to_array<const char*>(
    {"-Wno-everything", "-Wreturn-type", "-Wunsequenced", "-Wint-conversion", "-Wincompatible-pointer-types",
     "-Wimplicit-int", "-Wimplicit-function-declaration", "-Wformat", "-Winfinite-recursion", "-Wexcess-initializers"});

class OutlineAction final : public clang::ASTFrontendAction {
 public:
  OutlineAction(std::string_view kernel, Outline& outline) : kernel_(kernel), outline_(outline) {}

  bool has_succeeded() const { return has_succeeded_; }

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&, llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    clang::CompilerInstance& clang = getCompilerInstance();
    clang.createSema(clang::TU_Complete, nullptr);
    install_token_rules(clang.getSema());
    clang.getPreprocessor().addPPCallbacks(watch_preprocessor(clang.getPreprocessor(), outline_.edits));
    clang::ParseAST(clang.getSema());
    has_succeeded_ = !clang.getDiagnostics().hasErrorOccurred();
    outline_.warnings = clang.getDiagnostics().getNumWarnings();
    if (!has_succeeded_) return;
    add_slices(clang.getASTContext(), outline_.edits);
    add_syntax_edits(clang.getASTContext(), kernel_, outline_.edits);
  }

  const std::string_view kernel_;
  Outline& outline_;
  bool has_succeeded_ = false;
};

}  // namespace
}  // namespace refcl::compiler::outline

bool refcl_outline(const refcl::compiler::Device& device, std::string_view source, std::string_view options,
                   std::string_view kernel, refcl::compiler::Outline& outline) {
  using namespace refcl::compiler;
  return on_deep_stack([&] {
    Options parsed = parse_options(Step::build, options, device.ignored_options);
    parsed.no_warnings = parsed.warnings_are_errors = false;
    const bool needs_intel = source.find(kIntelFunctionPrefix) != std::string_view::npos;
    Dialect dialect =
        make_dialect(device, parsed, needs_intel ? intel_declarations(device, language_version(device, parsed)) : "");
    dialect.arguments.insert(dialect.arguments.end(), outline::kWarnings.begin(), outline::kWarnings.end());
    outline::OutlineAction action(kernel, outline);
    Dependencies dependencies;
    run_clang(action, dialect, source, {}, dependencies, llvm::nulls());
    return action.has_succeeded();
  });
}
