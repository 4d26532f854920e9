// Makes a source independent of the machine that it was built on.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace refcl::trace {

struct FlatSource {
  std::string text;
  std::set<std::string> tested_macros;  // those that conditions name and that only a compiler would define
};

// Replaces each #include with the file's text, between #line directives that keep the names and the numbers of lines.
// So a trace holds no files, and replaying one writes none. Conditions are not evaluated: every file that can be found
// is put in, and a directive whose file cannot, or depends on a condition, is left as it is. `headers` are those of
// clCompileProgram, by name.
FlatSource flatten(std::string_view source, std::string_view options,
                   const std::map<std::string, std::string>& headers);

// The text that a compiler takes for a line of a file, in such a source. Empty if there is none.
std::string line_of(std::string_view flat, std::string_view file, std::size_t number);

}  // namespace refcl::trace
