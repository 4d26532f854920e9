// Line tables go by `#line` directives, which programs that join their sources into one often have.
#include "compiler/instrument/source_text.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/Path.h>

#include "compiler/sources/source_lines.hpp"

namespace refcl::compiler::instrument {
namespace {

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
      if (const auto directive = sources::parse_line_directive(text)) {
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
