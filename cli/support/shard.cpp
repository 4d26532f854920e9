#include "cli/support/shard.hpp"

#include "support/exit_status.hpp"
#include "support/words.hpp"

namespace refcl::cli {

Shard Shard::parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  Shard shard;
  if (slash != std::string_view::npos && parse_number(text.substr(0, slash), shard.number) &&
      parse_number(text.substr(slash + 1), shard.count) && shard.number >= 1 && shard.number <= shard.count) {
    return shard;
  }
  throw UsageError("--shard must be K/N with K from 1 to N, not '{}'", text);
}

}  // namespace refcl::cli
