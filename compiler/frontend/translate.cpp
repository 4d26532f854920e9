// Runs Clang in this process.
#include "compiler/frontend/translate.hpp"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/ParseAST.h>
#include <llvm/IR/Module.h>

#include "compiler/frontend/contraction.hpp"
#include "compiler/frontend/file_system.hpp"
#include "compiler/frontend/machine_files.hpp"
#include "compiler/frontend/signed_vectors.hpp"
#include "compiler/frontend/size_limits.hpp"
#include "compiler/frontend/syntax_rules.hpp"
#include "compiler/frontend/token_rules.hpp"

namespace refcl::compiler {
namespace {

// In the order in which they were first read.
std::vector<SourceFile> files_read(const clang::SourceManager& sources) {
  std::vector<SourceFile> files;
  llvm::StringSet<> seen;
  for (unsigned index = 0; index < sources.local_sloc_entry_size(); ++index) {
    const clang::SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(index);
    if (!entry.isFile() || !entry.getFile().getContentCache().OrigEntry) continue;
    const llvm::StringRef name = entry.getFile().getName();
    const std::optional<llvm::StringRef> text = entry.getFile().getContentCache().getBufferDataIfLoaded();
    if (text && !name.starts_with(kOwnFolder) && seen.insert(name).second) files.push_back({name.str(), text->str()});
  }
  return files;
}

// A macro can repeat a warning millions of times. Errors have Clang's own limit.
class BoundedPrinter final : public clang::TextDiagnosticPrinter {
 public:
  BoundedPrinter(llvm::raw_ostream& messages, clang::DiagnosticOptions& options)
      : TextDiagnosticPrinter(messages, options), messages_(messages) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level != clang::DiagnosticsEngine::Note)
      is_left_out_ = level < clang::DiagnosticsEngine::Error && messages_.tell() > kMaxWarningBytes;
    if (!is_left_out_) return TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
    if (!std::exchange(has_said_so_, true)) messages_ << "warning: further warnings are left out\n";
  }

 private:
  static constexpr std::uint64_t kMaxWarningBytes = 1 << 20;

  llvm::raw_ostream& messages_;
  bool is_left_out_ = false;
  bool has_said_so_ = false;
};

class ClockWatch final : public clang::PPCallbacks {
 public:
  explicit ClockWatch(Dependencies& dependencies) : dependencies_(dependencies) {}

  void MacroExpands(const clang::Token& token, const clang::MacroDefinition& macro, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (!macro.getMacroInfo()->isBuiltinMacro()) return;
    const llvm::StringRef name = token.getIdentifierInfo()->getName();
    if (name == "__DATE__" || name == "__TIME__" || name == "__TIMESTAMP__") dependencies_.is_complete = false;
  }

 private:
  Dependencies& dependencies_;
};

// Unlike Clang's own actions, this one runs no pass, and does not move to an 8 MiB stack when it finds itself deep.
class TranslateAction final : public clang::ASTFrontendAction {
 public:
  TranslateAction(llvm::LLVMContext& context, Dependencies& dependencies, Translation& result)
      : context_(context), dependencies_(dependencies), result_(result) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang, llvm::StringRef name) override {
    std::unique_ptr<clang::CodeGenerator> generator = clang::CreateLLVMCodeGen(clang, name, context_);
    generator_ = generator.get();
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(make_declaration_limits());
    consumers.push_back(make_syntax_rules());
    consumers.push_back(std::move(generator));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void ExecuteAction() override {
    clang::CompilerInstance& clang = getCompilerInstance();
    clang.createSema(clang::TU_Complete, nullptr);
    install_token_rules(clang.getSema());
    clang.getPreprocessor().addPPCallbacks(std::make_unique<ClockWatch>(dependencies_));
    clang::ParseAST(clang.getSema());
    if (clang.getDiagnostics().hasErrorOccurred()) return;
    result_ = {generator_->ReleaseModule(), files_read(clang.getSourceManager())};
    if (!result_.ir) return;
    mark_signed_vectors(clang.getASTContext(), *result_.ir);
    mark_uncontracted_functions(clang.getASTContext(), *result_.ir);
  }

  llvm::LLVMContext& context_;
  Dependencies& dependencies_;
  Translation& result_;
  clang::CodeGenerator* generator_ = nullptr;
};

std::shared_ptr<clang::CompilerInvocation> make_invocation(const Dialect& dialect, llvm::raw_ostream& messages) {
  std::vector<const char*> arguments;
  arguments.reserve(dialect.arguments.size());
  for (const std::string& argument : dialect.arguments) arguments.push_back(argument.c_str());
  clang::DiagnosticOptions options;
  clang::TextDiagnosticPrinter printer(messages, options);
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), options, &printer, /*ShouldOwnClient=*/false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, arguments, diagnostics)) return nullptr;
  invocation->getPreprocessorOpts().DisablePragmaDebugCrash = true;
  return invocation;
}

}  // namespace

void run_clang(clang::FrontendAction& action, const Dialect& dialect, std::string_view source,
               std::span<const SourceFile> headers, Dependencies& dependencies, llvm::raw_ostream& messages) {
  auto files = llvm::makeIntrusiveRefCnt<FileSystem>(dependencies);
  files->add(kSourceName, source);
  for (const SourceFile& file : dialect.files) files->add(file.name, file.text);
  for (const SourceFile& file : headers) files->add(file.name, file.text);

  const std::shared_ptr<clang::CompilerInvocation> invocation = make_invocation(dialect, messages);
  if (!invocation) return;
  BoundedPrinter printer(messages, invocation->getDiagnosticOpts());
  clang::CompilerInstance clang(invocation);
  clang.setVirtualFileSystem(std::move(files));
  clang.createDiagnostics(&printer, /*ShouldOwnClient=*/false);
  // `#pragma GCC dependency` compares the ages of files, which are not among the dependencies.
  clang.getDiagnostics().setSeverity(clang::diag::pp_out_of_date_dependency, clang::diag::Severity::Ignored, {});

  if (!clang.createTarget() || !action.BeginSourceFile(clang, clang.getFrontendOpts().Inputs.front())) return;
  if (llvm::Error error = action.Execute()) messages << llvm::toString(std::move(error)) << '\n';
  action.EndSourceFile();
}

Translation translate(llvm::LLVMContext& context, const Dialect& dialect, std::string_view source,
                      std::span<const SourceFile> headers, Dependencies& dependencies, Log& log) {
  const auto is_too_large = [](std::string_view text) { return text.size() > kMaxSourceSize; };
  if (is_too_large(source) || std::ranges::any_of(headers, is_too_large, &SourceFile::text)) {
    log.error("the source is larger than " + std::to_string(kMaxSourceSize >> 20) + " MiB");
    return {};
  }
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  Translation result;
  TranslateAction action(context, dependencies, result);
  run_clang(action, dialect, source, headers, dependencies, stream);
  log.append(messages, /*has_errors=*/!result.ir);
  return result;
}

}  // namespace refcl::compiler
