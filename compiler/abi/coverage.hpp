// How the processes under `refcl cover` tell it what has run.
//
// Each program has two files in one folder, named by its digest. One is its Map, as cache/encoding.hpp writes it. The
// other has a byte for each probe, which all processes map into memory and set to 1. So a process that crashes or is
// killed loses only the work-groups that it was running.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace refcl::abi::coverage {

inline constexpr const char* kMapExtension = ".map";
inline constexpr const char* kFlagsExtension = ".flags";

// There is one at each function's entry, and one on each way out of a branch.
using Probe = std::uint32_t;

struct Place {
  std::uint32_t file = 0;  // an index into Map::files
  std::uint32_t line = 0;
};

struct Line {
  Place place;
  std::vector<Probe> probes;  // it has run if any of these has
};

struct Branch {
  Place place;
  std::uint32_t column = 0;
  std::vector<Probe> ways;  // true and then false; or a switch's cases and then its default
};

struct Function {
  std::string name;
  bool is_kernel = false;
  Place place;
  Probe entry = 0;
  std::vector<Line> lines;
  std::vector<Branch> branches;
  std::vector<std::uint32_t> callees;  // indices into Map::functions
};

struct Map {
  std::vector<std::string> files;  // absolute, unless a source could not be given a file
  std::vector<Function> functions;
  std::uint32_t probe_count = 0;
};

}  // namespace refcl::abi::coverage
