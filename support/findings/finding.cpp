#include "support/findings/finding.hpp"

#include <algorithm>
#include <bit>

namespace refcl::check {
namespace {

// Generated kernels have lines of many thousand characters.
std::string_view excerpt(std::string_view text, std::size_t column) {
  constexpr std::size_t kWidth = 160;
  if (text.size() > kWidth)
    text = text.substr(std::min(text.size() - kWidth, std::max(column, kWidth / 2) - kWidth / 2), kWidth);
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

// The bytes of UTF-8 that are not the first of their character. Text in Latin-1 has next to none.
unsigned continuation_bytes(std::string_view text) {
  unsigned count = 0;
  int expected = 0;
  for (const char byte : text) {
    const int ones = std::countl_one(static_cast<unsigned char>(byte));
    if (ones == 1 && expected > 0) ++count;
    expected = ones == 1 ? expected - 1 : ones - 1;
  }
  return count;
}

}  // namespace

void SourceLocation::quote(std::string_view line_text) {
  text = excerpt(line_text, column);
  code_point_column = column - continuation_bytes(line_text.substr(0, std::max(column, 1U) - 1));
}

}  // namespace refcl::check
