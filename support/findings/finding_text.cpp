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
  if (location.file.empty()) return "(no line is known: the program has no debug information here; compile it with -g)";
  return shown(fmt::format("{}:{}:{}   {}", location.file, location.line, location.column, location.text));
}

// Such as "  in test a\n  in test b\n  and in 7 more tests\n".
template <class List, class Describe>
std::string some_of(const List& list, std::string_view more, Describe describe) {
  constexpr std::size_t kMost = 3;
  std::string text;
  for (std::size_t i = 0; i < std::min(list.size(), kMost); ++i)
    text += fmt::format("  in {}\n", shown(describe(list[i])));
  return list.size() > kMost ? fmt::format("{}  and in {} more of the {}\n", text, list.size() - kMost, more) : text;
}

std::string tests_to_text(const Finding& finding) {
  return some_of(finding.tests, "tests", [](const std::string& test) { return "test " + test; });
}

}  // namespace

std::string to_text(const Frame& frame) {
  if (frame.module == kPythonModule && frame.file.empty()) return frame.function;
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
  text += tests_to_text(finding) + some_of(finding.processes, "processes", [](const Process& process) {
            return fmt::format("process {}: {}", process.pid, process.command);
          });
  text.pop_back();
  return text;
}

std::string repeats_to_text(const Finding& finding) {
  std::string text = fmt::format("{} times in all: {}\n{}", finding.count,
                                 shown(std::string_view(finding.message).substr(0, finding.message.find('\n'))),
                                 finding.tests.size() > 1 ? tests_to_text(finding) : "");
  text.pop_back();
  return text;
}

}  // namespace refcl::check
