// The format that a report's name asks for.
#pragma once

#include <strings.h>

#include <filesystem>
#include <string_view>

namespace refcl {

// Whether it ends in .sarif or .sarif.json, in any case.
inline bool is_sarif(std::string_view path) {
  const std::filesystem::path name = path.ends_with(".json") ? std::filesystem::path(path).stem() : path;
  return strcasecmp(name.extension().c_str(), ".sarif") == 0;
}

// Whether it ends in .html or .htm, in any case.
inline bool is_html(std::string_view path) {
  const std::filesystem::path extension = std::filesystem::path(path).extension();
  return strcasecmp(extension.c_str(), ".html") == 0 || strcasecmp(extension.c_str(), ".htm") == 0;
}

}  // namespace refcl
