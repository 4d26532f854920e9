// Markers on results that the specification leaves open for some operands.
//
// A marker is a call that returns its first argument. Its second says, lane by lane, whether the result is open. They
// go in before refcl gives each operation one result, which would hide that, and `instrument_values` takes them out.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

#include "compiler/abi/check_tables.hpp"
#include "compiler/abi/marks.hpp"
#include "compiler/checks.hpp"

namespace refcl::compiler::instrument {

struct Marker {
  // Every index can overflow, and few programs discard an overflow. So a screen does not wait to see if one matters.
  bool stops_at_once(const Checks& checks) const {
    return checks.screens && hazard == abi::check::HazardKind::signed_overflow;
  }
  bool gives_cause(const Checks& checks) const { return checks.hazards && hazard && !stops_at_once(checks); }

  llvm::Value* value;
  llvm::Value* is_open;
  abi::check::Marks marks;
  std::optional<abi::check::HazardKind> hazard;  // if it is worth a warning
};

// On a function of the program's, as Clang made it.
void mark_hazards(llvm::Function& function, const Checks& checks);

std::optional<Marker> as_marker(const llvm::Value& value);

// Whether the instruction only helps to compute a marker's condition.
bool is_marker_condition(const llvm::Value& value);

}  // namespace refcl::compiler::instrument
