// How the platform and its devices report versions and extensions.
#pragma once

#include <fmt/format.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "icd/api/reply.hpp"

namespace refcl::api {

inline constexpr cl_version kVersion = CL_MAKE_VERSION(3, 0, 0);
inline constexpr cl_version kExtensionVersion = CL_MAKE_VERSION(1, 0, 0);

// From a version as __OPENCL_VERSION__ has it.
inline cl_version packed_version(unsigned version) { return CL_MAKE_VERSION(version / 100, version / 10 % 10, 0); }

inline std::string version_text(std::string_view what, unsigned version) {
  return fmt::format("{} {}.{} refcl " DRIVER_VERSION, what, version / 100, version / 10 % 10);
}

inline cl_name_version name_version(std::string_view name, cl_version version) {
  cl_name_version entry = {version, {}};
  name.copy(entry.name, sizeof entry.name - 1);
  return entry;
}

inline void reply_with_names(const Reply& reply, std::span<const std::string> names) {
  reply.with_text(fmt::format("{}", fmt::join(names, " ")));
}

inline void reply_with_versions(const Reply& reply, std::span<const std::string> names, cl_version version) {
  std::vector<cl_name_version> entries;
  for (const std::string& name : names) entries.push_back(name_version(name, version));
  reply.with_list<cl_name_version>(entries);
}

}  // namespace refcl::api
