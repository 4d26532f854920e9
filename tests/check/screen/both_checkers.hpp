// Runs one launch through the screen and through the exact checker, from the same memory, and compares them.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace refcl::check {

// The kernel is `k(global int* out, global int* in, global int* sums, local int* scratch, int n)`. Each buffer has
// `words` ints, and `scratch` has two for each work-item. `out` has no values, `in` counts from 0 and `sums` is
// cleared.
struct Trial {
  // With `usm_members`, one structure of the three pointers takes the place of the first three arguments.
  enum class Memory { buffers, usm_arguments, usm_members };

  std::string source;
  std::array<std::size_t, 2> global_size = {256, 1};
  std::array<std::size_t, 2> local_size = {64, 1};
  std::size_t words = 1024;
  int n = 4;
  unsigned tile_width = 0;   // 0 for the cost model's choice, 1 for scalar code
  bool is_in_place = false;  // `out` is `in`
  Memory memory = Memory::buffers;
};

struct Verdicts {
  bool screen_passed = false;
  std::vector<std::string> findings;  // the kinds of the exact checker's
};

// The test fails if the screen passes a launch with a finding, if it leaves other results, states or footprints than
// the exact checker does, or if it stops and leaves any change.
Verdicts run_both_checkers(const Trial& trial);

}  // namespace refcl::check
