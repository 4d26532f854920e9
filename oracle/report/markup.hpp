// Puts text from a trace into a page, where it stays text.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "support/words.hpp"

namespace refcl::oracle {

inline std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : printable(text)) {
    const bool is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    result += is_markup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return result;
}

inline std::string preformatted(const std::vector<std::string>& lines) {
  std::string html = "<pre>";
  for (const std::string& line : lines) html += escaped(line) + '\n';
  return html + "</pre>";
}

}  // namespace refcl::oracle
