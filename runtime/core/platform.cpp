#include "runtime/core/platform.hpp"

#include "runtime/base/host.hpp"
#include "runtime/base/immortal.hpp"
#include "runtime/base/settings.hpp"
#include "runtime/core/compiler_checks.hpp"

namespace refcl {

Device::Device(Profile profile, unsigned index)
    : Object(Kind::device),
      profile_(std::move(profile)),
      for_compiler_{.language_versions = profile_.opencl_c_all_versions,
                    .extensions = profile_.extensions,
                    .features = profile_.opencl_c_features,
                    .sub_group_size = profile_.sub_group_size,
                    .max_global_variable_size = profile_.max_global_variable_size,
                    .checks = compiler_checks(environment().settings.check)},
      index_(index) {
  reserve_handle();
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
  threads_ = settings.threads != 0 ? settings.threads : host.cpus;
  if (settings.schedule == ScheduleKind::serial || settings.schedule == ScheduleKind::random) threads_ = 1;
  Profile profile = built_in_profile(settings.device);
  fit_to_host(profile, host.memory);
  devices_.push_back(make_ref<Device>(std::move(profile), 0).leak());
}

}  // namespace refcl
