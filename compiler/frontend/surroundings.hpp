// What a compilation has learnt from outside its source, headers, options and device.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/cache/digest.hpp"

namespace refcl::compiler {

// One question about a path on the machine, with all of the answer that can change a compilation's result.
struct FileFact {
  std::string path;  // as Clang gave it, so a relative one follows the working folder
  bool is_opened = false;

  int error = 0;
  int type = 0;
  std::uint64_t size = 0;
  std::uint64_t identity = 0;  // the same for two paths of one file, as `#pragma once` needs to know
  cache::Digest contents;

  bool operator==(const FileFact&) const = default;
};

struct Surroundings {
  std::vector<FileFact> files;  // also those that were looked for in vain
  bool is_complete = true;      // false if the result depends on more, such as the clock
};

// Whether the compilation would meet the same now, and so give the same result.
bool are_unchanged(const Surroundings& surroundings);

}  // namespace refcl::compiler
