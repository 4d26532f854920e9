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

  // Shadow memory has the bounds of its object, so whoever keeps any needs them enforced.
  bool needs_bounds() const { return bounds || global_accesses || races || initialization; }
  bool any() const { return needs_bounds() || alignment || divergence; }
};

}  // namespace refcl::compiler
