#include "compiler/sources/source_lines.hpp"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace refcl::compiler::sources {

std::vector<llvm::StringRef> lines_of(llvm::StringRef text) {
  std::vector<llvm::StringRef> lines;
  for (llvm::StringRef line : llvm::split(text.rtrim('\0'), '\n')) {
    line.consume_front("\xEF\xBB\xBF");
    line.consume_back("\r");
    lines.push_back(line);
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

std::optional<LineDirective> parse_line_directive(llvm::StringRef line) {
  line = line.ltrim();
  if (!line.consume_front("#")) return std::nullopt;
  line = line.ltrim();
  line.consume_front("line");
  line = line.ltrim();
  LineDirective directive;
  if (line.consumeInteger(10, directive.number)) return std::nullopt;
  directive.file = line.split('"').second.split('"').first;
  return directive;
}

std::optional<std::string> read_file(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  return (std::ostringstream() << file.rdbuf()).str();
}

}  // namespace refcl::compiler::sources
