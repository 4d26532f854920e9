// Divides up scratch storage, and describes one work-group after another to the scheduler.
#include "compiler/jit/loaded_kernel.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <utility>

#include "compiler/abi/check.hpp"
#include "compiler/abi/screen.hpp"
#include "compiler/abi/sub_group_slots.hpp"
#include "compiler/jit/group_scheduler.hpp"

namespace refcl::compiler::jit {
namespace {

std::uint64_t round_up(std::uint64_t value, std::uint64_t power_of_two) {
  return (value + power_of_two - 1) & ~(power_of_two - 1);
}

// The offset of each part of scratch storage from the local variables, before which lie only the flags of probes.
struct ScratchLayout {
  ScratchLayout(const abi::KernelLayout& kernel, const abi::Launch& launch)
      : alignment(std::max<std::uint64_t>(kernel.alignment, abi::kAlignment)),
        before(round_up(kernel.probes_size, alignment)) {
    const auto add = [this](std::uint64_t bytes) { return std::exchange(size, round_up(size + bytes, alignment)); };
    const std::uint64_t items = launch.items_in_group();
    add(kernel.local_variables_size);
    local_arguments = add(launch.local_arguments_size);
    exchange_slots = add(items * abi::kSlotsEnd);
    next_regions = add(items * sizeof(std::uint32_t));
    uniforms = add(kernel.uniforms_size);
    saved = add(kernel.uniforms_size + items * kernel.saved_size_per_item);
    const std::uint64_t private_size = kernel.private_size_per_group + items * kernel.private_size_per_item;
    private_memory = add(private_size + 1);  // one past its end is in scratch too, and so in no buffer
    private_end = private_memory + private_size;
  }

  std::uint64_t alignment;
  std::uint64_t before;
  std::uint64_t size = 0;
  std::uint64_t local_arguments;
  std::uint64_t exchange_slots;
  std::uint64_t next_regions;
  std::uint64_t uniforms;
  std::uint64_t saved;
  std::uint64_t private_memory;
  std::uint64_t private_end;
};

void describe_launch(refcl_group& group, const abi::Launch& launch) {
  std::ranges::copy(launch.global_offset, group.global_offset);
  std::ranges::copy(launch.global_size, group.global_size);
  std::ranges::copy(launch.local_size, group.enqueued_local_size);
  std::ranges::copy(launch.group_count, group.group_count);
  group.work_dim = launch.work_dim;
  group.capacity = launch.items_in_group();
}

void describe_scratch(refcl_group& group, const ScratchLayout& scratch, std::uintptr_t base) {
  group.local_variables = base;
  group.local_arguments = base + scratch.local_arguments;
  group.local_end = base + scratch.exchange_slots;
  group.exchange_slots = base + scratch.exchange_slots;
  group.next_regions = base + scratch.next_regions;
  group.private_memory = base + scratch.private_memory;
  group.private_end = base + scratch.private_end;
}

void set_id(refcl_group& group, int dimension, std::uint64_t id) {
  const std::uint64_t before = id * group.enqueued_local_size[dimension];
  group.id[dimension] = id;
  group.first_global_id[dimension] = group.global_offset[dimension] + before;
  group.local_size[dimension] = std::min(group.enqueued_local_size[dimension], group.global_size[dimension] - before);
}

void go_to(refcl_group& group, std::uint64_t index) {
  for (int dimension = 0; dimension < 3; ++dimension) {
    set_id(group, dimension, index % group.group_count[dimension]);
    index /= group.group_count[dimension];
  }
}

void go_to_next(refcl_group& group) {
  for (int dimension = 0; dimension < 3; ++dimension) {
    const std::uint64_t next = group.id[dimension] + 1;
    if (next < group.group_count[dimension]) return set_id(group, dimension, next);
    set_id(group, dimension, 0);
  }
}

}  // namespace

LoadedKernel::LoadedKernel(std::unique_ptr<LoadedObject> object, const abi::KernelLayout& layout,
                           std::optional<abi::check::Tables> check_tables, std::vector<abi::coverage::Probe> probes,
                           const coverage::ProbeFlags* flags)
    : object_(std::move(object)),
      regions_(static_cast<abi::RegionFunction* const*>(object_->find(abi::kRegionTable))),
      layout_(layout),
      check_tables_(std::move(check_tables)),
      probes_(std::move(probes)),
      flags_(flags) {
  if (!check_tables_) return;
  const auto* address = static_cast<const std::uint64_t*>(object_->find(abi::check::kAddressTable));
  for (abi::check::Variable& variable : check_tables_->variables) {
    if (variable.space != abi::check::Space::private_memory) variable.address = *address++;
  }
}

std::size_t LoadedKernel::scratch_size(const abi::Launch& launch) const noexcept {
  const ScratchLayout scratch(layout_, launch);
  return scratch.before + scratch.size + (scratch.alignment - abi::kAlignment);
}

bool LoadedKernel::is_hot() const {
  constexpr std::chrono::milliseconds kHot(2);
  return std::chrono::nanoseconds(nanoseconds_.load(std::memory_order_relaxed)) >= kHot;
}

void LoadedKernel::run(const abi::Launch& launch, const abi::GroupRange& range) const noexcept {
  if (is_hot()) return run_groups(launch, range);
  const auto start = std::chrono::steady_clock::now();
  run_groups(launch, range);
  nanoseconds_.fetch_add(std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count(),
                         std::memory_order_relaxed);
}

void LoadedKernel::run_groups(const abi::Launch& launch, const abi::GroupRange& range) const noexcept {
  if (range.first_group >= range.end_group) return;
  const ScratchLayout scratch(layout_, launch);
  const std::uintptr_t base =
      round_up(reinterpret_cast<std::uintptr_t>(range.scratch), scratch.alignment) + scratch.before;
  auto* const memory = reinterpret_cast<std::byte*>(base);

  refcl_group group;
  describe_launch(group, launch);
  describe_scratch(group, scratch, base);
  group.stack_end = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  group.stack_begin = group.stack_end - abi::kStackSize;
  group.output = reinterpret_cast<std::uintptr_t>(range.output);
  group.checker = range.screen != nullptr ? reinterpret_cast<std::uintptr_t>(range.screen)
                                          : reinterpret_cast<std::uintptr_t>(range.checker);

  const GroupScheduler scheduler{.regions = regions_,
                                 .layout = layout_,
                                 .group = group,
                                 .arguments = launch.arguments,
                                 .uniforms = memory + scratch.uniforms,
                                 .saved = memory + scratch.saved,
                                 .order_seed = launch.order_seed};
  const int local_byte = launch.order_seed != 0 ? static_cast<int>(1 + launch.order_seed % 255) : 0;
  const std::size_t local_size = scratch.exchange_slots;
  std::byte* const own_flags = memory - probes_.size();
  std::fill(own_flags, memory, std::byte{0});
  go_to(group, range.first_group);
  if (range.running != nullptr) *range.running = &group;
  for (std::uint64_t index = range.first_group; index < range.end_group; ++index, go_to_next(group)) {
    if (local_size != 0) std::memset(memory, local_byte, local_size);
    if (range.checker != nullptr) {
      group.checked_objects = reinterpret_cast<std::uintptr_t>(range.checker->begin_group(group));
    }
    if (range.screen != nullptr) range.screen->begin_group(group);
    scheduler.run();
    if (range.screen != nullptr) range.screen->end_group();
    if (range.checker != nullptr) range.checker->end_group();
  }
  if (range.running != nullptr) *range.running = nullptr;
  if (!probes_.empty()) flags_->merge(probes_, own_flags);
}

}  // namespace refcl::compiler::jit
