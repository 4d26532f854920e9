// From the kinds of finding that are wanted to the instrumentation that they need.
#pragma once

#include "compiler/checks.hpp"
#include "support/findings/finding_kind.hpp"

namespace refcl {

constexpr compiler::Checks compiler_checks(FindingKinds kinds) {
  return {.bounds = kinds.has(FindingKind::out_of_bounds),
          .alignment = kinds.has(FindingKind::misaligned),
          .global_accesses = kinds.has(FindingKind::access_flags) || kinds.has(FindingKind::image_misuse) ||
                             kinds.has(FindingKind::aliasing) || kinds.need_footprints(),
          .races = kinds.need_access_history(),
          .divergence = kinds.has(FindingKind::barrier_divergence) || kinds.has(FindingKind::unfinished_copy),
          .initialization = kinds.has(FindingKind::uninitialized),
          .hazards = kinds.has(FindingKind::undefined_result),
          .arguments = kinds.has(FindingKind::invalid_argument)};
}

}  // namespace refcl
