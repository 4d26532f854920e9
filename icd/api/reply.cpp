#include "icd/api/reply.hpp"

#include <algorithm>
#include <array>

namespace refcl::api {

std::string query_name(cl_uint query) {
  struct Name {
    cl_uint query;
    const char* text;
  };
  static constexpr auto kNames = std::to_array<Name>({
#include "query_names.inc"
  });
  const auto* name = std::ranges::find(kNames, query, &Name::query);
  return name != kNames.end() ? fmt::format("{} ({:#x})", name->text, query) : fmt::format("{:#x}", query);
}

}  // namespace refcl::api
