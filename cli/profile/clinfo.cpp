#include "cli/profile/clinfo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/profile/clinfo_values.hpp"
#include "cli/support/text.hpp"
#include "support/exit_status.hpp"

namespace refcl::cli {
namespace {

using Json = nlohmann::ordered_json;

// Web pages and mail keep columns with no-break spaces.
std::string with_plain_spaces(std::string text) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  for (auto at = text.find(kNoBreakSpace); at != std::string::npos; at = text.find(kNoBreakSpace, at))
    text.replace(at, kNoBreakSpace.size(), "  ");
  return text;
}

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

// Quotation marks, the raw output's "[NV/0]", and a log's time stamp.
Words without_margin(Words line) {
  const auto is_margin = [](const std::string& word) {
    return word.find_first_not_of(">`") == std::string::npos || (word.starts_with('[') && word.ends_with(']')) ||
           (word[0] >= '0' && word[0] <= '9' && std::ranges::count(word, ':') >= 2);
  };
  return {std::ranges::find_if_not(line, is_margin), line.end()};
}

// How many words of the line the label is; 0 if the line does not start with it.
std::size_t length_of(std::string_view label, Words line) {
  for (std::size_t count = 0; count < line.size() && label.starts_with(line[count]); ++count) {
    label.remove_prefix(line[count].size());
    if (label.empty()) return count + 1;
    if (!label.starts_with(' ')) break;
    label.remove_prefix(1);
  }
  return 0;
}

// The length of the longest label or name that the line starts with.
std::size_t label_length(Words line) {
  std::size_t longest = 0;
  for (const Query& query : query_table())
    longest = std::max({longest, length_of(query.label, line), length_of(query.name, line)});
  return longest;
}

// The usual and the raw output list the platforms, and then name each again before its devices. Columns are ignored,
// because pasting loses them.
class LineReader {
 public:
  // A copy from a terminal can have spaces in place of a line end, so a label of several words starts a new line.
  void read(Words line) {
    while (!line.empty()) {
      std::size_t end = std::max<std::size_t>(label_length(line), 1);
      const bool may_be_output = end > 1 || (!devices_.empty() && current_ == &devices_.back());
      while (end < line.size() && !(may_be_output && label_length(line.subspan(end)) > 1)) ++end;
      read_one(line.first(end));
      line = line.subspan(end);
    }
  }

  // The end of the output, and text around it, can name a device without describing it.
  std::vector<DeviceReport> devices() && {
    std::erase_if(devices_, [](const DeviceReport& device) { return device.numbers.empty(); });
    return std::move(devices_);
  }

 private:
  void read_one(Words line) {
    if (length_of("Number of devices", line) != 0 || length_of("#DEVICES", line) != 0) return begin_devices();
    if (length_of("NULL platform behavior", line) != 0) current_ = nullptr;

    const std::size_t longest = label_length(line);
    if (longest == 0) {
      if (current_ != nullptr && last_ != nullptr) continue_answer(*current_, *last_, line);
      return;
    }
    for (const Query& query : query_table()) {
      const bool has_label = length_of(query.label, line) == longest;
      if (has_label || length_of(query.name, line) == longest)
        take(query, line.subspan(longest), has_label ? query.part : -1);
    }
  }

  void take(const Query& query, Words value, int part) {
    if (query.id == CL_PLATFORM_NAME) current_ = &platforms_.emplace_back();
    if (query.id == CL_DEVICE_NAME) current_ = &devices_.emplace_back(platform_);
    last_ = &query;
    if (current_ != nullptr && belongs_to_current(query)) take_answer(*current_, query, value, part);
  }

  // Prose can start as a label does. A real device's name is followed by its vendor and its version.
  bool belongs_to_current(const Query& query) const {
    const bool is_in_platform = !platforms_.empty() && current_ == &platforms_.back();
    if (is_in_platform || query.name.starts_with("CL_PLATFORM_"))
      return is_in_platform && query.name.starts_with("CL_PLATFORM_");
    return query.form == Query::Form::text || current_->has(CL_DEVICE_VENDOR) || current_->has(CL_DEVICE_VERSION);
  }

  // Two platforms can have one name, so each entry of the list serves once.
  void begin_devices() {
    current_ = nullptr;
    if (platforms_.empty()) return;
    const std::string name = platforms_.back().text(CL_PLATFORM_NAME);
    const auto listed = std::ranges::find_if(platforms_, [&](const DeviceReport& platform) {
      return platform.text(CL_PLATFORM_NAME) == name && platform.has(CL_PLATFORM_VERSION);
    });
    platform_ = listed != platforms_.end() ? *listed : platforms_.back();
    if (listed != platforms_.end()) platforms_.erase(listed);
  }

  std::vector<DeviceReport> platforms_;
  std::vector<DeviceReport> devices_;
  DeviceReport platform_;            // of the devices that follow
  DeviceReport* current_ = nullptr;  // the last platform, or the last device
  const Query* last_ = nullptr;
};

std::vector<DeviceReport> read_lines(const std::string& text, const std::string& path) {
  LineReader reader;
  std::size_t number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    try {
      reader.read(without_margin(words_of(line)));
    } catch (const std::runtime_error& error) {
      throw UsageError("{}:{}: {}", path, number, error.what());
    }
  }
  return std::move(reader).devices();
}

// As the raw output has it. An object is a number under "raw", or else names with their versions.
std::string raw_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_primitive()) return value.dump();
  std::string text;
  for (const auto& item : value.items()) {
    if (value.is_array() && item.value().is_primitive()) text += raw_text(item.value()) + ' ';
    if (trim(item.key()) == "raw" && item.value().is_number()) return item.value().dump();
    if (item.value().contains("raw") && item.value()["raw"].is_number())
      text += fmt::format("{}:{} ", item.key(), item.value()["raw"].dump());
  }
  return text;
}

void take_answers(DeviceReport& report, const Json& object) {
  for (const Query& query : query_table()) {
    if (object.contains(query.name)) take_answer(report, query, words_of(raw_text(object[query.name])));
  }
}

// clinfo gives each version of the language the same key, and a parser keeps only the last.
std::string with_distinct_keys(std::string text) {
  constexpr std::string_view kKey = "\"OpenCL C\"";
  for (auto at = text.find(kKey); at != std::string::npos; at = text.find(kKey, at + 1))
    text.insert(at + kKey.size() - 1, std::to_string(at));
  return text;
}

std::vector<DeviceReport> read_json(const std::string& text, const std::string& path) try {
  const std::size_t start = text.rfind('{', std::min(text.find("\"platforms\""), text.find("\"devices\"")));
  Json json;
  std::istringstream(with_distinct_keys(text.substr(start == std::string::npos ? 0 : start))) >> json;
  std::vector<DeviceReport> devices;
  for (std::size_t index = 0; index < json.at("devices").size(); ++index) {
    for (const Json& device : json["devices"].at(index).value("online", Json::array())) {
      take_answers(devices.emplace_back(), json.at("platforms").at(index));
      take_answers(devices.back(), device);
    }
  }
  return devices;
} catch (const Json::exception& error) {
  throw UsageError("the JSON in '{}' is cut short or damaged; give clinfo's usual output in its place ({})", path,
                   error.what());
} catch (const std::runtime_error& error) {
  throw UsageError("{}: {}", path, error.what());
}

}  // namespace

std::vector<DeviceReport> read_clinfo(const std::string& pasted, const std::string& path) {
  const std::string text = with_plain_spaces(pasted);
  const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
  std::vector<DeviceReport> devices = read_lines(text, path);
  if (devices.empty() && has("\"CL_DEVICE_NAME\"")) devices = read_json(text, path);
  if (!devices.empty()) return devices;
  if (has("Device Type:"))
    throw UsageError(
        "'{}' is from the clinfo that comes with AMD's driver, which is another program; use the distribution's clinfo "
        "package",
        path);
  throw UsageError(
      "'{}' describes no device; it needs the whole output of clinfo, clinfo --raw or clinfo --json, on a machine that "
      "has the card",
      path);
}

}  // namespace refcl::cli
