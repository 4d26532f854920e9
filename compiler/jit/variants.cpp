// Vector code takes two or three times as long to generate as scalar code, and serves only some sizes of group.
// Most launches of a test suite never earn that back, so small ones get it only after scalar code has run for a while.
#include "compiler/jit/variants.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "compiler/vectorize/tile.hpp"

namespace refcl::compiler::jit {
namespace {

constexpr std::uint64_t kLargeLaunch = 4096;  // work-items
constexpr std::uint64_t kShortestRow = 4;
constexpr std::uint64_t kMostRows = 4;

// A program that tries many local sizes gets code for this many, and then code that serves several each.
constexpr unsigned kMostFixedSizes = 4;

// The checks that keep state rely on work-items running one at a time.
bool can_be_wide(const Device& device, const abi::Launch& launch) {
  const unsigned lanes = device.generation.lanes;
  return lanes != 1 && !device.checks.needs_shadows() && !device.checks.divergence && launch.order_seed == 0 &&
         (lanes != 0 || launch.local_size[0] >= kShortestRow);
}

// The largest power of two up to `limit` that divides the size of every group, the last one too.
unsigned multiple(const abi::Launch& launch, int dimension, std::uint64_t limit) {
  return std::uint64_t{1} << std::countr_zero(launch.local_size[dimension] | launch.global_size[dimension] | limit);
}

Specialization wide_for(const abi::Launch& launch, bool fixes_size) {
  constexpr std::uint64_t kLongest = vectorize::kLargestTile;
  Specialization wide{
      .row_length = static_cast<unsigned>(std::bit_ceil(std::min(launch.local_size[0], kLongest))),
      .row_multiple = multiple(launch, 0, kLongest),
      .rows_multiple = multiple(launch, 1, kMostRows),
      .has_small_ids = launch.local_size[0] * launch.local_size[1] * launch.local_size[2] < kSmallIdLimit};
  for (int dimension = 0; dimension < 3; ++dimension) {
    const std::uint64_t size = launch.global_size[dimension];
    wide.has_small_ids &= size < kSmallIdLimit && launch.global_offset[dimension] < kSmallIdLimit - size;
    fixes_size &= launch.group_count[dimension] * launch.local_size[dimension] == size;
  }
  if (fixes_size && wide.has_small_ids) std::ranges::copy(launch.local_size, wide.local_size.begin());
  return wide;
}

}  // namespace

const LoadedKernel* Variants::find(const Specialization& specialization) const {
  for (const Variant* variant = newest_.load(std::memory_order_acquire); variant != nullptr;
       variant = variant->older.get()) {
    if (variant->specialization == specialization) return variant->code.get();
  }
  return nullptr;
}

const LoadedKernel& Variants::find_or_make(const Specialization& specialization, Make make) {
  const std::lock_guard lock(mutex_);
  if (const LoadedKernel* code = find(specialization)) return *code;
  auto variant = std::make_unique<Variant>(Variant{.specialization = specialization, .code = make()});
  variant->fixed_sizes = (owner_ != nullptr ? owner_->fixed_sizes : 0) + (specialization.local_size[0] != 0 ? 1 : 0);
  variant->older = std::move(owner_);
  owner_ = std::move(variant);
  newest_.store(owner_.get(), std::memory_order_release);
  return *owner_->code;
}

Specialization Variants::choose(const Device& device, const Kernel& kernel, const abi::Launch& launch) const {
  if (!can_be_wide(device, launch)) return {};
  const Specialization wide = wide_for(launch, kernel.sees_its_group);
  if (find(wide) != nullptr) return wide;

  const std::uint64_t items = launch.global_size[0] * launch.global_size[1] * launch.global_size[2];
  if (device.generation.lanes == 0 && items < kLargeLaunch) {
    const LoadedKernel* scalar = find({});
    if (scalar == nullptr || !scalar->is_hot()) return {};
  }
  const Variant* newest = newest_.load(std::memory_order_acquire);
  return newest != nullptr && newest->fixed_sizes >= kMostFixedSizes ? wide_for(launch, false) : wide;
}

}  // namespace refcl::compiler::jit
