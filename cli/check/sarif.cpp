// Section numbers are those of the OASIS standard.
#include "cli/check/sarif.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <cctype>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "support/findings/finding_json.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

struct Rule {
  FindingKind kind;
  const char* level;
  const char* meaning;
  const char* help;
};

constexpr std::array<Rule, kFindingKindNames.size()> kRules = {{
    {FindingKind::out_of_bounds, "error", "An access outside the object that the pointer came from.",
     "Compare the index with the object's size, or make the object larger."},
    {FindingKind::misaligned, "error", "An access below its type's alignment.",
     "Use vloadn and vstoren, or align the address."},
    {FindingKind::access_flags, "error", "A kernel writes a read-only buffer or reads a write-only one.",
     "Create the buffer with flags that allow the access."},
    {FindingKind::data_race, "error", "Two work-items use the same bytes, and nothing orders them.",
     "Put a barrier with the right fence flag between the accesses, or make both atomic."},
    {FindingKind::barrier_divergence, "error", "The work-items of a group do not all reach the same barrier.",
     "Move the barrier out of control flow that differs between work-items."},
    {FindingKind::uninitialized, "error", "A value that nothing wrote is used.",
     "Write or fill the memory before it is read."},
    {FindingKind::undefined_result, "warning", "A result that the specification leaves undefined is stored or used.",
     "Keep the operands in range, or use an unsigned type or a saturating function."},
    {FindingKind::image_misuse, "error", "An image function does not suit the image's format or the sampler.",
     "Use the function for the image's channel type, a sampler that it allows, and separate images for input and "
     "output."},
    {FindingKind::invalid_argument, "error", "A synchronizing built-in gets an argument that it does not allow.",
     "Give it a valid value, and the same one in all work-items where it requires that."},
    {FindingKind::unfinished_copy, "error", "A kernel ends without waiting for an asynchronous copy.",
     "Pass the copy's event to wait_group_events."},
    {FindingKind::aliasing, "warning", "Memory is accessed in a way that the compiler may assume not to happen.",
     "Remove restrict from arguments that overlap, and reinterpret bits with as_type or a union."},
    {FindingKind::command_race, "error", "Two commands use the same bytes, and nothing orders them.",
     "Order them with an event, one in-order queue, a barrier, or a wait on the host."},
    {FindingKind::mapped_access, "error", "A command uses bytes that are mapped in a conflicting way.",
     "Unmap first, and order the command after the unmap."},
    {FindingKind::host_pointer, "error", "The host changes or frees memory that an unfinished command uses.",
     "Wait for the command first. Change a CL_MEM_USE_HOST_PTR buffer only while it is mapped."},
    {FindingKind::undeclared_svm, "error", "A kernel uses SVM that its launch has not declared.",
     "Pass the pointer as an argument, or name it with clSetKernelExecInfo and CL_KERNEL_EXEC_INFO_SVM_PTRS."},
    {FindingKind::stale_handle, "error", "A released object is used.", "Keep a reference until the last use."},
    {FindingKind::leak, "warning", "The application still holds objects at exit.",
     "Release each object as often as it was created or retained."},
    {FindingKind::api_error, "warning", "A call failed.", "The message states the rule that the call broke."},
}};

Json rules() {
  Json list = Json::array();
  for (const Rule& rule : kRules) {
    list.push_back({{"id", name_of(rule.kind)},
                    {"shortDescription", {{"text", rule.meaning}}},
                    {"fullDescription", {{"text", rule.meaning}}},
                    {"help", {{"text", rule.help}}},
                    {"defaultConfiguration", {{"level", rule.level}}}});
  }
  return list;
}

// Braces would be placeholders (3.11.5), and brackets links (3.11.6).
Json message(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '{' || letter == '}') escaped += letter;
    if (letter == '[' || letter == ']' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return {{"text", escaped}};
}

// Relative if it is under the current folder.
fs::path shortened(const fs::path& file) {
  const fs::path relative = file.lexically_normal().lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? file.lexically_normal() : relative;
}

std::string uri_of(const std::string& file) {
  const fs::path path = shortened(file);
  std::string uri = path.is_absolute() ? "file://" : "";
  for (const char letter : path.string()) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_plain = std::isalnum(code) != 0 || std::string_view("/-._~").find(letter) != std::string_view::npos;
    uri += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", code);
  }
  return uri.empty() ? "unknown" : uri;
}

// A place is a finding, a note or a frame. GitHub wants a line for each, so a file without lines gets its first.
Json location_of(const Json& place) {
  Json region = {{"startLine", std::max(place.value("line", 1), 1)}};
  if (place.value("column", 0) > 0) region["startColumn"] = place.value("code_point_column", place["column"]);
  const std::string uri = uri_of(place.value("file", place.value("module", "")));
  Json location = {{"physicalLocation", {{"artifactLocation", {{"uri", uri}}}, {"region", region}}}};
  const std::string function = place.value("function", place.value("kernel", ""));
  if (!function.empty()) location["logicalLocations"] = Json::array({{{"name", function}, {"kind", "function"}}});
  return location;
}

// The innermost frame of the best sort: in the project, with a line outside the system's files, or the executable's.
const Json& frame_to_show(const Json& stack) {
  const auto rank = [](const Json& frame) {
    const std::string file = frame.value("file", "");
    if (file.empty()) return 0;
    if (!file.starts_with('/')) return 1;  // as in the system's libraries, whose build folders are hidden
    if (shortened(file).is_relative()) return 3;
    return file.starts_with("/usr/") ? 0 : 2;
  };
  const Json* best = &stack.front();
  for (const Json& frame : stack) {
    if (rank(frame) > rank(*best)) best = &frame;
  }
  return rank(*best) > 0 ? *best : stack.back();
}

// Null if the note speaks of no place.
const Json* place_of(const Json& note) {
  if (note.contains("file")) return &note;
  return note.contains("stack") ? &frame_to_show(note["stack"]) : nullptr;
}

Json stack_of(const Json& note) {
  Json frames = Json::array();
  for (const Json& frame : note["stack"]) {
    frames.push_back({{"location", location_of(frame)}, {"module", frame.value("module", "")}});
  }
  return {{"message", message(note.value("text", ""))}, {"frames", frames}};
}

// A note leads up to its stack with words such as "enqueued at", which here need the place after them.
std::string text_of(const Json& note) {
  const Json* place = place_of(note);
  std::string text = note.value("text", "");
  if (place == nullptr) return text;
  text += ' ' + shortened(place->value("file", place->value("module", ""))).string();
  return place->contains("line") ? fmt::format("{}:{}", text, place->value("line", 0)) : text;
}

class Results {
 public:
  void add(const Json& finding) {
    Json result = {{"ruleId", finding["kind"]},
                   {"level", finding["severity"]},
                   {"occurrenceCount", std::max<std::uint64_t>(finding.value("count", std::uint64_t{1}), 1)}};
    std::string text = finding.value("message", "");
    if (finding.contains("source")) text += '\n' + finding.value("source", "");
    const Json* main_place = finding.contains("file") ? &finding : nullptr;
    for (const Json& note : finding.at("notes")) {
      text += '\n' + text_of(note);
      const Json* place = place_of(note);
      if (place == nullptr) continue;
      if (main_place == nullptr) main_place = place;
      Json related = location_of(*place);
      related["id"] = result["relatedLocations"].size() + 1;
      related["message"] = message(note.value("text", ""));
      result["relatedLocations"].push_back(related);
      if (note.contains("stack")) add_unless_present(result["stacks"], stack_of(note));
    }
    for (const std::string& test : finding.value("tests", std::vector<std::string>())) text += "\nin test " + test;
    const Json& place = main_place != nullptr ? *main_place : finding;
    result["message"] = message(text);
    result["locations"] = Json::array({location_of(place)});
    result["partialFingerprints"] = {{"site/v2", unique(finding.value("fingerprint", ""))}};
    for (const char* field : {"tests", "processes"}) {
      if (finding.contains(field)) result["properties"][field] = finding[field];
    }
    list_.push_back(result);
  }

  const Json& list() const { return list_; }

 private:
  static void add_unless_present(Json& array, const Json& element) {
    if (std::find(array.begin(), array.end(), element) == array.end()) array.push_back(element);
  }

  std::string unique(const std::string& fingerprint) {
    const unsigned time = ++times_seen_[fingerprint];
    return time == 1 ? fingerprint : fmt::format("{}:{}", fingerprint, time);
  }

  Json list_ = Json::array();
  std::map<std::string, unsigned> times_seen_;
};

}  // namespace

std::string to_sarif(const std::vector<check::Finding>& findings, bool has_checked) {
  Results results;
  for (const check::Finding& finding : findings) results.add(check::to_json(finding));
  const Json run = {{"tool", {{"driver", {{"name", "refcl"}, {"semanticVersion", REFCL_VERSION}, {"rules", rules()}}}}},
                    {"invocations", Json::array({{{"executionSuccessful", has_checked}}})},
                    {"columnKind", "unicodeCodePoints"},
                    {"results", results.list()}};
  const Json log = {
      {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}, {"runs", Json::array({run})}};
  return log.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace refcl::cli
