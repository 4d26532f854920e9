#include "oracle/fuzz/kernels/suspects.hpp"

#include <regex>

#include "oracle/fuzz/kernels/pieces.hpp"
#include "oracle/fuzz/kernels/text.hpp"

namespace refcl::fuzz {
namespace {

// `word` is a view of a longer text. Empty if it is no suspect.
std::string suspect_for(std::string_view word) {
  // The generator's own names, and what nearly every kernel needs to have an effect at all.
  static const std::regex harmless(
      "if|for|while|return|as_.*|isnan|BITS|NUMBER|U|__attribute__|seed\\d+|function\\d+|"
      "get_(global_id|global_offset|group_id|local_id|local_size|num_groups|.*sub_group.*)");
  static const std::regex details("_u?(char|short|int|long)\\d*|_(float|double)\\d*|\\d+(?=_|$)");
  static const std::regex collective("(.*_(reduce|scan))_.*");
  if (word == "goto" || word == "switch") return std::string(word);
  if (*word.end() != '(' || std::regex_match(word.begin(), word.end(), harmless)) return "";
  const bool has_type = word.starts_with("convert_") || word.starts_with("vload") || word.starts_with("vstore");
  return std::regex_replace(std::string(word), has_type ? details : collective, has_type ? "" : "$1");
}

}  // namespace

Suspects suspects_in(std::string_view source) {
  const std::string text(source);  // it ends with a null
  Suspects suspects;
  for (const std::string_view word : words_of(text)) suspects.insert(suspect_for(word));
  suspects.erase("");
  return suspects;
}

Suspects essence_of(std::string_view source) {
  static const std::regex vector("u?(char|short|int|long|float|double)\\d+");
  Suspects essence = suspects_in(source);
  if (!essence.empty()) return essence;
  if (source.find('?') != std::string_view::npos) essence.emplace("branches");
  for (const std::string_view word : words_of(source)) {
    if (word == "for" || word == "while") essence.emplace("loops");
    if (word == "if") essence.emplace("branches");
    if (word == "float" || word == "double") essence.emplace("floating point");
    if (word == "struct") essence.emplace("structures");
    if (std::regex_match(word.begin(), word.end(), vector)) essence.emplace("vectors");
  }
  return essence;
}

Kernel without(Kernel kernel, const Suspects& suspects) {
  kernel.text = without_words(kernel.text, [&](std::string_view word) { return suspects.contains(suspect_for(word)); });
  return kernel;
}

}  // namespace refcl::fuzz
