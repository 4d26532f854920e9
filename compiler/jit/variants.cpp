// Fast code takes two or three times as long to generate as quick code, and serves only some sizes of group.
// Most launches of a test suite never earn that back, so small ones get it only after quick code has run for a while.
#include "compiler/jit/variants.hpp"

#include <algorithm>
#include <bit>

#include "compiler/abi/screen.hpp"
#include "compiler/vectorize/tile.hpp"

namespace refcl::compiler::jit {
namespace {

using Form = Specialization::Form;

// Launches with this many work-items, or with loops and this many bytes, get fast code at once. Those that are larger
// by the factor also get scalar code at once, to time against it, if the cost model is unsure.
constexpr std::uint64_t kLargeLaunch = 4096;
constexpr std::uint64_t kLargeData = 256 << 10;
constexpr unsigned kFactorForAutotuning = 16;

// A kernel also gets fast code, or screened code if it is checked, once its launches add up to this many work-items.
// Each level of loops makes them count for more.
constexpr std::uint64_t kMuchWork = 16 * kLargeLaunch;
constexpr unsigned kBitsOfALoop = 4;
constexpr unsigned kDeepestLoop = 3;
// Exact code needs states for every byte of a buffer that it may write. Setting this many takes as long as compiling.
constexpr std::uint64_t kScreenedData = 8 << 20;

// A program that tries many sizes gets code for an exact size this often, and after that code that serves many sizes.
constexpr unsigned kMostExactVariants = 5;

constexpr std::array<std::uint64_t, 2> kLongestSides = {vectorize::kLargestTile, 16};

// A schedule's order relies on work-items running one at a time.
bool must_be_quick(const Device& device, const Kernel& kernel, const abi::Launch& launch) {
  return device.generation.tiering == Tiering::quick_only || launch.order_seed != 0 || is_debugged(device, kernel);
}

std::uint64_t items_in(const abi::Launch& launch) {
  return launch.global_size[0] * launch.global_size[1] * launch.global_size[2];
}

bool is_large(const Kernel& kernel, const abi::Launch& launch, unsigned factor) {
  return items_in(launch) >= factor * kLargeLaunch || (!kernel.max_steps && launch.data_size >= factor * kLargeData);
}

// The judge spends most of its time on generating code, which runs once with marks, and some dozen times if varied.
// Where every launch is screened, exact code seldom runs at all.
bool is_brief_in_judge(const Device& device, const Kernel& kernel, const abi::Launch& launch) {
  constexpr unsigned kFactorForMarks = 16;
  if (device.checks.marks) return !is_large(kernel, launch, kFactorForMarks);
  if (device.generation.tiering == Tiering::vector_at_once) return device.checks.needs_shadows();
  return device.generation.variation != Variation::none && !is_large(kernel, launch, 1);
}

std::uint64_t work_in(const Kernel& kernel, const abi::Launch& launch) {
  const unsigned depth = std::clamp(kernel.loop_depth, kernel.max_steps ? 0U : 1U, kDeepestLoop);
  return std::min(items_in(launch), kFactorForAutotuning * kMuchWork) << (kBitsOfALoop * depth);
}

// A large launch that is unchecked says nothing of the small ones, which may need code for another shape.
std::uint64_t counted_work_in(const Device& device, const Kernel& kernel, const abi::Launch& launch) {
  if (!device.checks.needs_shadows()) return is_large(kernel, launch, 1) ? 0 : work_in(kernel, launch);
  return is_large(kernel, launch, 1) || launch.data_size >= kScreenedData ? kMuchWork : work_in(kernel, launch);
}

Specialization fast_for(const Device& device, const abi::Launch& launch, bool is_exact, bool fixes_size) {
  Specialization fast{.form = device.generation.tiering == Tiering::scalar_at_once ? Form::scalar : Form::vector,
                      .has_small_ids = launch.items_in_group() < kSmallIdLimit,
                      .has_apart_buffers = launch.has_apart_buffers,
                      .has_small_buffers = launch.has_small_buffers,
                      .screens = device.checks.keeps_state()};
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

// The work is counted at the enqueue, since many launches may be waiting before the first has been timed.
bool Variants::is_much_used(unsigned factor) const {
  const Variant* quick = variant_for({});
  return work_.load(std::memory_order_relaxed) >= factor * kMuchWork || (quick != nullptr && quick->code->is_hot());
}

// Whether a launch has shown, or is likely, to earn back the time that fast code takes to generate.
bool Variants::is_worth_effort(const Device& device, const Kernel& kernel, const abi::Launch& launch,
                               unsigned factor) const {
  return device.generation.tiering != Tiering::adaptive || is_large(kernel, launch, factor) || is_much_used(factor);
}

// The code that the launch gets if it is worth the effort.
Specialization Variants::fastest(const Device& device, const Kernel& kernel, const abi::Launch& launch) const {
  const Specialization exact = fast_for(device, launch, true, kernel.sees_its_group);
  const Variant* newest = newest_.load(std::memory_order_acquire);
  const bool has_many = newest != nullptr && newest->number + 1 >= kMostExactVariants;
  return has_many && variant_for(exact) == nullptr ? fast_for(device, launch, false, false) : exact;
}

Specialization Variants::choose(const Device& device, const Kernel& kernel, const abi::Launch& launch) const {
  if (is_brief_in_judge(device, kernel, launch) && variant_for({}) == nullptr) return {.is_unoptimized = true};
  if (must_be_quick(device, kernel, launch) || device.checks.keeps_state()) return {};
  const bool has_exact = variant_for(fast_for(device, launch, true, kernel.sees_its_group)) != nullptr;
  return has_exact || is_worth_effort(device, kernel, launch, 1) ? fastest(device, kernel, launch) : Specialization();
}

std::optional<Specialization> Variants::choose_screened(const Device& device, const Kernel& kernel,
                                                        const abi::Launch& launch) const {
  if (must_be_quick(device, kernel, launch) || !device.checks.needs_shadows() || device.checks.marks ||
      launch.items_in_group() > abi::screen::kLargestGroup) {
    return std::nullopt;
  }
  const bool is_worth_it = device.generation.tiering != Tiering::adaptive || is_much_used(1);
  return is_worth_it ? std::optional(fastest(device, kernel, launch)) : std::nullopt;
}

bool Variants::needs_autotuning(const LoadedKernel& code, const Device& device, const Kernel& kernel,
                                const abi::Launch& launch) const {
  return code.may_lose_to_scalar() && (code.is_hot() || is_worth_effort(device, kernel, launch, kFactorForAutotuning));
}

std::optional<LaunchCode> Variants::find(const Device& device, const Kernel& kernel, const abi::Launch& launch) const {
  if (work_.load(std::memory_order_relaxed) < kFactorForAutotuning * kMuchWork) {
    if (const std::uint64_t work = counted_work_in(device, kernel, launch))
      work_.fetch_add(work, std::memory_order_relaxed);
  }
  const Variant* variant = variant_for(choose(device, kernel, launch));
  if (variant == nullptr) return std::nullopt;
  if (!variant->is_autotuned.load(std::memory_order_acquire) &&
      needs_autotuning(*variant->code, device, kernel, launch))
    return std::nullopt;
  const std::optional<Specialization> screening = choose_screened(device, kernel, launch);
  const Variant* screened = screening ? variant_for(*screening) : nullptr;
  return screening && screened == nullptr ? std::nullopt : std::optional(variant->for_launch(screened));
}

LaunchCode Variants::Variant::for_launch(const Variant* screened) const {
  if (screened != nullptr) return {code.get(), screened->code.get(), screened->code->long_side()};
  if (is_autotuned.load(std::memory_order_acquire)) return {autotuned.get(), nullptr, code->long_side()};
  return {code.get(), nullptr, code->long_side()};
}

Variants::Variant& Variants::find_or_add(const Specialization& specialization, Make make) {
  if (Variant* known = variant_for(specialization)) return *known;
  auto fresh = std::make_unique<Variant>();
  fresh->specialization = specialization;
  fresh->code = make(specialization);
  fresh->number = owner_ != nullptr ? owner_->number + 1 : 0;
  fresh->older = std::exchange(owner_, nullptr);
  owner_ = std::move(fresh);
  newest_.store(owner_.get(), std::memory_order_release);
  return *owner_;
}

LaunchCode Variants::find_or_make(const Device& device, const Kernel& kernel, const abi::Launch& launch, Make make) {
  const std::lock_guard lock(mutex_);
  Specialization specialization = choose(device, kernel, launch);
  Variant& variant = find_or_add(specialization, make);
  if (const std::optional<Specialization> screening = choose_screened(device, kernel, launch))
    return variant.for_launch(&find_or_add(*screening, make));
  if (variant.autotuned == nullptr && needs_autotuning(*variant.code, device, kernel, launch)) {
    specialization.form = Form::scalar;
    variant.scalar_code = make(specialization);
    variant.autotuned = std::make_unique<AutotunedKernel>(*variant.code, *variant.scalar_code);
    variant.is_autotuned.store(true, std::memory_order_release);
  }
  return variant.for_launch(nullptr);
}

}  // namespace refcl::compiler::jit
