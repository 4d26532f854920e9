#include "oracle/fuzz/kernels/text.hpp"

#include <fmt/format.h>

#include <cctype>

namespace refcl::fuzz {

std::string fill(std::string_view form, std::initializer_list<Word> words, std::string_view names) {
  std::string text;
  for (std::size_t at = 0; at < form.size(); ++at)
    text += form[at] == '$' ? std::data(words)[names.find(form[++at])].text : std::string(1, form[at]);
  return text;
}

std::string concatenate(std::initializer_list<Word> words) {
  std::string text;
  for (const Word& word : words) text += word.text;
  return text;
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  return fmt::to_string(fmt::join(words, separator));
}

std::vector<std::string_view> words_of(std::string_view text) {
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  std::vector<std::string_view> words;
  for (const auto* at = text.begin(); (at = std::find_if(at, text.end(), is_letter)) != text.end();)
    at = words.emplace_back(at, std::find_if_not(at, text.end(), is_letter)).end();
  return words;
}

std::set<std::string, std::less<>> names_in(std::string_view text) {
  const std::vector<std::string_view> words = words_of(text);
  return {words.begin(), words.end()};
}

}  // namespace refcl::fuzz
