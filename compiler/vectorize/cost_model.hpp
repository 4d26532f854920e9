// Rough estimates of a function's time, to choose between scalar code and tiles of several sizes.
#pragma once

#include "compiler/vectorize/structure.hpp"

namespace refcl::compiler::vectorize {

struct Cost {
  double cycles;     // for one work-item
  double streaming;  // further cycles that it spends on moving its own data, in any form of code
  double size;       // machine instructions, which is also what decides the time that compiling takes
  unsigned forks;    // branches to a fallback path; some of LLVM's passes take quadratic time in their number
  double stack;      // bytes of values that may have to be spilled at once
};

// What to assume where the data decide: whether guards hold, and how far the trip counts of lanes differ.
enum class Scenario { typical, worst };

class CostModel {
 public:
  // `row_length` is the local size along the lanes, or 0 if it is not known.
  CostModel(const Structure& structure, const Simd& simd, unsigned row_length = 0);

  Cost scalar() const;
  Cost of(const Tile& tile, Scenario scenario = Scenario::typical) const;

 private:
  const Structure& structure_;
  const Simd& simd_;
  const unsigned row_length_;
  llvm::DenseMap<const llvm::BasicBlock*, double> frequencies_;  // runs for each run of the function
};

}  // namespace refcl::compiler::vectorize
