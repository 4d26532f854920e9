// A set of bytes, as sorted runs. It takes memory by its number of runs, however high the offsets in a trace are.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "oracle/trace/model.hpp"

namespace refcl::oracle {

class Runs {
 public:
  struct Run {
    bool operator==(const Run&) const = default;

    std::uint64_t begin;
    std::uint64_t end;
  };

  Runs() = default;
  Runs(std::uint64_t begin, std::uint64_t end) { append(begin, end); }

  // Only the rows that touch [begin, end) are visited.
  static Runs of(const trace::Box& box, std::uint64_t begin, std::uint64_t end);

  static Runs of(std::vector<Run> unsorted);

  // No run so far begins after this one.
  void append(std::uint64_t begin, std::uint64_t end);

  bool empty() const { return runs_.empty(); }
  const std::vector<Run>& runs() const { return runs_; }
  std::span<const Run> touching(std::uint64_t begin, std::uint64_t end) const;
  std::uint64_t bytes() const;

  bool operator==(const Runs&) const = default;
  Runs operator|(const Runs& other) const;
  Runs operator&(const Runs& other) const;
  Runs operator-(const Runs& other) const;

  // The sum wraps, so that this moves down too.
  Runs moved_by(std::uint64_t offset) const;

 private:
  std::vector<Run> runs_;  // with gaps between them
};

}  // namespace refcl::oracle
