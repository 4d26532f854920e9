#include "cli/cover/merged_coverage.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "compiler/cache/encoding.hpp"
#include "support/exit_status.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;

using abi::coverage::Function;
using abi::coverage::Probe;

std::string bytes_of(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

class Program {
 public:
  explicit Program(const fs::path& path)
      : flags_(bytes_of(fs::path(path).replace_extension(abi::coverage::kFlagsExtension))) {
    if (!compiler::cache::decode(bytes_of(path), map_))
      throw UsageError("the coverage data in '{}' is damaged; run the command again", path.string());
  }

  void add_to(MergedCoverage& merged) const {
    for (const Function& function : map_.functions) {
      const FunctionPlace place{place_of(function.place), function.name};
      merged.functions[place] |= has_run(function.entry);
      for (const abi::coverage::Line& line : function.lines)
        merged.lines[place_of(line.place)] |= std::ranges::any_of(line.probes, [&](Probe p) { return has_run(p); });
      for (const auto& [branch, probes] : branches_of(function)) {
        std::vector<bool>& ways = merged.branches.try_emplace(branch, probes.size()).first->second;
        for (std::size_t way = 0; way < ways.size(); ++way) ways[way] = ways[way] || has_run(probes[way]);
      }
      if (function.is_kernel) add_reached(function, merged.kernels[place]);
    }
  }

 private:
  // A process that was killed as it loaded the program has left no flags.
  bool has_run(Probe probe) const { return probe < flags_.size() && flags_[probe] != 0; }

  SourcePlace place_of(const abi::coverage::Place& place) const { return {map_.files.at(place.file), place.line}; }

  std::map<BranchPlace, std::vector<Probe>> branches_of(const Function& function) const {
    std::map<BranchPlace, std::vector<Probe>> branches;
    for (const abi::coverage::Branch& branch : function.branches) {
      BranchPlace place{place_of(branch.place), branch.column, 0, branch.ways.size()};
      while (!branches.emplace(place, branch.ways).second) ++place.ordinal;
    }
    return branches;
  }

  void add_reached(const Function& entry, MergedCoverage::Kernel& kernel) const {
    std::set<const Function*> seen = {&entry};
    for (std::vector<const Function*> pending = {&entry}; !pending.empty();) {
      const Function& function = *pending.back();
      pending.pop_back();
      for (const abi::coverage::Line& line : function.lines) kernel.lines.insert(place_of(line.place));
      for (const auto& [branch, probes] : branches_of(function)) kernel.branches.insert(branch);
      for (const std::uint32_t callee : function.callees) {
        if (seen.insert(&map_.functions.at(callee)).second) pending.push_back(&map_.functions[callee]);
      }
    }
  }

  abi::coverage::Map map_;
  std::string flags_;
};

}  // namespace

MergedCoverage MergedCoverage::read(const fs::path& folder) {
  MergedCoverage merged;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == abi::coverage::kMapExtension) Program(entry).add_to(merged);
  }
  return merged;
}

}  // namespace refcl::cli
