// How machine code is made from a program. None of it changes what a program may use, or what its binary holds.
#pragma once

namespace refcl::compiler {

// Which form of a kernel's code a launch gets (see Specialization::Form).
enum class Tiering {
  adaptive,    // quick code, until optimized code is likely to earn back the time that it takes to generate
  quick_only,  // always quick code, which runs one work-item at a time
  // These two are for tests, whose launches are too small to get optimized code otherwise.
  scalar_at_once,
  vector_at_once,
};

// Whether kernels pass their inexact results through the hooks of abi/variation.hpp, and with which freedoms.
enum class Variation {
  none,
  layout,  // only what a work-item learns of its sub-groups
  standard,
  relaxed,  // also those of -cl-unsafe-math-optimizations
};

// Which kernels get unoptimized code with debug information.
enum class Debugging {
  on_request,  // those of programs that were built with -g
  always,
  never,
};

struct Generation {
  unsigned x86_level = 0;  // 2, 3 or 4 for x86-64-v2 and so on; 0 for this processor
  Tiering tiering = Tiering::adaptive;
  unsigned tile_width = 0;  // of all vector code; 0 leaves it to the cost model
  Variation variation = Variation::none;
  Debugging debugging = Debugging::on_request;
};

}  // namespace refcl::compiler
