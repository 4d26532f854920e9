// Edits of comments, directives and macros. The language's own macros stay, because drivers give them other values.
#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSet.h>

#include "compiler/outline/edits.hpp"

namespace refcl::compiler::outline {
namespace {

using Kind = Edit::Kind;

class Watch final : public clang::PPCallbacks {
 public:
  Watch(const clang::Preprocessor& preprocessor, std::vector<Edit>& edits)
      : preprocessor_(preprocessor),
        file_{preprocessor.getSourceManager(), preprocessor.getLangOpts()},
        edits_(edits) {}

  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation /*endif*/) override {
    if (!file_.sources.isWrittenInMainFile(range.getBegin())) return;
    conditionals_.parts.push_back(
        {file_.sources.getFileOffset(range.getBegin()), file_.sources.getFileOffset(range.getEnd())});
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition, clang::SourceRange range,
                    const clang::MacroArgs* arguments) override {
    used_.insert(name.getIdentifierInfo()->getName());
    const clang::MacroInfo& macro = *definition.getMacroInfo();
    if (!range.getBegin().isFileID() || !file_.sources.isWrittenInMainFile(macro.getDefinitionLoc())) return;
    std::optional<Edit::Part> part = file_.part(range);
    const std::optional<std::string> text = expansion_of(macro, arguments);
    if (!part || !text) return;
    part->text = *text;
    edits_.push_back({Kind::macro, {*part}});
  }

  void EndOfMainFile() override {
    const clang::FileID main = file_.sources.getMainFileID();
    clang::Lexer lexer(main, file_.sources.getBufferOrFake(main), file_.sources, file_.language);
    lexer.SetCommentRetentionState(true);
    std::vector<clang::Token> directive;
    clang::Token token;
    do {
      lexer.LexFromRawLexer(token);
      const bool starts_line = token.isAtStartOfLine() || token.is(clang::tok::eof);
      if (starts_line) add_directive(std::exchange(directive, {}));
      if (token.is(clang::tok::comment)) {
        edits_.push_back({Kind::comment, {{begin_of(token), end_of(token), " "}}});
      } else if (!directive.empty() || (starts_line && token.is(clang::tok::hash))) {
        directive.push_back(token);
      }
    } while (token.isNot(clang::tok::eof));
    if (!conditionals_.parts.empty()) edits_.push_back(conditionals_);
  }

 private:
  std::size_t begin_of(const clang::Token& token) const { return file_.sources.getFileOffset(token.getLocation()); }
  std::size_t end_of(const clang::Token& token) const { return begin_of(token) + token.getLength(); }

  void add_directive(const std::vector<clang::Token>& tokens) {
    const auto word = [&](std::size_t index) {
      return index < tokens.size() && tokens[index].is(clang::tok::raw_identifier) ? tokens[index].getRawIdentifier()
                                                                                   : "";
    };
    if (tokens.empty()) return;
    const Edit::Part whole = {begin_of(tokens.front()), end_of(tokens.back())};
    if (word(1).starts_with("if") || word(1).starts_with("el") || word(1) == "endif") {
      conditionals_.parts.push_back(whole);
    } else if (word(1) == "line") {
      edits_.push_back({Kind::comment, {whole}});
    } else if (word(1) != "define" && word(1) != "undef") {
      edits_.push_back({Kind::pragma, {whole}});
    } else if (!used_.contains(word(2))) {
      edits_.push_back({Kind::unused, {whole}});
    }
  }

  void append(const clang::Token& token, bool is_joined, std::string& text) const {
    if (!text.empty() && !is_joined && (token.hasLeadingSpace() || token.isAtStartOfLine())) text += ' ';
    text += preprocessor_.getSpelling(token);
  }

  // Macros within it are left as they are. Nothing for one that makes strings.
  std::optional<std::string> expansion_of(const clang::MacroInfo& macro, const clang::MacroArgs* arguments) const {
    std::string text;
    bool is_joined = false;
    for (const clang::Token& token : macro.tokens()) {
      if (token.is(clang::tok::hash)) return std::nullopt;
      const clang::IdentifierInfo* name = token.getIdentifierInfo();
      const int index = name != nullptr && arguments != nullptr ? macro.getParameterNum(name) : -1;
      if (index >= 0) {
        std::string argument;
        for (const clang::Token* own = arguments->getUnexpArgument(index); own->isNot(clang::tok::eof); ++own)
          append(*own, false, argument);
        text += (!text.empty() && !is_joined && token.hasLeadingSpace() ? " " : "") + argument;
      } else if (token.isNot(clang::tok::hashhash)) {
        append(token, is_joined, text);
      }
      is_joined = token.is(clang::tok::hashhash);
    }
    return text;
  }

  const clang::Preprocessor& preprocessor_;
  const MainFile file_;
  std::vector<Edit>& edits_;
  Edit conditionals_ = {Kind::conditionals, {}};
  llvm::StringSet<> used_;
};

}  // namespace

std::unique_ptr<clang::PPCallbacks> watch_preprocessor(const clang::Preprocessor& preprocessor,
                                                       std::vector<Edit>& edits) {
  return std::make_unique<Watch>(preprocessor, edits);
}

}  // namespace refcl::compiler::outline
