// Runs work-items as coroutines, each on its own stack: the host's side of abi/work_item.hpp.
#include <ucontext.h>

#include <memory>

#include "compiler/abi/work_item.hpp"

namespace refcl::abi {
namespace {

// It lies at the top of its stack.
struct Coroutine {
  WorkItem item;
  WorkItemFunction* function;
  const std::byte* arguments;
  std::uint32_t next_region = kReturned;
  ucontext_t own = {};
  ucontext_t caller = {};
};

thread_local Coroutine* current = nullptr;

WorkItem describe(const refcl_group& group, std::uint64_t linear_id) {
  WorkItem item = {.global_id = {}, .local_id = {}, .group_id = {}, .linear_id = linear_id, .group = &group};
  for (int dimension = 0; dimension < 3; ++dimension) {
    item.local_id[dimension] = linear_id % group.local_size[dimension];
    item.global_id[dimension] = group.first_global_id[dimension] + item.local_id[dimension];
    item.group_id[dimension] = group.id[dimension];
    linear_id /= group.local_size[dimension];
  }
  return item;
}

void run_current() {
  Coroutine& coroutine = *current;
  coroutine.function(coroutine.item.group, coroutine.arguments);
  coroutine.next_region = kReturned;
}

// A backtrace ends here.
void start_on_own_stack() {
  asm volatile(".cfi_undefined rip");
  run_current();
}

void prepare_stack(Coroutine& coroutine, std::byte* bottom) {
  getcontext(&coroutine.own);
  coroutine.own.uc_stack.ss_sp = bottom;
  coroutine.own.uc_stack.ss_size = reinterpret_cast<std::byte*>(&coroutine) - bottom;
  coroutine.own.uc_link = &coroutine.caller;
  makecontext(&coroutine.own, start_on_own_stack, 0);
}

}  // namespace

std::uint32_t run_work_items(const refcl_group* group, const std::byte* arguments, const Span* span,
                             WorkItemFunction* function, std::uint64_t stack_size,
                             std::uint64_t stack_stride) noexcept {
  auto* const next_regions = reinterpret_cast<std::uint32_t*>(group->next_regions);
  bool all_agree = true;
  for (std::uint64_t index = span->first; index < span->end; ++index) {
    if (stack_size == 0) {
      Coroutine plain{describe(*group, index), function, arguments};
      current = &plain;
      run_current();
      next_regions[index] = kReturned;
    } else {
      std::byte* const bottom = reinterpret_cast<std::byte*>(group->private_memory) + index * stack_stride;
      current = reinterpret_cast<Coroutine*>(bottom + stack_size) - 1;
      if (span->region == kEntryRegion)
        prepare_stack(*std::construct_at(current, Coroutine{describe(*group, index), function, arguments}), bottom);
      swapcontext(&current->caller, &current->own);
      next_regions[index] = current->next_region;
    }
    current = nullptr;
    all_agree = all_agree && next_regions[index] == next_regions[span->first];
  }
  return all_agree ? next_regions[span->first] : kDiverged;
}

const WorkItem* current_work_item() noexcept { return &current->item; }

void wait_for_region(std::uint32_t region) noexcept {
  current->next_region = region;
  swapcontext(&current->own, &current->caller);
}

}  // namespace refcl::abi
