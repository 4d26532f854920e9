#include "runtime/core/context/platform.hpp"

#include <algorithm>

#include "runtime/core/context/compiler_checks.hpp"
#include "runtime/profile/profile_text.hpp"
#include "support/error.hpp"
#include "support/host.hpp"
#include "support/immortal.hpp"
#include "support/log.hpp"
#include "support/settings/settings.hpp"

namespace refcl {
namespace {

// _REFCL_LANES, which is for tests: 1 to 3 choose a tiering, and a larger number is the width of all tiles.
compiler::Generation tiers_for(const Settings& settings) {
  using enum compiler::Tiering;
  // The schedules that decide the order of work-items need them to run one at a time.
  if (settings.schedule == ScheduleKind::serial || settings.schedule == ScheduleKind::random)
    return {.x86_level = settings.x86_level, .tiering = quick_only};
  constexpr std::array kTierings = {adaptive, quick_only, scalar_at_once, vector_at_once};
  if (settings.lanes < kTierings.size()) return {.x86_level = settings.x86_level, .tiering = kTierings[settings.lanes]};
  return {.x86_level = settings.x86_level, .tiering = vector_at_once, .tile_width = settings.lanes};
}

// Consecutive seeds take the sizes in turn. One size holds for the whole process, so that all queries agree with it.
void vary_sub_group_size(Profile& profile, std::uint64_t seed) {
  const std::size_t turn = seed % (profile.other_sub_group_sizes.size() + 1);
  if (turn != 0) std::swap(profile.sub_group_size, profile.other_sub_group_sizes[turn - 1]);
}

std::vector<compiler::Macro> macros_of(const Profile& profile) {
  std::vector<compiler::Macro> macros;
  macros.reserve(profile.macros.size());
  for (const auto& [name, definition] : profile.macros) macros.push_back({name, definition});
  return macros;
}

compiler::Generation generation_for(const Settings& settings) {
  compiler::Generation generation = tiers_for(settings);
  if (settings.debugs) generation.debugging = compiler::Debugging::always;
  return generation;
}

}  // namespace

Device::Device(Profile profile, unsigned index, compiler::Checks checks, compiler::Generation generation)
    : Object(Kind::device),
      profile_(std::move(profile)),
      for_compiler_{.opencl_version = profile_.version,
                    .language_versions = profile_.opencl_c_all_versions,
                    .extensions = profile_.extensions,
                    .features = profile_.opencl_c_features,
                    .sub_group_size = profile_.sub_group_size,
                    .lock_step = profile_.lock_step,
                    .max_global_variable_size = profile_.max_global_variable_size,
                    .macros = macros_of(profile_),
                    .ignored_options = profile_.build_options,
                    .flushes_denormals = profile_.flushes_denormals,
                    .checks = checks,
                    .poisons_private_memory = environment().settings.schedule == ScheduleKind::random,
                    .generation = generation},
      index_(index) {
  reserve_handle();
}

Device::Claim::Claim(Device& device, std::uint64_t bytes) : device_(device), bytes_(bytes) {
  const std::uint64_t total = device.profile_.global_mem_size;
  std::uint64_t used = device.memory_in_use_;
  do {
    require(bytes <= total - used, CL_MEM_OBJECT_ALLOCATION_FAILURE,
            "{} bytes are needed, and {} of the device's {} are in use", bytes, used, total);
  } while (!device.memory_in_use_.compare_exchange_weak(used, used + bytes));
}

Platform& Platform::instance() {
  static Immortal<Platform> instance;
  return *instance;
}

Platform::Platform() : Object(Kind::platform) {
  reserve_handle();
  if (!environment().errors.empty()) return;

  const Settings& settings = environment().settings;
  const HostShare host = host_share();
  threads_ = settings.threads != 0 ? settings.threads : settings.debugs ? 1 : host.cpus;
  if (settings.schedule == ScheduleKind::serial || settings.schedule == ScheduleKind::random) threads_ = 1;
  std::vector<Profile> profiles;
  try {
    std::ranges::transform(settings.devices, std::back_inserter(profiles), load_profile);
  } catch (const std::runtime_error& error) {
    print_message(fmt::format("error: REFCL_DEVICE: {}", error.what()));
    return;
  }
  const Profile& first = profiles.front();
  const unsigned named_version = version_in(first.platform_version, "OpenCL");
  version_ = std::max(named_version, std::ranges::max(profiles, {}, &Profile::version).version);
  name_ = first.platform_name;
  vendor_ = first.platform_vendor;
  if (named_version == version_) version_text_ = first.platform_version;
  for (Profile& profile : profiles) {
    fit_to_host(profile, host.memory);
    if (settings.schedule == ScheduleKind::random) vary_sub_group_size(profile, settings.seed);
    if (profile.max_compute_units == 0) profile.max_compute_units = threads_;
    devices_.push_back(make_ref<Device>(std::move(profile), static_cast<unsigned>(devices_.size()),
                                        compiler_checks(settings.check), generation_for(settings))
                           .leak());
  }
}

std::vector<std::string> Platform::extensions() const {
  if (devices_.empty()) return {"cl_khr_icd"};
  std::vector<std::string> names = devices_.front()->profile().extensions;
  for (const Device* device : devices_)
    std::erase_if(names, [&](const std::string& name) { return !device->profile().has_extension(name); });
  return names;
}

Device& Platform::add_device(Profile profile, compiler::Checks checks, compiler::Variation variation,
                             compiler::Tiering tiering, unsigned tile_width) {
  const compiler::Generation generation = {.x86_level = environment().settings.x86_level,
                                           .tiering = tiering,
                                           .tile_width = tile_width,
                                           .variation = variation,
                                           .debugging = compiler::Debugging::never};
  // Every call reads it, and the judge adds devices of one version while its other jobs make calls.
  if (profile.version > version_) version_ = profile.version;  // NOLINT(readability-use-std-min-max)
  return *devices_.emplace_back(
      make_ref<Device>(std::move(profile), static_cast<unsigned>(devices_.size()), checks, generation).leak());
}

}  // namespace refcl
