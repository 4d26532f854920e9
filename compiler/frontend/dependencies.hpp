// What a compilation depends on besides its source, headers, options and device. The cache checks it before reuse.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/cache/digest.hpp"

namespace refcl::compiler {

// One look-up of a path on the machine, with all that it found which can change a compilation's result.
struct FileDependency {
  std::string path;  // as Clang gave it, so a relative one follows the working folder
  bool is_opened = false;

  int error = 0;
  int type = 0;
  std::uint64_t size = 0;
  std::uint64_t identity = 0;  // the same for two paths of one file, as `#pragma once` needs to know
  cache::Digest contents;

  bool operator==(const FileDependency&) const = default;
};

struct Dependencies {
  std::vector<FileDependency> files;  // also those that were not found
  bool is_complete = true;            // false if the result depends on more, such as the clock
};

// Whether each look-up finds the same now, so that compiling again would give the same result.
bool are_unchanged(const Dependencies& dependencies);

}  // namespace refcl::compiler
