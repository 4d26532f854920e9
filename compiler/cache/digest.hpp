// A hash that is long enough to stand for what was hashed. It guards against accidents, not against an adversary.
#pragma once

#include <cstdint>
#include <string_view>

namespace refcl::compiler::cache {

struct Digest {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool operator==(const Digest&) const = default;
};

Digest digest_of(std::string_view bytes);

}  // namespace refcl::compiler::cache
