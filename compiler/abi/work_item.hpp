// What code for a debugger and the loop that runs it agree on.
//
// Such code is not cut into regions. Its functions stay as they were written, and a barrier is a call that returns
// when the work-item may go on. So each work-item has a stack of its own, and a debugger sees ordinary frames.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "compiler/abi/region.hpp"

namespace refcl::abi {

struct WorkItem {
  // A debugger shows these three.
  std::array<std::uint64_t, 3> global_id;
  std::array<std::uint64_t, 3> local_id;
  std::array<std::uint64_t, 3> group_id;

  std::uint64_t linear_id;
  const refcl_group* group;
};

// To the group's scheduler, there are only these regions after the entry.
inline constexpr std::uint32_t kAfterWorkGroupBarrier = 1;
inline constexpr std::uint32_t kAfterSubGroupBarrier = 2;

// Runs the kernel for the current work-item.
using WorkItemFunction = void(const refcl_group* group, const std::byte* arguments);

// Generated code calls these as __refcl_NAME.

// Acts as a RegionFunction. The stacks are in refcl_group::private_memory, `stack_stride` bytes apart. With a size of
// 0, the thread's own stack serves.
std::uint32_t run_work_items(const refcl_group* group, const std::byte* arguments, const Span* span,
                             WorkItemFunction* function, std::uint64_t stack_size, std::uint64_t stack_stride) noexcept;
const WorkItem* current_work_item() noexcept;
void wait_for_region(std::uint32_t region) noexcept;

}  // namespace refcl::abi
