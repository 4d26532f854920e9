// The command line of the programs in this folder: whole numbers, of which the first must be given.
#pragma once

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <string_view>

namespace refcl::conformance {

// Returns `numbers` with the first ones replaced, or exits with the usage.
template <size_t kCount>
std::array<size_t, kCount> read_numbers(int argc, char** argv, const char* usage, std::array<size_t, kCount> numbers) {
  bool is_right = argc >= 2 && argc <= int{kCount} + 1;
  for (int i = 1; is_right && i < argc; ++i) {
    const std::string_view text = argv[i];
    const auto [end, error] = std::from_chars(text.begin(), text.end(), numbers[i - 1]);
    is_right = error == std::errc{} && end == text.end();
  }
  if (is_right && numbers.front() != 0) return numbers;
  fmt::print(stderr, "usage: {}\n", usage);
  std::exit(2);
}

}  // namespace refcl::conformance
