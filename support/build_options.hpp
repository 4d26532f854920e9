// Splits a string of build options into words, alike for the compiler and for the tools that record a build.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace refcl {

struct OptionWord {
  std::string typed;  // with its quotes and backslashes
  std::string text;   // without those that only kept it together
  bool has_open_quote = false;
};

// Double quotes group, anywhere in a word, and are dropped. A backslash protects a double quote or a space, and is
// otherwise itself. No other character is special, so that macros can hold any code.
std::vector<OptionWord> split_options(std::string_view options);

}  // namespace refcl
