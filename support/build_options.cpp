#include "support/build_options.hpp"

namespace refcl {

std::vector<OptionWord> split_options(std::string_view options) {
  std::vector<OptionWord> words;
  for (bool is_in_word = false; !options.empty();) {
    const char first = options.front();
    const bool is_quoted = is_in_word && words.back().has_open_quote;
    if (!is_quoted && (first == ' ' || (first >= '\t' && first <= '\r'))) {
      is_in_word = false;
      options.remove_prefix(1);
      continue;
    }
    OptionWord& word = is_in_word ? words.back() : words.emplace_back();
    is_in_word = true;

    std::size_t taken = 1;
    if (options.starts_with("' '") || options.starts_with("'\"'")) {
      taken = 3;
      word.text += options.substr(0, taken);
    } else if (options.starts_with("\\\"") || (options.starts_with("\\ ") && !is_quoted)) {
      taken = 2;
      word.text += options[1];
    } else if (first == '"') {
      word.has_open_quote = !is_quoted;
    } else {
      word.text += first;
    }
    word.typed += options.substr(0, taken);
    options.remove_prefix(taken);
  }
  return words;
}

}  // namespace refcl
