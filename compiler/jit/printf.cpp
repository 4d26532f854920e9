// Reads a format (OpenCL C, "printf Format String") and has the C library convert one element at a time.
//
// Where the specification leaves a mismatch undefined but the intent is plain, as with `%d` for a size_t or `%v4f`
// without a length, the value is printed: real programs count on that.
#include "compiler/jit/printf.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <optional>
#include <span>
#include <string>

#include "compiler/abi/launch.hpp"
#include "compiler/abi/printf.hpp"

namespace refcl::compiler::jit {
namespace {

using Kind = abi::PrintfHeader::Kind;
using Words = std::span<const std::uint64_t>;

constexpr unsigned kLargestNumber = 1 << 20;  // of a field width or a precision

struct Conversion {
  std::string_view style;  // flags, field width and precision, as C has them
  unsigned elements = 1;
  unsigned bits = 0;  // as the length modifier has them, if there is one
  char specifier = 0;
};

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// No digits read as 0. Fails for a number that is too large.
std::optional<unsigned> take_number(std::string_view& text) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::result_out_of_range || number > kLargestNumber) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

unsigned take_length(std::string_view& text) {
  static constexpr std::pair<std::string_view, unsigned> kLengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64},
                                                                       {"l", 64}, {"z", 64},  {"t", 64}};
  for (const auto& [modifier, bits] : kLengths) {
    if (take(text, modifier)) return bits;
  }
  return 0;
}

// Takes what follows a `%`.
std::optional<Conversion> take_conversion(std::string_view& text) {
  const std::string_view start = text;
  text.remove_prefix(std::min(text.find_first_not_of("-+ #0"), text.size()));
  if (!take_number(text) || (take(text, ".") && !take_number(text))) return std::nullopt;
  Conversion conversion{.style = start.substr(0, start.size() - text.size())};
  if (take(text, "v")) {
    const unsigned size = take_number(text).value_or(0);
    if (size != 2 && size != 3 && size != 4 && size != 8 && size != 16) return std::nullopt;
    conversion.elements = size;
  }
  conversion.bits = take_length(text);
  if (text.empty() || (conversion.bits == 32 && conversion.elements == 1)) return std::nullopt;
  conversion.specifier = text.front();
  text.remove_prefix(1);
  return conversion;
}

// The application's locale must not change the decimal point.
class InCLocale {
 public:
  InCLocale() : previous_(uselocale(c_locale())) {}
  ~InCLocale() { uselocale(previous_); }

 private:
  static locale_t c_locale() {
    static auto* const locale = newlocale(LC_ALL_MASK, "C", nullptr);
    return locale;
  }

  locale_t previous_;
};

template <class Value>
bool append(std::string& text, const Conversion& conversion, std::string_view specifier, Value value) {
  const std::string format = std::string("%").append(conversion.style).append(specifier);
  const int length = std::snprintf(nullptr, 0, format.c_str(), value);
  if (length < 0) return false;
  const std::size_t start = text.size();
  text.resize(start + length);
  return std::snprintf(&text[start], length + 1, format.c_str(), value) == length;
}

// The value of the low bits, extended to 64.
std::uint64_t extend(std::uint64_t word, unsigned bits, bool is_signed) {
  const unsigned excess = 64 - bits;
  return is_signed ? static_cast<std::int64_t>(word << excess) >> excess : word << excess >> excess;
}

bool append_integer(std::string& text, const Conversion& conversion, unsigned argument_bits, std::uint64_t word) {
  const unsigned default_bits = conversion.elements == 1 ? 32 : argument_bits;
  const unsigned bits = std::min(conversion.bits != 0 ? conversion.bits : default_bits, argument_bits);
  const bool is_signed = conversion.specifier == 'd' || conversion.specifier == 'i';
  return append(text, conversion, std::string{'l', conversion.specifier}, extend(word, bits, is_signed));
}

bool append_real(std::string& text, const Conversion& conversion, double value) {
  // A NaN's sign depends on the processor and on the optimizer.
  return append(text, conversion, {&conversion.specifier, 1}, std::isnan(value) ? std::fabs(value) : value);
}

bool append_pointer(std::string& text, const Conversion& conversion, std::uint64_t address) {
  char digits[sizeof "0x" + 16];
  std::snprintf(digits, sizeof digits, "0x%016lx", address);
  return append(text, conversion, "s", digits);
}

bool append_element(std::string& text, const Conversion& conversion, abi::PrintfHeader argument, std::uint64_t word) {
  const auto is_one_of = [&](std::string_view set) { return set.find(conversion.specifier) != std::string_view::npos; };
  const bool is_plain = conversion.elements == 1 && conversion.bits == 0;
  const bool is_null = argument.kind == Kind::integer && word == 0;
  if (is_one_of("diouxX"))
    return argument.kind != Kind::floating && append_integer(text, conversion, argument.bits, word);
  if (is_one_of("fFeEgGaA")) {
    return argument.kind == Kind::floating && append_real(text, conversion, std::bit_cast<double>(word));
  }
  if (!is_plain) return false;
  switch (conversion.specifier) {
    case 'c': return argument.kind == Kind::integer && append(text, conversion, "c", static_cast<unsigned char>(word));
    case 's':
      return argument.kind == Kind::pointer && word != 0 &&
             append(text, conversion, "s", reinterpret_cast<const char*>(word));
    case 'p': return (argument.kind == Kind::pointer || is_null) && append_pointer(text, conversion, word);
    default: return false;
  }
}

// Converts the first argument in `words`, and takes it away.
bool append_argument(std::string& text, const Conversion& conversion, Words& words) {
  if (words.empty()) return false;
  const auto argument = std::bit_cast<abi::PrintfHeader>(words.front());
  if (argument.elements != conversion.elements) return false;
  for (unsigned index = 0; index < argument.elements; ++index) {
    if (index != 0) text += ',';
    if (!append_element(text, conversion, argument, words[1 + index])) return false;
  }
  words = words.subspan(1 + argument.elements);
  return true;
}

std::optional<std::string> format_text(std::string_view format, Words words) {
  const InCLocale locale;
  std::string text;
  while (!format.empty()) {
    if (take(format, "%%")) {
      text += '%';
    } else if (take(format, "%")) {
      const std::optional<Conversion> conversion = take_conversion(format);
      if (!conversion || !append_argument(text, *conversion, words)) return std::nullopt;
    } else {
      text += format.front();
      format.remove_prefix(1);
    }
  }
  return text;
}

}  // namespace

std::int32_t kernel_printf(const refcl_group* group, const char* format, const std::uint64_t* words,
                           std::uint64_t word_count) noexcept try {
  if (format == nullptr) return -1;
  const std::optional<std::string> text = format_text(format, {words, word_count});
  if (!text) return -1;
  reinterpret_cast<abi::Output*>(group->output)->write(*text);
  return 0;
} catch (const std::bad_alloc&) {
  return -1;
}

std::int32_t fail_assertion(const refcl_group* group, const char* format, const std::uint64_t* words,
                            std::uint64_t word_count) noexcept {
  auto& output = *reinterpret_cast<abi::Output*>(group->output);
  try {
    output.fail_assertion(format_text(format, {words, word_count}).value_or("an assertion failed"));
  } catch (const std::bad_alloc&) {
    output.fail_assertion("an assertion failed");
  }
  return 0;
}

}  // namespace refcl::compiler::jit
