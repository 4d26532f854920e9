#include "support/log.hpp"

#include <cstdio>

namespace refcl {

void print_message(std::string_view text) noexcept {
  std::fprintf(stderr, "refcl: %.*s\n", static_cast<int>(text.size()), text.data());
}

}  // namespace refcl
