// What generated code and the loop that runs a work-group agree on.
//
// A kernel is cut at its barriers into regions. Region 0 starts at the kernel's entry and every other just after a
// barrier; each ends at whichever barrier or return comes first. So a region has no barrier inside, and work-items
// can go through it in any order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "compiler/abi/group.h"
#include "compiler/abi/long_side.hpp"

namespace refcl::abi {

inline constexpr std::uint32_t kEntryRegion = 0;
inline constexpr std::uint32_t kReturned = 0;  // as a next region, which the entry never is
inline constexpr std::uint32_t kDiverged = UINT32_MAX;

// The work-items with local linear ids in [first, end), at least one, which all wait to enter `region`.
struct Span {
  std::uint64_t first;
  std::uint64_t end;
  std::array<std::uint64_t, 3> first_local_id;
  std::uint32_t region;
};

// Takes the span through its region. Returns the region that they all enter next, or kDiverged if they may differ,
// and then each one's is in refcl_group::next_regions.
//
// `saved` keeps values from one region to the next: first those that are the same in all work-items, then an array
// for each of the others. The first kind is read from `uniforms`, a copy that the caller makes between regions,
// because one work-item writes the next value while another still needs the present one.
using RegionFunction = std::uint32_t(const refcl_group* group, const std::byte* arguments, const std::byte* uniforms,
                                     std::byte* saved, const Span* span);

// The one symbol of a kernel's object code: an array of pointers to RegionFunction, by region.
inline constexpr const char* kRegionTable = "__refcl_regions";

// What a kernel's code needs from whoever runs it. Sizes are in bytes.
struct KernelLayout {
  std::uint64_t alignment = 1;  // the strictest of any variable outside the stack
  std::uint64_t local_variables_size = 0;
  std::uint64_t private_size_per_group = 0;  // variables that one work-item after another can use
  std::uint64_t private_size_per_item = 0;   // variables that live across a barrier; they follow the others
  std::uint64_t uniforms_size = 0;
  std::uint64_t saved_size_per_item = 0;
  std::uint64_t probes_size = 0;             // the flags of coverage probes, which end at refcl_group::local_variables
  std::uint32_t first_sub_group_region = 1;  // those from here on follow sub-group barriers
  std::uint32_t sub_group_size = 0;          // unless 0, each such barrier is a call of sub_group_slots.hpp
  bool may_lose_to_scalar = false;           // it has vector code of which the cost model is not sure
  LongSide long_side = LongSide::neither;
};

}  // namespace refcl::abi
