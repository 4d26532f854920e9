// Where a work-item leaves a sub-group call (sub_group_call.h) for the group's scheduler, and finds the result.
#pragma once

#include <cstdint>

#include "compiler/abi/sub_group_call.h"

namespace refcl::abi {

// The judge imitates drivers whose sub-groups are as large as a work-group.
inline constexpr unsigned kLargestSubGroup = 8192;

// The parts of a REFCL_SUB_GROUP_OPERATION.
struct SubGroupOperation {
  explicit SubGroupOperation(std::uint32_t code)
      : action(static_cast<refcl_sub_group_action>(code & 0xff)),
        combiner(static_cast<refcl_combiner>(code >> 8 & 0xff)),
        kind(static_cast<refcl_number_kind>(code >> 16 & 0xff)),
        size(code >> 24) {}

  refcl_sub_group_action action;
  refcl_combiner combiner;
  refcl_number_kind kind;
  unsigned size;
};

// Arrays by local linear id, which follow those of the work-group functions. These are their offsets from
// refcl_group::exchange_slots, in units of the group's capacity.
inline constexpr std::uint64_t kValueSlots = 16;  // of 64 bits; the others have 32
inline constexpr std::uint64_t kArgumentSlots = 24;
inline constexpr std::uint64_t kOperationSlots = 28;
inline constexpr std::uint64_t kPositionSlots = 32;  // see passes/sub_groups/order_waits.cpp
inline constexpr std::uint64_t kSlotsEnd = 36;

}  // namespace refcl::abi
