// Fast code takes two or three times as long to generate as quick code, and serves only some sizes of group.
// Most launches of a test suite never earn that back, so small ones get it only after quick code has run for a while.
#include "compiler/jit/variants.hpp"

#include <algorithm>
#include <bit>

#include "compiler/vectorize/tile.hpp"

namespace refcl::compiler::jit {
namespace {

using Form = Specialization::Form;

// Launches with this many work-items, or with loops and this many bytes, get fast code at once. Those that are larger
// by the factor also get scalar code at once, to time against it, if the cost model is unsure.
constexpr std::uint64_t kLargeLaunch = 4096;
constexpr std::uint64_t kLargeData = 256 << 10;
constexpr unsigned kFactorForAutotuning = 16;

// A program that tries many sizes gets code for an exact size this often, and after that code that serves many sizes.
constexpr unsigned kMostExactVariants = 5;

constexpr std::array<std::uint64_t, 2> kLongestSides = {vectorize::kLargestTile, 16};

// The checks that keep state, and a schedule's order, rely on work-items running one at a time.
bool must_be_quick(const Device& device, const abi::Launch& launch) {
  return device.generation.tiering == Tiering::quick_only || device.checks.needs_shadows() ||
         device.checks.divergence || device.checks.arguments || launch.order_seed != 0;
}

std::uint64_t items_in(const abi::Launch& launch) {
  return launch.global_size[0] * launch.global_size[1] * launch.global_size[2];
}

Specialization fast_for(const abi::Launch& launch, Form form, bool is_exact, bool fixes_size) {
  Specialization fast{.form = form, .has_small_ids = launch.items_in_group() < kSmallIdLimit};
  for (int dimension = 0; dimension < (is_exact ? 2 : 1); ++dimension) {
    const std::uint64_t size = launch.local_size[dimension];
    const std::uint64_t limit = kLongestSides[dimension];
    fast.sides[dimension] = {
        .length = static_cast<unsigned>(std::bit_ceil(std::min(size, limit))),
        .multiple = is_exact ? 1U << std::countr_zero(size | launch.global_size[dimension] | limit) : 1};
  }
  for (int dimension = 0; dimension < 3; ++dimension) {
    const std::uint64_t size = launch.global_size[dimension];
    fast.has_small_ids &= size < kSmallIdLimit && launch.global_offset[dimension] < kSmallIdLimit - size;
    fixes_size &= launch.group_count[dimension] * launch.local_size[dimension] == size;
  }
  if (is_exact && fixes_size && fast.has_small_ids) std::ranges::copy(launch.local_size, fast.local_size.begin());
  return fast;
}

}  // namespace

Variants::Variant* Variants::variant_for(const Specialization& specialization) const {
  Variant* variant = newest_.load(std::memory_order_acquire);
  while (variant != nullptr && variant->specialization != specialization) variant = variant->older.get();
  return variant;
}

// Whether a launch has shown, or is likely, to earn back the time that fast code takes to generate.
bool Variants::is_worth_effort(const Device& device, const Kernel& kernel, const abi::Launch& launch,
                               unsigned factor) const {
  if (device.generation.tiering != Tiering::adaptive || items_in(launch) >= factor * kLargeLaunch) return true;
  if (!kernel.max_steps && launch.data_size >= factor * kLargeData) return true;
  const Variant* quick = variant_for({});
  return quick != nullptr && quick->code->is_hot();
}

Specialization Variants::choose(const Device& device, const Kernel& kernel, const abi::Launch& launch) const {
  if (must_be_quick(device, launch) || is_debugged(device, kernel)) return {};
  const Form form = device.generation.tiering == Tiering::scalar_at_once ? Form::scalar : Form::vector;
  const Specialization exact = fast_for(launch, form, true, kernel.sees_its_group);
  if (variant_for(exact) != nullptr) return exact;
  if (!is_worth_effort(device, kernel, launch, 1)) return {};
  const Variant* newest = newest_.load(std::memory_order_acquire);
  return newest != nullptr && newest->number + 1 >= kMostExactVariants ? fast_for(launch, form, false, false) : exact;
}

bool Variants::needs_autotuning(const LoadedKernel& code, const Device& device, const Kernel& kernel,
                                const abi::Launch& launch) const {
  return code.may_lose_to_scalar() && (code.is_hot() || is_worth_effort(device, kernel, launch, kFactorForAutotuning));
}

const KernelCode* Variants::find(const Device& device, const Kernel& kernel, const abi::Launch& launch) const {
  const Variant* variant = variant_for(choose(device, kernel, launch));
  if (variant == nullptr) return nullptr;
  if (variant->is_autotuned.load(std::memory_order_acquire)) return variant->autotuned.get();
  return needs_autotuning(*variant->code, device, kernel, launch) ? nullptr : variant->code.get();
}

const KernelCode& Variants::find_or_make(const Device& device, const Kernel& kernel, const abi::Launch& launch,
                                         Make make) {
  const std::lock_guard lock(mutex_);
  Specialization specialization = choose(device, kernel, launch);
  Variant* variant = variant_for(specialization);
  if (variant == nullptr) {
    auto fresh = std::make_unique<Variant>();
    fresh->specialization = specialization;
    fresh->code = make(specialization);
    fresh->number = owner_ != nullptr ? owner_->number + 1 : 0;
    fresh->older = std::exchange(owner_, nullptr);
    owner_ = std::move(fresh);
    variant = owner_.get();
    newest_.store(variant, std::memory_order_release);
  }
  if (!needs_autotuning(*variant->code, device, kernel, launch) && variant->autotuned == nullptr) return *variant->code;
  if (variant->autotuned == nullptr) {
    specialization.form = Form::scalar;
    variant->scalar_code = make(specialization);
    variant->autotuned = std::make_unique<AutotunedKernel>(*variant->code, *variant->scalar_code);
    variant->is_autotuned.store(true, std::memory_order_release);
  }
  return *variant->autotuned;
}

}  // namespace refcl::compiler::jit
