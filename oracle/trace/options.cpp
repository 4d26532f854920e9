#include "oracle/trace/options.hpp"

#include <algorithm>
#include <cctype>

namespace refcl::trace {
namespace {

constexpr auto kPortable = std::to_array<std::string_view>(
    {"-D", "-I", "-cl-std=", "-cl-single-precision-constant", "-cl-denorms-are-zero",
     "-cl-fp32-correctly-rounded-divide-sqrt", "-cl-opt-disable", "-cl-uniform-work-group-size", "-cl-mad-enable",
     "-cl-no-signed-zero", "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-fast-relaxed-math"});

bool is_escape(std::string_view text) { return text.starts_with("\\\"") || text.starts_with("\\ "); }

}  // namespace

std::vector<std::string> option_words(std::string_view options) {
  std::vector<std::string> words(1);
  for (bool is_quoted = false; !options.empty();) {
    const bool is_character = options.starts_with("' '") || options.starts_with("'\"'");
    const std::size_t length = is_character ? 3 : is_escape(options) ? 2 : 1;
    std::string& word = words.back();
    if (options.front() == '"') is_quoted = !is_quoted;
    if (is_quoted || std::isspace(static_cast<unsigned char>(options.front())) == 0) {
      word += options.substr(0, length);
    } else if (!word.empty() && word != "-D" && word != "-I") {
      words.emplace_back();
    }
    options.remove_prefix(length);
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::string unquoted(std::string_view word) {
  std::string text;
  for (; !word.empty(); word.remove_prefix(1)) {
    if (word.front() == '"') continue;
    if (is_escape(word)) word.remove_prefix(1);
    text += word.front();
  }
  return text;
}

std::string portable_options(std::string_view options, bool keeps_folders) {
  std::string kept;
  for (const std::string& word : option_words(options)) {
    if (word.starts_with("-I") && !keeps_folders) continue;
    if (std::ranges::any_of(kPortable, [&](std::string_view start) { return word.starts_with(start); }))
      kept += (kept.empty() ? "" : " ") + word;
  }
  return kept;
}

bool has_option(const Program& program, std::string_view start) {
  const auto is_in = [&](const std::string& options) {
    return std::ranges::any_of(option_words(options), [&](const std::string& word) { return word.starts_with(start); });
  };
  return is_in(program.link_options) || std::ranges::any_of(program.units, is_in, &Unit::options);
}

}  // namespace refcl::trace
