// The sources of an outline's edits, and what they share.
#pragma once

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/PPCallbacks.h>

#include <memory>
#include <optional>

#include "compiler/outline.hpp"

namespace clang {
class ASTContext;
class Preprocessor;
}  // namespace clang

namespace refcl::compiler::outline {

// Places in the main file.
struct MainFile {
  // Nothing if the tokens are elsewhere, or only a part of what a macro gives.
  std::optional<Edit::Part> part(clang::SourceRange tokens) const {
    const clang::CharSourceRange range =
        clang::Lexer::makeFileCharRange(clang::CharSourceRange::getTokenRange(tokens), sources, language);
    if (range.isInvalid() || !sources.isWrittenInMainFile(range.getBegin())) return std::nullopt;
    return Edit::Part{sources.getFileOffset(range.getBegin()), sources.getFileOffset(range.getEnd())};
  }

  std::optional<Edit::Part> with_semicolon(clang::SourceRange range) const {
    std::optional<Edit::Part> part = this->part(range);
    if (!part || text[part->end - 1] == ';') return part;
    const std::size_t next = text.find_first_not_of(" \t\r\n", part->end);
    if (next != llvm::StringRef::npos && text[next] == ';') part->end = next + 1;
    return part;
  }

  std::string text_of(const Edit::Part& part) const { return text.slice(part.begin, part.end).str(); }

  const clang::SourceManager& sources;
  const clang::LangOptions& language;
  const llvm::StringRef text = sources.getBufferData(sources.getMainFileID());
};

// It adds its edits by the end of the main file.
std::unique_ptr<clang::PPCallbacks> watch_preprocessor(const clang::Preprocessor& preprocessor,
                                                       std::vector<Edit>& edits);

void add_slices(const clang::ASTContext& context, std::vector<Edit>& edits);
void add_syntax_edits(const clang::ASTContext& context, std::string_view kernel, std::vector<Edit>& edits);

}  // namespace refcl::compiler::outline
