// A source as lines, without the differences that arise between a file and the string that an application makes of it.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace refcl::compiler::sources {

// Without line ends of either kind, byte-order marks, and empty lines at the end.
std::vector<llvm::StringRef> lines_of(llvm::StringRef text);

struct LineDirective {
  unsigned number = 0;
  llvm::StringRef file;  // empty if it stays the same
};

// `#line 12 "name"`, or as a preprocessor writes it, without the word.
std::optional<LineDirective> parse_line_directive(llvm::StringRef line);

// None unless it is a regular file that can be read.
std::optional<std::string> read_file(const std::string& path);

}  // namespace refcl::compiler::sources
