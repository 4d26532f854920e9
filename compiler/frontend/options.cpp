// Reads the words of an option string.
#include "compiler/frontend/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/build_options.hpp"

namespace refcl::compiler {
namespace {

enum class Use { compile, link, both };

struct Flag {
  std::string_view name;
  Use use;
  bool Options::* effect = nullptr;  // none for a flag that only grants a freedom which refcl does not take
};

constexpr auto kFlags = std::to_array<Flag>({
    {"-cl-single-precision-constant", Use::compile, &Options::single_precision_constants},
    {"-cl-fp32-correctly-rounded-divide-sqrt", Use::both},
    {"-cl-denorms-are-zero", Use::both},
    {"-cl-opt-disable", Use::both},
    {"-cl-strict-aliasing", Use::both},
    {"-cl-uniform-work-group-size", Use::both, &Options::uniform_groups},
    {"-cl-no-subgroup-ifp", Use::both},
    {"-cl-mad-enable", Use::both, &Options::mad_enable},
    {"-cl-no-signed-zeros", Use::both},
    {"-cl-no-signed-zeroes", Use::both},  // as the 1.2 specification spells it among the link options
    {"-cl-unsafe-math-optimizations", Use::both, &Options::mad_enable},
    {"-cl-finite-math-only", Use::both, &Options::finite_math_only},
    {"-cl-fast-relaxed-math", Use::both, &Options::fast_relaxed_math},
    {"-cl-kernel-arg-info", Use::both, &Options::argument_info},
    {"-g", Use::both, &Options::debugging},
    {"-w", Use::both, &Options::no_warnings},
    {"-Werror", Use::both, &Options::warnings_are_errors},
    {"-create-library", Use::link, &Options::create_library},
    {"-enable-link-options", Use::link, &Options::enable_link_options},
});

constexpr std::array<unsigned, 6> kLanguageVersions = {100, 110, 120, 200, 300, 310};

template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> reason, Values&&... values) {
  throw InvalidOptions(fmt::format(reason, std::forward<Values>(values)...));
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

Macro parse_macro(std::string_view text) {
  text = text.substr(0, text.find_first_of("\r\n"));
  const std::size_t equals = text.find('=');
  const std::string_view name = text.substr(0, equals);
  if (name.empty() || is_digit(name[0]) || name[0] == '-' || name[0] == '(')
    refuse("-D needs a macro's name, not '{}'", text);
  return {std::string(name), std::string(equals == std::string_view::npos ? "1" : text.substr(equals + 1))};
}

unsigned parse_language_version(std::string_view text) {
  for (const unsigned version : kLanguageVersions)
    if (text == "CL" + version_name(version) || text == "cl" + version_name(version)) return version;
  refuse("-cl-std takes CL1.0, CL1.1, CL1.2, CL2.0, CL3.0 or CL3.1, not '{}'", text);
}

void require_use(Step step, Use use, std::string_view option) {
  if (use == Use::compile && step == Step::link) refuse("'{}' is an option for compiling, not for linking", option);
  if (use == Use::link && step != Step::link) refuse("'{}' is an option for clLinkProgram only", option);
}

bool fits(std::string_view word, std::string_view pattern) {
  if (pattern.ends_with(" *")) return word == pattern.substr(0, pattern.size() - 2);
  return pattern.ends_with('*') ? word.starts_with(pattern.substr(0, pattern.size() - 1)) : word == pattern;
}

}  // namespace

Options parse_options(Step step, std::string_view text, std::span<const std::string> ignored) {
  constexpr std::string_view kStandard = "-cl-std=";
  Options options;
  const std::vector<OptionWord> words = split_options(text);
  if (!words.empty() && words.back().has_open_quote) refuse("a double quote is not closed in '{}'", words.back().text);
  for (auto next = words.begin(); next != words.end();) {
    const std::string_view word = (next++)->text;
    const auto operand = [&]() -> std::string_view {
      require_use(step, Use::compile, word);
      if (word.size() > 2) return word.substr(2);
      if (next == words.end()) refuse("'{}' needs a value", word);
      return (next++)->text;
    };

    const auto pattern = std::ranges::find_if(ignored, [&](std::string_view each) { return fits(word, each); });

    if (word.starts_with("-D")) {
      options.macros.push_back(parse_macro(operand()));
    } else if (word.starts_with("-I")) {
      options.include_folders.emplace_back(operand());
    } else if (word.starts_with(kStandard)) {
      require_use(step, Use::compile, word);
      options.language_version = parse_language_version(word.substr(kStandard.size()));
    } else if (const auto* flag = std::ranges::find(kFlags, word, &Flag::name); flag != kFlags.end()) {
      require_use(step, flag->use, word);
      if (flag->effect != nullptr) options.*flag->effect = true;
    } else if (pattern != ignored.end()) {
      if (!pattern->ends_with(" *")) continue;
      if (next == words.end()) refuse("'{}' needs a value", word);
      ++next;
    } else if (word.starts_with("-W") && word.size() > 2) {
      require_use(step, Use::compile, word);
      options.warning_options.emplace_back(word);
    } else if (!word.empty()) {
      refuse("'{}' is not an OpenCL option, nor among the profile's build_options", word);
    }
  }
  if (options.enable_link_options && !options.create_library) refuse("-enable-link-options needs -create-library");
  return options;
}

std::string version_name(unsigned version) { return fmt::format("{}.{}", version / 100, version / 10 % 10); }

}  // namespace refcl::compiler
