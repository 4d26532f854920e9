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

abi::check::SourceLine SourceText::describe(const llvm::DIFile& file, unsigned number) {
  constexpr unsigned kFarthestTwin = 200;  // or long generated functions would take quadratic time
  const llvm::StringRef text = line(file, number);
  abi::check::SourceLine described = {file.getFilename().str(), number, text.str()};
  for (unsigned above = number; above-- > 1;) {
    const llvm::StringRef comment = line(file, above).ltrim();
    if (!comment.starts_with("//") && !(comment.starts_with("/*") && comment.find("*/") + 2 == comment.size())) break;
    if (comment.contains("refcl:")) described.comments_above += comment.str() + '\n';
  }
  const auto code_of = [](llvm::StringRef whole) { return whole.split("//").first.trim(); };
  for (unsigned distance = 1; distance < number && distance <= kFarthestTwin && !text.empty(); ++distance) {
    const llvm::StringRef other = line(file, number - distance);
    if (other.starts_with('}') || (other.contains("kernel") && other.contains("void"))) break;
    if (code_of(other) == code_of(text)) ++described.twins_above;
  }
  return described;
}

}  // namespace refcl::compiler::instrument
