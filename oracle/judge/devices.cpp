#include "oracle/judge/devices.hpp"

#include <atomic>

#include "runtime/core/context/compiler_checks.hpp"
#include "runtime/core/context/observer.hpp"
#include "runtime/core/graph/command_event.hpp"
#include "runtime/core/graph/queue.hpp"
#include "runtime/profile/profile_text.hpp"
#include "support/guarded.hpp"
#include "support/immortal.hpp"
#include "support/settings/settings.hpp"

namespace refcl::oracle {
namespace {

using Purpose = Devices::Purpose;

// It must take whatever any driver took.
Profile roomy_profile(std::uint64_t sub_group_size) {
  Profile profile = load_profile("cpu");
  for (const Limit& limit : limit_table()) {
    if (limit.key.find("max_") != std::string_view::npos || limit.key.ends_with("_mem_size"))
      profile.*limit.field = limit.most;
  }
  profile.svm_capabilities &= ~CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;  // a recorded pointer must not reach the judge's memory
  profile.max_compute_units = Platform::instance().threads();
  profile.max_work_group_size = kLargestGroup;
  profile.max_work_item_sizes.fill(kLargestGroup);
  profile.max_global_variable_size = std::uint64_t{1} << 30;
  if (sub_group_size != 0) profile.sub_group_size = static_cast<unsigned>(std::min(sub_group_size, kLargestGroup));
  return profile;
}

ReplayDevice make_device(Purpose purpose, std::uint64_t sub_group_size) {
  using enum compiler::Variation;
  FindingKinds kinds = FindingKinds::all();
  if (purpose >= Purpose::vary) {
    kinds = {};
    kinds.add(FindingKind::out_of_bounds);
  }
  compiler::Checks checks = compiler_checks(kinds);
  checks.marks = purpose <= Purpose::check_layout;
  const auto variation =
      std::array{none, layout, none, standard, relaxed, standard, relaxed}[static_cast<std::size_t>(purpose)];
  const bool is_vector_code = purpose == Purpose::screen || purpose >= Purpose::vary_in_tiles;
  const auto tiering = is_vector_code ? compiler::Tiering::vector_at_once : compiler::Tiering::quick_only;
  const unsigned lanes = environment().settings.lanes;
  const unsigned tile_width = purpose >= Purpose::vary_in_tiles && lanes > 3 ? lanes : 0;
  Device& device =
      Platform::instance().add_device(roomy_profile(sub_group_size), checks, variation, tiering, tile_width);
  return {static_cast<cl_device_id>(device.hand_out()), true};
}

// The driver's threads may still finish a command of a job that has ended.
using Shortages = std::shared_ptr<std::atomic<std::uint64_t>>;

const Shortages& own_shortages() {
  thread_local const Shortages shortages = std::make_shared<Shortages::element_type>();
  return shortages;
}

class Shared final : Observer {
 public:
  struct Owner {
    Shortages shortages;
    const Devices::Run* run = nullptr;  // of its latest launch
  };

  Shared() { add_observer(*this); }

  Guarded<std::map<std::pair<Purpose, std::uint64_t>, ReplayDevice>> devices;
  Guarded<std::map<const void*, Owner>> owners;  // by queue

 private:
  Owner owner_of(CommandEvent& event) {
    return owners.with_lock([&](const auto& known) { return known.at(event.queue()->handle()); });
  }

  bool run_launch(CommandEvent& event, KernelCommand& command, Workers& workers) override {
    (*owner_of(event).run)(command, workers);
    return true;
  }
  void call_failed(std::string_view /*function*/, const Failure& failure) override {
    if (is_shortage(failure.code)) ++*own_shortages();
  }
  void finishing(CommandEvent& event, const Command* /*command*/, cl_int status) override {
    if (is_shortage(status)) ++*owner_of(event).shortages;
  }
};

Shared& shared() {
  static Immortal<Shared> instance;
  return *instance;
}

}  // namespace

Devices::Devices() {
  shared();
  own_shortages();  // while there is memory for it
}

ReplayDevice& Devices::get(Purpose purpose, std::uint64_t sub_group_size) {
  const std::pair key(purpose, sub_group_size);
  if (!devices_.contains(key)) {
    shared().devices.with_lock([&](auto& all) {
      if (!all.contains(key)) all.emplace(key, make_device(purpose, sub_group_size));
      const ReplayDevice own = all.at(key).with_own_queue();
      shared().owners.with_lock(
          [&](auto& owners) { owners.insert_or_assign(own.queue(), Shared::Owner{own_shortages()}); });
      devices_.emplace(key, own);
    });
  }
  return devices_.at(key);
}

void Devices::launch(const ReplayDevice& device, CommandReplay& replay, const trace::Sizes& local, const Run& run) {
  shared().owners.with_lock([&](auto& owners) { owners.at(device.queue()).run = &run; });
  replay.run(local);
}

unsigned Devices::threads() {
  shared();
  return Platform::instance().threads();
}

std::uint64_t Devices::shortages() { return *own_shortages(); }

const compiler::Kernel& kernel_of(const CommandReplay& replay) {
  return static_cast<Kernel&>(*Lookup::find(replay.kernel(), Kind::kernel).object).info();
}

Ref<Storage> storage_of(const ReplayDevice& device, const trace::Block& block, const void* handle) {
  if (block.kind == trace::Block::Kind::svm)
    return static_cast<Context&>(*Lookup::find(device.context(), Kind::context).object).svm().find(handle);
  return Ref(&static_cast<Memory&>(*Lookup::find(handle, Kind::memory).object).storage());
}

}  // namespace refcl::oracle
