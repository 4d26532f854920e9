#include "oracle/trace/selection.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "support/words.hpp"

namespace refcl::trace {
namespace {

// No kernel's name starts with a digit or has a colon.
bool is_range(std::string_view option) {
  return option.find(':') != std::string_view::npos || (option.front() >= '0' && option.front() <= '9');
}

std::pair<std::uint64_t, std::uint64_t> parse_range(std::string_view option) {
  const std::vector<std::string_view> ends = split_list(option, ':');
  std::uint64_t first = 0;
  std::uint64_t end = UINT64_MAX;
  if (ends.size() == 1 && parse_number(ends[0], first)) return {first, first};
  if (ends.size() == 2 && (ends[0].empty() || parse_number(ends[0], first)) &&
      (ends[1].empty() || parse_number(ends[1], end)) && first < end) {
    return {first, end - 1};
  }
  throw UsageError(
      "--only takes a kernel's name, a command's number, or A:B for the commands from A to before B, not '{}'", option);
}

}  // namespace

Only::Only(std::string_view options) {
  if (options.empty()) return;
  for (const std::string_view option : split_list(options)) {
    if (option.empty()) throw UsageError("--only has an empty entry in '{}'", options);
    if (is_range(option)) {
      ranges_.push_back(parse_range(option));
    } else {
      patterns_.emplace_back(option);
    }
  }
}

bool Only::takes(std::uint64_t index, const Command& command) const {
  const auto has_index = [&](const auto& range) { return range.first <= index && index <= range.second; };
  const auto has_kernel = [&](const std::string& pattern) {
    return command.is_launch() && fnmatch(pattern.c_str(), command.launch.kernel.c_str(), 0) == 0;
  };
  return takes_all() || std::ranges::any_of(ranges_, has_index) || std::ranges::any_of(patterns_, has_kernel);
}

UsageError names_nothing(std::string_view options, std::uint64_t commands) {
  return UsageError("--only {} names no command: the trace has 0 to {}, and 'refcl replay --time' lists its kernels",
                    options, commands - 1);
}

Step step_at(Reader reader, std::uint64_t index) {
  for (std::uint64_t count = 0;; ++count) {
    std::optional<Step> step = reader.next();
    if (step && count == index) return *std::move(step);
    if (step) continue;
    if (count == 0) throw UsageError("there is no command {}: the trace has none", index);
    throw UsageError("there is no command {}: the trace has 0 to {}, and 'refcl compare' names them", index, count - 1);
  }
}

}  // namespace refcl::trace
