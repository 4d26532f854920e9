#include "support/findings/fingerprint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <sstream>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace refcl::check {
namespace {

using Stack = std::vector<Frame>;

// Formatting a line, or giving it a comment, does not make its bug a new one.
std::string code_of(std::string line) {
  line.resize(std::min(line.find("//"), line.size()));
  for (std::size_t start = 0; (start = line.find("/*")) != std::string::npos;)
    line.erase(start, std::min(line.find("*/", start), line.size()) + 2 - start);
  std::erase_if(line, [](char letter) { return std::isspace(static_cast<unsigned char>(letter)) != 0; });
  return line;
}

// Empty if the application's source is not on this machine.
std::string code_at(const Frame& frame) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(frame.file, ignored)) return "";
  std::ifstream file(frame.file);
  std::string line;
  for (unsigned number = 0; number < frame.line; ++number) {
    if (!std::getline(file, line)) return "";
  }
  return code_of(frame.module == kPythonModule ? line.substr(0, line.find('#')) : line);
}

// One executable has as many paths as there are folders to start it from.
std::string base_name(const std::string& path) { return std::filesystem::path(path).filename(); }

// A race may be "between read and write" or "between write and read", and an access of "1 byte" or of "4 bytes".
std::vector<std::string> words_of(const Finding& finding) {
  std::istringstream text(finding.message.substr(0, finding.message.find('\n')));
  std::vector<std::string> words;
  for (std::string word; text >> word;) {
    if (word == "is" || word == "are") continue;
    if (word.ends_with('s')) word.pop_back();
    if (!word.empty() && std::isdigit(static_cast<unsigned char>(word.front())) == 0) words.push_back(word);
  }
  std::ranges::sort(words);
  return words;
}

bool is_installed_code(const Frame& frame) {
  const std::string_view file = frame.file.empty() ? frame.module : frame.file;
  return file.starts_with("/usr/include/") || file.starts_with("/usr/lib/") || file.starts_with('<') ||
         file.find("-packages/") != std::string_view::npos;
}

// The frames that say where the bug is, as opposed to which test led there. In compiled code the first of the
// application's own is often a wrapper that all calls share, so its caller counts too.
void keep_site(Stack& stack) {
  int own_frames = 0;
  const auto last = std::ranges::find_if(stack, [&](const Frame& frame) {
    return !is_installed_code(frame) && (++own_frames == 2 || frame.module == kPythonModule);
  });
  if (last != stack.end()) stack.erase(last + 1, stack.end());
}

// Where two calls make a bug, such as a release and a use, it lies in the function that led to both.
void drop_common_callers(std::vector<Stack>& stacks) {
  const auto is_same = [](const Frame& a, const Frame& b) {
    return std::tie(a.module, a.offset, a.file, a.line) == std::tie(b.module, b.offset, b.file, b.line);
  };
  if (std::ranges::all_of(stacks, [&](const Stack& stack) { return std::ranges::equal(stack, stacks[0], is_same); }))
    return;
  while (std::ranges::all_of(
      stacks, [&](const Stack& stack) { return stack.size() > 1 && is_same(stack.back(), stacks[0].back()); })) {
    for (Stack& stack : stacks) stack.pop_back();
  }
}

// A bug in a kernel is the same wherever the kernel is launched, and a library makes one failed query for all callers.
std::vector<Stack> sites_of(const Finding& finding) {
  std::vector<Stack> stacks;
  for (const Note& note : finding.notes) {
    if (!note.stack.empty() && !finding.location) stacks.push_back(note.stack);
  }
  drop_common_callers(stacks);
  for (Stack& stack : stacks) {
    if (finding.kind == FindingKind::api_error && finding.message.starts_with("clGet")) stack.resize(1);
    keep_site(stack);
  }
  return stacks;
}

template <class OfLocation, class OfFrame>
std::string describe_places(const Finding& finding, OfLocation of_location, OfFrame of_frame) {
  std::vector<std::string> places;
  if (finding.location) places.push_back(of_location(*finding.location));
  for (const Note& note : finding.notes) {
    if (note.location && finding.kind == FindingKind::data_race) places.push_back(of_location(*note.location));
  }
  for (const Stack& stack : sites_of(finding)) {
    std::string& place = places.emplace_back();
    for (const Frame& frame : stack) place += of_frame(frame) + '\t';
  }
  std::ranges::sort(places);
  return fmt::format("{}", fmt::join(places, "\n"));
}

}  // namespace

std::string fingerprint_of(const Finding& finding) {
  const std::string places = describe_places(
      finding, [](const SourceLocation& at) { return fmt::format("{} {}", code_of(at.text), at.twins_above); },
      [](const Frame& frame) {
        return frame.function.empty() ? base_name(frame.module) : fmt::format("{} {}", frame.function, code_at(frame));
      });
  const std::string text = fmt::format("{} {} {}\n{}", name_of(finding.kind), name_of(finding.severity),
                                       fmt::join(words_of(finding), " "), places);
  return fmt::format("{:016x}", XXH64(text.data(), text.size(), 0));
}

// Generated kernels have one bug at different lines, so a line that has text needs no number.
std::string place_of(const Finding& finding) {
  return describe_places(
      finding, [](const SourceLocation& at) { return fmt::format("{}:{}", at.file, at.text.empty() ? at.line : 0); },
      [](const Frame& frame) {
        return frame.file.empty() ? fmt::format("{}+{}", base_name(frame.module), frame.offset)
                                  : fmt::format("{}:{}", frame.file, frame.line);
      });
}

}  // namespace refcl::check
