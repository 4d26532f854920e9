// From the kinds of finding that are wanted to the instrumentation that they need.
#pragma once

#include "compiler/checks.hpp"
#include "support/findings/finding_kind.hpp"

namespace refcl {

constexpr compiler::Checks compiler_checks(FindingKinds kinds) {
  return {.bounds = kinds.has(FindingKind::out_of_bounds),
          .alignment = kinds.has(FindingKind::misaligned),
          .global_accesses = kinds.has(FindingKind::access_flags) || kinds.need_footprints(),
          .races = kinds.has(FindingKind::data_race),
          .divergence = kinds.has(FindingKind::barrier_divergence),
          .initialization = kinds.has(FindingKind::uninitialized)};
}

}  // namespace refcl
