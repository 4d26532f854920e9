#include "support/findings/finding_json.hpp"

#include <limits>
#include <nlohmann/json.hpp>

namespace refcl::check {
namespace {

using Json = nlohmann::ordered_json;

void add_location(Json& json, const std::optional<SourceLocation>& location) {
  if (!location) return;
  json.update({{"file", location->file}, {"line", location->line}, {"column", location->column}});
  if (location->code_point_column != location->column) json["code_point_column"] = location->code_point_column;
  json["source"] = location->text;
}

std::optional<SourceLocation> location_in(const Json& json) {
  if (!json.contains("file")) return std::nullopt;
  const unsigned column = json.at("column");
  return SourceLocation{json.at("file"), json.at("line"), column, json.value("code_point_column", column),
                        json.at("source")};
}

Json to_json(const Note& note) {
  Json json = {{"text", note.text}};
  add_location(json, note.location);
  for (const Frame& frame : note.stack) {
    Json& entry = json["stack"].emplace_back(Json{{"module", frame.module}, {"offset", frame.offset}});
    if (!frame.function.empty()) entry["function"] = frame.function;
    if (!frame.file.empty()) entry.update({{"file", frame.file}, {"line", frame.line}});
    if (!frame.calls.empty()) entry["calls"] = frame.calls;
  }
  return json;
}

Note note_in(const Json& json) {
  Note note = {json.at("text"), location_in(json)};
  for (const Json& frame : json.value("stack", Json::array())) {
    note.stack.push_back({frame.value("function", ""), frame.value("file", ""), frame.value("line", 0U),
                          frame.at("module"), frame.at("offset"), frame.value("calls", "")});
  }
  return note;
}

}  // namespace

Json to_json(const Finding& finding) {
  Json json = {
      {"kind", refcl::name_of(finding.kind)}, {"severity", name_of(finding.severity)}, {"message", finding.message}};
  if (!finding.kernel.empty()) json["kernel"] = finding.kernel;
  add_location(json, finding.location);
  json["notes"] = Json::array();
  for (const Note& note : finding.notes) json["notes"].push_back(to_json(note));
  if (!finding.tests.empty()) json["tests"] = finding.tests;
  for (const auto& [pid, command] : finding.processes)
    json["processes"].push_back({{"pid", pid}, {"command", command}});
  if (!finding.fingerprint.empty()) json["fingerprint"] = finding.fingerprint;
  json["count"] = finding.count;
  return json;
}

std::string to_json_line(const Finding& finding) {
  constexpr std::size_t kMostDigits = std::numeric_limits<std::uint64_t>::digits10 + 1;
  const std::string spaces(kMostDigits - std::to_string(finding.count).size(), ' ');
  return to_json(finding).dump(-1, ' ', false, Json::error_handler_t::replace) + spaces + '\n';
}

std::optional<Finding> from_json_line(std::string_view line) try {
  const Json json = Json::parse(line);
  const std::optional<FindingKind> kind = finding_kind_named(json.value("kind", ""));
  if (!kind) return std::nullopt;
  Finding finding = {.kind = *kind,
                     .severity = json.at("severity") == "error" ? Severity::error : Severity::warning,
                     .message = json.at("message"),
                     .kernel = json.value("kernel", ""),
                     .location = location_in(json),
                     .count = json.at("count"),
                     .tests = json.value("tests", std::vector<std::string>()),
                     .fingerprint = json.value("fingerprint", "")};
  for (const Json& process : json.value("processes", Json::array()))
    finding.processes.push_back({process.at("pid"), process.at("command")});
  for (const Json& note : json.at("notes")) finding.notes.push_back(note_in(note));
  return finding;
} catch (const Json::exception&) {
  return std::nullopt;
}

}  // namespace refcl::check
