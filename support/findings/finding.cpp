#include "support/findings/finding.hpp"

#include <algorithm>
#include <bit>
#include <sstream>

namespace refcl::check {
namespace {

// Generated kernels have lines of many thousand characters.
std::string_view excerpt(std::string_view text, std::size_t column) {
  constexpr std::size_t kWidth = 160;
  const std::size_t indentation = std::min(text.find_first_not_of(" \t"), text.size());
  text.remove_prefix(indentation);
  column -= std::min(column, indentation);
  if (text.size() > kWidth)
    text = text.substr(std::min(text.size() - kWidth, std::max(column, kWidth / 2) - kWidth / 2), kWidth);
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

// As in `// refcl: ignore data-race, misaligned because ...`. The first word counts even if it is no kind, so that a
// misspelling can be pointed out.
void add_ignored(std::string line, std::vector<std::string>& ignored) {
  constexpr std::string_view kMark = "refcl:";
  const std::size_t mark = line.find(kMark, std::min(line.find("//"), line.find("/*")));
  if (mark == std::string::npos) return;
  line = line.substr(0, line.find("*/", mark)).substr(mark + kMark.size());
  std::ranges::replace_if(line, [](char letter) { return letter == ',' || letter == ':' || letter == ';'; }, ' ');
  std::istringstream words(line);
  std::string word;
  if (!(words >> word) || word != "ignore") return;
  if (!(words >> word)) word.clear();
  ignored.push_back(word);
  while (words >> word && finding_kind_named(word)) ignored.push_back(word);
}

}  // namespace

void SourceLocation::quote(std::string_view line_text, std::string_view comments_above) {
  std::istringstream lines(std::string(comments_above) + '\n' + std::string(line_text));
  for (std::string line; std::getline(lines, line);) add_ignored(line, ignored);
  text = excerpt(line_text, column);
  code_point_column = column - continuation_bytes(line_text.substr(0, std::max(column, 1U) - 1));
}

}  // namespace refcl::check
