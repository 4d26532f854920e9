// Puts source text together. The words are given in braces, because only there does C++ fix the order of evaluation,
// on which a seed's kernel depends.
#pragma once

#include <concepts>
#include <initializer_list>
#include <set>
#include <string>
#include <vector>

#include "oracle/fuzz/kernels/type.hpp"

namespace refcl::fuzz {

struct Word {
  Word(std::string word) : text(std::move(word)) {}
  Word(std::string_view word) : text(word) {}
  Word(const char* word) : text(word) {}
  Word(std::integral auto number) : text(std::to_string(number)) {}
  Word(const Type& type) : text(type.name()) {}

  std::string text;
};

// Puts the first word in place of $0, and so on. `names` gives them other characters.
std::string fill(std::string_view form, std::initializer_list<Word> words, std::string_view names = "0123456789");

std::string concatenate(std::initializer_list<Word> words);
std::string join(const std::vector<std::string>& words, std::string_view separator = ", ");

// Views of the identifiers and numbers, in order.
std::vector<std::string_view> words_of(std::string_view text);
std::set<std::string, std::less<>> names_in(std::string_view text);

}  // namespace refcl::fuzz
