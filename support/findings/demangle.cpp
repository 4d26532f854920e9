#include "support/findings/demangle.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>

namespace refcl::check {
namespace {

constexpr std::size_t kLongestName = 160;

bool is_in_symbol(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '$'; }

std::string to_depth(std::string_view name, int deepest) {
  std::string kept;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '>' && depth > 0) --depth;
    if (depth <= deepest) kept += letter;
    if (letter == '<' && depth++ == deepest) kept += "...";
  }
  return kept;
}

// For some sizes of range, DPC++ launches a kernel inside a template of its own, whose last argument is the kernel.
std::string without_wrapper(std::string name) {
  constexpr std::string_view kNamed = "sycl::_V1::detail::__pf_kernel_wrapper<";
  constexpr std::string_view kBeforeLambda = ">, 1, ";  // after sycl::item, and with any number of dimensions
  const std::size_t start = name.starts_with(kNamed) ? kNamed.size()
                            : name.starts_with("sycl::_V1::detail::RoundedRangeKernel")
                                ? std::min(name.find('>'), name.size()) + kBeforeLambda.size()
                                : name.size();
  if (start >= name.size() || !name.ends_with('>')) return name;
  name = name.substr(start, name.size() - 1 - start);
  if (name.ends_with(' ')) name.pop_back();
  return name;
}

std::string demangled(const std::string& symbol) {
  constexpr std::string_view kTypeName = "typeinfo name for ";
  const std::unique_ptr<char, decltype(&std::free)> text(
      __cxxabiv1::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!text) return symbol;
  std::string name = text.get();
  if (name.starts_with(kTypeName)) name = without_wrapper(name.substr(kTypeName.size()));
  for (int depth = 2; depth >= 0 && name.size() > kLongestName; --depth) name = to_depth(name, depth);
  return name;
}

}  // namespace

std::string with_demangled_names(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = std::ranges::find_if_not(text, is_in_symbol) - text.begin();
    const std::string word(text.substr(0, std::max<std::size_t>(length, 1)));
    result += word.starts_with("_Z") ? demangled(word) : word;
    text.remove_prefix(word.size());
  }
  return result;
}

void demangle_names(Finding& finding) {
  finding.kernel = with_demangled_names(finding.kernel);
  finding.message = with_demangled_names(finding.message);
  for (Note& note : finding.notes) note.text = with_demangled_names(note.text);
}

}  // namespace refcl::check
