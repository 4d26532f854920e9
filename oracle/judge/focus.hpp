// Narrows an experiment to the work-items that write the elements which are still in question.
//
// The checker has found no race, and the kernel has no atomics, so the other work-items cannot change those elements. A
// run in which only some work-items use a freedom is as legal as one in which all do.
#pragma once

#include <optional>

#include "compiler/abi/launch.hpp"
#include "oracle/judge/runs.hpp"

namespace refcl::oracle {

// A unit is a work-group, or a single work-item if the kernel never looks at its group. Both are numbered with
// dimension 0 fastest.
struct Focus {
  bool is_by_item = false;
  std::vector<std::uint64_t> units;  // ascending
  std::vector<Runs> bytes;           // by block: all their writers are among the units
};

class Writers {
 public:
  Writers() = default;
  Writers(const abi::Launch& launch, bool is_by_item) : launch_(launch), is_by_item_(is_by_item) {}

  void add(std::size_t block, std::uint64_t begin, std::uint64_t end, std::uint64_t group, std::uint32_t item);

  std::uint64_t units_in_launch() const;

  // Nothing if one of the bytes has no known writer.
  std::optional<Focus> focus_on(std::vector<Runs> bytes) const;

 private:
  struct Write {
    std::size_t block;
    Runs::Run bytes;
    std::uint64_t unit;
  };

  std::uint64_t global_linear_id(std::uint64_t group, std::uint32_t item) const;

  abi::Launch launch_ = {};
  bool is_by_item_ = false;
  std::vector<Write> writes_;
  bool is_full_ = false;
};

}  // namespace refcl::oracle
