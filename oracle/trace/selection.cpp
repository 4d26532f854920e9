#include "oracle/trace/selection.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "support/findings/demangle.hpp"
#include "support/words.hpp"

namespace refcl::trace {
namespace {

// A name from C++ may have commas between its brackets.
std::vector<std::string_view> entries_of(std::string_view options) {
  std::vector<std::string_view> entries;
  std::size_t begin = 0;
  unsigned depth = 0;
  for (std::size_t at = 0; at < options.size(); ++at) {
    if (options[at] == '<' || options[at] == '(') ++depth;
    if ((options[at] == '>' || options[at] == ')') && depth != 0) --depth;
    if (options[at] != ',' || depth != 0) continue;
    entries.push_back(options.substr(begin, at - begin));
    begin = at + 1;
  }
  entries.push_back(options.substr(begin));
  return entries;
}

// No kernel's name starts with a digit, or has colons other than those of C++.
bool is_range(std::string_view option) {
  const bool has_colon = option.find(':') != std::string_view::npos && option.find("::") == std::string_view::npos;
  return has_colon || (option.front() >= '0' && option.front() <= '9');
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
  for (const std::string_view option : entries_of(options)) {
    if (option.empty()) throw UsageError("--only has an empty entry in '{}'", options);
    entries_.push_back({std::string(option), is_range(option) ? std::optional(parse_range(option)) : std::nullopt});
  }
}

bool Only::Entry::takes(std::uint64_t index, const Command& command) const {
  if (range) return range->first <= index && index <= range->second;
  if (!command.is_launch()) return false;
  const auto matches = [&](const std::string& name) {
    return name == text || fnmatch(text.c_str(), name.c_str(), 0) == 0;
  };
  return matches(command.launch.kernel) || matches(check::with_demangled_names(command.launch.kernel));
}

bool Only::takes(std::uint64_t index, const Command& command) const {
  return takes_all() || std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.takes(index, command); });
}

void Only::require_each_in(Reader reader) const try {
  std::vector<Entry> unused = entries_;
  for (std::uint64_t count = 0; !unused.empty(); ++count) {
    const std::optional<Step> step = reader.next();
    if (!step && count == 0) return;
    if (!step) {
      throw UsageError("--only {} names no command: the trace has 0 to {}, and 'refcl replay --time' lists its kernels",
                       unused.front().text, count - 1);
    }
    std::erase_if(unused, [&](const Entry& entry) { return entry.takes(step->index, step->command); });
  }
} catch (const Damage&) {  // NOLINT(bugprone-empty-catch): whoever reads the trace tells of that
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
