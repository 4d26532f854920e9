#include "support/findings/finding_views.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace refcl::check {
namespace {

using Json = nlohmann::ordered_json;

std::string_view name_of(Severity severity) { return severity == Severity::error ? "error" : "warning"; }

std::string printable(std::string_view text, std::string_view line_break = " ") {
  std::string result;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '\n') {
      result += line_break;
    } else if (letter == '\t') {
      result += ' ';
    } else {
      result += code < 0x20 || code == 0x7f ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
    }
  }
  return result;
}

// Generated kernels have lines of many thousand characters.
std::string_view excerpt(const SourceLocation& location) {
  constexpr std::size_t kWidth = 160;
  std::string_view text = location.text;
  if (text.size() > kWidth) {
    text = text.substr(
        std::min<std::size_t>(text.size() - kWidth, std::max<std::size_t>(location.column, kWidth / 2) - kWidth / 2),
        kWidth);
  }
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

std::string to_text(const SourceLocation& location) {
  return printable(fmt::format("{}:{}:{}   {}", location.file, location.line, location.column, excerpt(location)));
}

void add_location(Json& json, const SourceLocation& location) {
  json["file"] = location.file;
  json["line"] = location.line;
  json["column"] = location.column;
  json["source"] = excerpt(location);
}

Json to_json(const Note& note) {
  Json json = {{"text", note.text}};
  if (note.location) add_location(json, *note.location);
  for (const Frame& frame : note.stack) {
    Json& entry = json["stack"].emplace_back(Json{{"module", frame.module}, {"offset", frame.offset}});
    if (!frame.function.empty()) entry["function"] = frame.function;
    if (!frame.file.empty()) entry.update({{"file", frame.file}, {"line", frame.line}});
  }
  return json;
}

}  // namespace

std::string to_text(const Frame& frame) {
  const std::string place = frame.file.empty() ? fmt::format("{}+{:#x}", frame.module, frame.offset)
                                               : fmt::format("{}:{}", frame.file, frame.line);
  return printable(frame.function.empty() ? place : fmt::format("{} ({})", frame.function, place));
}

std::string to_text(const Finding& finding) {
  std::string text = fmt::format("{}: {} [{}]\n", name_of(finding.severity), printable(finding.message, "\n    "),
                                 refcl::name_of(finding.kind));
  if (finding.location) text += fmt::format("  {}\n", to_text(*finding.location));
  for (const Note& note : finding.notes) {
    text += fmt::format("  {}\n", printable(note.text, "\n    "));
    if (note.location) text += fmt::format("    {}\n", to_text(*note.location));
    for (const Frame& frame : note.stack) text += fmt::format("    {}\n", to_text(frame));
  }
  if (finding.location && finding.count > 1) text += fmt::format("  {} more at this line\n", finding.count - 1);
  return text;
}

std::string json_up_to_count(const Finding& finding) {
  Json json = {
      {"kind", refcl::name_of(finding.kind)}, {"severity", name_of(finding.severity)}, {"message", finding.message}};
  if (!finding.kernel.empty()) json["kernel"] = finding.kernel;
  if (finding.location) add_location(json, *finding.location);
  json["notes"] = Json::array();
  for (const Note& note : finding.notes) json["notes"].push_back(to_json(note));
  std::string line = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  line.back() = ',';
  return line + "\"count\":";
}

std::string json_from_count(std::uint64_t count) { return fmt::format("{:<20}}}\n", count); }

}  // namespace refcl::check
