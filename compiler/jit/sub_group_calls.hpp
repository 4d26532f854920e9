// Does a sub-group call (abi/sub_group_call.h) for work-items that wait at it.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/abi/sub_group_slots.hpp"

namespace refcl::compiler::jit {

// `values` and `arguments` are by sub-group local id, and `active` has such ids in rising order, at least one.
// Replaces each active work-item's value with its result.
void do_sub_group_call(abi::SubGroupOperation operation, std::span<std::uint64_t> values,
                       std::span<const std::uint32_t> arguments, std::span<const std::uint16_t> active);

}  // namespace refcl::compiler::jit
