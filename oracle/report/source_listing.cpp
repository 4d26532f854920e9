#include "oracle/report/source_listing.hpp"

#include <algorithm>
#include <sstream>

#include "oracle/report/markup.hpp"

namespace refcl::oracle {
namespace {

constexpr std::size_t kLongestKernel = 400;  // lines

std::string without_tabs(std::string_view line) {
  constexpr std::size_t kTab = 4;
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::string text;
  for (const char letter : line) letter == '\t' ? text.append(kTab - text.size() % kTab, ' ') : text.append(1, letter);
  return text;
}

// Whether the name stands before a parenthesis, and after `void` or at the line's start.
bool may_declare(std::string_view line, std::string_view name) {
  for (std::size_t at = line.find(name); at != std::string_view::npos; at = line.find(name, at + 1)) {
    const std::string_view before = line.substr(0, at);
    const std::size_t next = line.find_first_not_of(' ', at + name.size());
    const bool follows_type =
        before.empty() || (before.ends_with(' ') && before.find("void ") != std::string_view::npos);
    if (follows_type && (next == std::string_view::npos || line[next] == '(')) return true;
  }
  return false;
}

}  // namespace

SourceListing::SourceListing(const trace::Program& program) {
  for (const trace::Unit& unit : program.units) {
    if (!unit.options.empty()) lines_.push_back({0, "built with: " + unit.options});
    if (unit.form != trace::Unit::Form::source) {
      lines_.push_back(
          {0, unit.form == trace::Unit::Form::binary ? "a binary, without source" : "SPIR-V, without source"});
      continue;
    }
    std::istringstream text(unit.text);
    std::uint64_t next = 1;
    for (std::string line; std::getline(text, line);) {
      constexpr std::string_view kLine = "#line ";
      const bool renumbers = line.starts_with(kLine) && parse_number(split_list(line, ' ')[1], next);
      lines_.push_back({renumbers ? 0 : next++, without_tabs(line)});
    }
  }
}

std::string SourceListing::html(std::size_t begin, std::size_t end) const {
  std::string html = "<pre class=\"source\">";
  for (; begin < end; ++begin) {
    const auto& [number, text] = lines_[begin];
    html += fmt::format("{:>5}  {}\n", number != 0 ? std::to_string(number) : "", escaped(text));
  }
  return html + "</pre>";
}

std::string SourceListing::whole() const { return html(0, lines_.size()); }

std::string SourceListing::of_kernel(std::string_view name) const {
  for (std::size_t first = 0; first < lines_.size() && !name.empty(); ++first) {
    if (!may_declare(lines_[first].text, name)) continue;
    std::ptrdiff_t depth = 0;
    bool has_body = false;
    for (std::size_t last = first; last < lines_.size(); ++last) {
      const std::string& text = lines_[last].text;
      has_body |= text.find('{') != std::string::npos;
      if (!has_body && text.find(';') != std::string::npos) break;
      depth += std::ranges::count(text, '{') - std::ranges::count(text, '}');
      if ((has_body && depth <= 0) || last - first == kLongestKernel) return html(first, last + 1);
    }
  }
  return "";
}

}  // namespace refcl::oracle
