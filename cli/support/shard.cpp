#include "cli/support/shard.hpp"

#include <charconv>

#include "cli/support/exit_status.hpp"

namespace refcl::cli {
namespace {

// Zero for anything but a whole number.
std::size_t to_number(std::string_view text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? number : 0;
}

}  // namespace

Shard Shard::parse(std::string_view text) {
  if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
    const Shard shard{to_number(text.substr(0, slash)), to_number(text.substr(slash + 1))};
    if (shard.number >= 1 && shard.number <= shard.count) return shard;
  }
  throw UsageError("--shard must be K/N with K from 1 to N, not '{}'", text);
}

}  // namespace refcl::cli
