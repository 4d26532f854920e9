// The coverage of all programs and processes, by the places in the files.
#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/abi/coverage.hpp"

namespace refcl::cli {

struct SourcePlace {
  auto operator<=>(const SourcePlace&) const = default;

  std::string file;
  std::uint32_t line = 0;
};

struct BranchPlace {
  auto operator<=>(const BranchPlace&) const = default;

  SourcePlace place;
  std::uint32_t column = 0;
  std::uint32_t ordinal = 0;  // all branches of a macro have one column
  std::size_t way_count = 0;  // which build options can change
};

struct FunctionPlace {
  auto operator<=>(const FunctionPlace&) const = default;

  SourcePlace place;
  std::string name;
};

// Each value says whether that has run.
struct MergedCoverage {
  // What a kernel and the functions that it calls consist of.
  struct Kernel {
    std::set<SourcePlace> lines;
    std::set<BranchPlace> branches;
  };

  // Reads the files of abi/coverage.hpp. Throws UsageError if one is damaged.
  static MergedCoverage read(const std::filesystem::path& folder);

  std::map<SourcePlace, bool> lines;
  std::map<BranchPlace, std::vector<bool>> branches;
  std::map<FunctionPlace, bool> functions;
  std::map<FunctionPlace, Kernel> kernels;
};

}  // namespace refcl::cli
