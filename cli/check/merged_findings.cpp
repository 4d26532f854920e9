// A key holds what two processes share when they meet one bug: no address, size, work-item or order of the two sides.
#include "cli/check/merged_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "cli/support/text.hpp"

namespace refcl::cli {
namespace {

using check::Finding;
using Stack = std::vector<std::string>;

std::string key_of(const check::SourceLocation& location) {
  return fmt::format("{}:{} {}", location.file, location.line, location.text);
}

// One executable has as many paths as there are folders to start it from.
std::string key_of(const check::Frame& frame) {
  if (!frame.file.empty()) return fmt::format("{}:{}", frame.file, frame.line);
  return fmt::format("{}+{}", std::filesystem::path(frame.module).filename().string(), frame.offset);
}

// A race may be "between read and write" or "between write and read", and an access of "1 byte" or of "4 bytes".
std::vector<std::string> words_of(const std::string& message) {
  std::vector<std::string> words = split(message.substr(0, message.find('\n')), ' ');
  std::erase_if(words, [](const std::string& word) {
    return word.empty() || std::isdigit(static_cast<unsigned char>(word.front())) != 0;
  });
  for (std::string& word : words) {
    if (word.ends_with('s')) word.pop_back();
  }
  std::ranges::sort(words);
  return words;
}

// Where two calls make a bug, such as a release and a use, it lies in the function that led to both, and it does not
// matter which test called that one.
void drop_common_callers(std::vector<Stack>& stacks) {
  if (std::ranges::adjacent_find(stacks, std::not_equal_to()) == stacks.end()) return;
  const auto ends_like_first = [&](const Stack& stack) { return stack.size() > 1 && stack.back() == stacks[0].back(); };
  while (std::ranges::all_of(stacks, ends_like_first)) {
    for (Stack& stack : stacks) stack.pop_back();
  }
}

// Findings that share a key are one.
std::vector<std::string> keys_of(const Finding& finding) {
  std::vector<std::string> places;
  if (finding.location) places.push_back(key_of(*finding.location));
  std::vector<Stack> stacks;
  for (const check::Note& note : finding.notes) {
    if (note.location && finding.kind == FindingKind::data_race) places.push_back(key_of(*note.location));
    if (note.stack.empty()) continue;
    Stack& stack = stacks.emplace_back();
    for (const check::Frame& frame : note.stack) stack.push_back(key_of(frame));
  }
  drop_common_callers(stacks);
  for (const Stack& stack : stacks) places.push_back(fmt::format("{}", fmt::join(stack, "\t")));
  std::ranges::sort(places);

  // A place creates one kind of object, and a leak's message says how many.
  const std::vector<std::string> words = words_of(finding.kind == FindingKind::leak ? "" : finding.message);
  std::vector<std::string> keys = {fmt::format("{} {} {}\n{}", name_of(finding.kind), name_of(finding.severity),
                                               fmt::join(words, " "), fmt::join(places, "\n"))};
  // A library makes the same failed query for every caller.
  if (finding.kind == FindingKind::api_error && !stacks.empty())
    keys.push_back(fmt::format("{}\n{}", finding.message, stacks[0][0]));
  return keys;
}

}  // namespace

MergedFindings::MergedFindings(std::span<const Finding> findings) {
  for (const Finding& finding : findings) add(finding);
}

bool MergedFindings::add(const Finding& finding) {
  const std::vector<std::string> keys = keys_of(finding);
  std::size_t index = list_.size();
  for (const std::string& key : keys) {
    if (const auto known = index_by_key_.find(key); known != index_by_key_.end())
      index = std::min(index, known->second);
  }
  for (const std::string& key : keys) index_by_key_.try_emplace(key, index);
  if (index < list_.size()) {
    list_[index].count += finding.count;
    return false;
  }
  list_.push_back(finding);
  first_counts_.push_back(finding.count);
  return true;
}

std::size_t MergedFindings::count(check::Severity severity) const {
  return std::ranges::count(list_, severity, &Finding::severity);
}

std::vector<Finding> MergedFindings::repeated() const {
  std::vector<Finding> findings;
  for (std::size_t index = 0; index < list_.size(); ++index) {
    if (list_[index].count != first_counts_[index]) findings.push_back(list_[index]);
  }
  return findings;
}

}  // namespace refcl::cli
