// What kernels are instrumented for.
#pragma once

namespace refcl::compiler {

struct Checks {
  bool bounds = false;
  bool alignment = false;
  bool global_accesses = false;  // each access to global memory is made known to the checker
  bool races = false;
  bool divergence = false;
  bool initialization = false;
  bool hazards = false;    // results that the specification leaves undefined
  bool arguments = false;  // of barriers, collective functions, asynchronous copies and atomic functions
  bool marks = false;      // see abi/marks.hpp
  bool screens = false;    // the others only stop the kernel: see abi/screen.hpp

  bool needs_causes() const { return initialization || hazards; }
  bool needs_states() const { return needs_causes() || marks; }
  bool needs_shadows() const { return global_accesses || races || needs_states(); }
  // Shadow memory has the bounds of its object, so whoever keeps any needs them enforced.
  bool needs_bounds() const { return bounds || needs_shadows(); }
  // The checks that keep state rely on work-items running one at a time, unless they only screen.
  bool keeps_state() const { return needs_shadows() || divergence || arguments; }
  bool any() const { return needs_bounds() || alignment || divergence || arguments; }
  // The bytes to leave free after a variable or a local argument. A pointer read from memory is known only by its
  // address, so the end of one object must not be the start of another.
  unsigned gap() const { return any() ? 1 : 0; }
};

}  // namespace refcl::compiler
