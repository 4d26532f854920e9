// Line tables go by `#line` directives, which programs that join their sources into one often have.
#include "compiler/instrument/source_text.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/Path.h>

namespace refcl::compiler::instrument {
namespace {

struct Directive {
  unsigned number = 0;
  llvm::StringRef file;  // empty if it stays the same
};

// `#line 12 "name"`, or as a preprocessor writes it, without the word.
std::optional<Directive> parse_directive(llvm::StringRef text) {
  text = text.ltrim();
  if (!text.consume_front("#")) return std::nullopt;
  text = text.ltrim();
  text.consume_front("line");
  text = text.ltrim();
  Directive directive;
  if (text.consumeInteger(10, directive.number)) return std::nullopt;
  directive.file = text.split('"').second.split('"').first;
  return directive;
}

// Linked programs each have a source of the same name, so the checksum decides where there is one.
bool may_hold(const SourceFile& source, const llvm::DIFile& file) {
  const auto checksum = file.getChecksum();
  return !checksum || llvm::toHex(llvm::MD5::hash(llvm::arrayRefFromStringRef(source.text)), true) == checksum->Value;
}

}  // namespace

llvm::StringRef SourceText::line(const llvm::DIFile& file, unsigned number) {
  const auto [entry, is_new] = lines_.try_emplace(&file);
  if (!is_new) return entry->second.lookup(number);
  const auto is_wanted = [&](llvm::StringRef name) {
    return llvm::sys::path::filename(name) == llvm::sys::path::filename(file.getFilename());
  };
  for (const SourceFile& source : sources_) {
    if (!may_hold(source, file)) continue;
    bool is_in_file = is_wanted(source.name);
    std::uint64_t next = 1;
    for (const llvm::StringRef text : llvm::split(source.text, '\n')) {
      if (const std::optional<Directive> directive = parse_directive(text)) {
        next = directive->number;
        if (!directive->file.empty()) is_in_file = is_wanted(directive->file);
        continue;
      }
      if (is_in_file) entry->second[next] = text.rtrim();
      ++next;
    }
  }
  return entry->second.lookup(number);
}

}  // namespace refcl::compiler::instrument
