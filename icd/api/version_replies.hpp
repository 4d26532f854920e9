// How the platform and its devices report versions and extensions.
#pragma once

#include <fmt/format.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "icd/api/reply.hpp"
#include "support/extensions.hpp"

namespace refcl::api {

// From a version as __OPENCL_VERSION__ has it.
inline cl_version packed_version(unsigned version) { return CL_MAKE_VERSION(version / 100, version / 10 % 10, 0); }

// `given` is the profile's own text, if it has one.
inline std::string version_text(std::string_view what, unsigned version, const std::string& given) {
  if (!given.empty()) return given;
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

// Of extensions, or of the features of OpenCL C 3.0.
inline void reply_with_versions(const Reply& reply, std::span<const std::string> names) {
  std::vector<cl_name_version> entries;
  for (const std::string& name : names) {
    const Extension* extension = find_extension(name);
    const cl_version usual = packed_version(name.starts_with("cl_") ? 100 : 300);  // a vendor's extension, a feature
    entries.push_back(name_version(name, extension != nullptr ? extension->version : usual));
  }
  reply.with_list<cl_name_version>(entries);
}

}  // namespace refcl::api
