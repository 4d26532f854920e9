#include "support/findings/finding_text.hpp"

#include <fmt/core.h>

#include "support/words.hpp"

namespace refcl::check {
namespace {

std::string shown(std::string_view text, std::string_view line_break = " ") {
  std::string result;
  for (const char letter : text) {
    if (letter == '\n') {
      result += line_break;
    } else if (letter == '\t') {
      result += ' ';
    } else {
      result += printable({&letter, 1});
    }
  }
  return result;
}

std::string to_text(const SourceLocation& location) {
  return shown(fmt::format("{}:{}:{}   {}", location.file, location.line, location.column, location.text));
}

}  // namespace

std::string to_text(const Frame& frame) {
  const std::string place = frame.file.empty() ? fmt::format("{}+{:#x}", frame.module, frame.offset)
                                               : fmt::format("{}:{}", frame.file, frame.line);
  return shown(frame.function.empty() ? place : fmt::format("{} ({})", frame.function, place));
}

std::string to_text(const Finding& finding) {
  std::string text = fmt::format("{}: {} [{}]\n", name_of(finding.severity), shown(finding.message, "\n    "),
                                 refcl::name_of(finding.kind));
  if (finding.location) text += fmt::format("  {}\n", to_text(*finding.location));
  for (const Note& note : finding.notes) {
    text += fmt::format("  {}\n", shown(note.text, "\n    "));
    if (note.location) text += fmt::format("    {}\n", to_text(*note.location));
    for (const Frame& frame : note.stack) text += fmt::format("    {}\n", to_text(frame));
  }
  if (finding.location && finding.count > 1) text += fmt::format("  {} more at this line\n", finding.count - 1);
  text.pop_back();
  return text;
}

std::string repeats_to_text(const Finding& finding) {
  return fmt::format("{} times in all: {}", finding.count,
                     shown(std::string_view(finding.message).substr(0, finding.message.find('\n'))));
}

}  // namespace refcl::check
