// Takes apart what users type in settings, and puts words together for messages.
#pragma once

#include <charconv>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace refcl {

// False unless all of the text is one number that fits.
template <class Number>
bool parse_number(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end();
}

// The elements between separators, without the blanks around them. There is at least one.
std::vector<std::string_view> split_list(std::string_view list, char separator = ',');

// The candidate that the fewest edits turn `word` into.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates);

// "1 command", "2 commands"
std::string counted(std::uint64_t count, std::string_view noun);

// Shows the control characters in text that comes from an application, so that none reaches a terminal.
std::string printable(std::string_view text);

}  // namespace refcl
