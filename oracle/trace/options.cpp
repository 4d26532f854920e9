#include "oracle/trace/options.hpp"

#include <algorithm>

namespace refcl::trace {
namespace {

constexpr auto kPortable = std::to_array<std::string_view>(
    {"-D", "-I", "-cl-std=", "-cl-single-precision-constant", "-cl-denorms-are-zero",
     "-cl-fp32-correctly-rounded-divide-sqrt", "-cl-opt-disable", "-cl-uniform-work-group-size", "-cl-mad-enable",
     "-cl-no-signed-zero", "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-fast-relaxed-math"});

}  // namespace

std::vector<OptionWord> option_words(std::string_view options) {
  std::vector<OptionWord> words;
  for (OptionWord& word : split_options(options)) {
    if (words.empty() || (words.back().typed != "-D" && words.back().typed != "-I")) {
      words.push_back(std::move(word));
    } else {
      words.back().typed += word.typed;
      words.back().text += word.text;
    }
  }
  return words;
}

std::string portable_options(std::string_view options, bool keeps_folders) {
  std::string kept;
  for (const OptionWord& word : option_words(options)) {
    if (word.text.starts_with("-I") && !keeps_folders) continue;
    if (std::ranges::any_of(kPortable, [&](std::string_view start) { return word.text.starts_with(start); }))
      kept += (kept.empty() ? "" : " ") + word.typed;
  }
  return kept;
}

bool has_option(const Program& program, std::string_view start) {
  const auto is_in = [&](const std::string& options) {
    return std::ranges::any_of(option_words(options),
                               [&](const OptionWord& word) { return word.text.starts_with(start); });
  };
  return is_in(program.link_options) || std::ranges::any_of(program.units, is_in, &Unit::options);
}

}  // namespace refcl::trace
