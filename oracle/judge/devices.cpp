#include "oracle/judge/devices.hpp"

#include <atomic>

#include "runtime/core/context/compiler_checks.hpp"
#include "runtime/core/context/observer.hpp"
#include "runtime/core/graph/command_event.hpp"
#include "runtime/core/graph/queue.hpp"
#include "runtime/profile/profile_text.hpp"
#include "support/guarded.hpp"
#include "support/immortal.hpp"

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
  const auto variation = std::array{none, layout, none, standard, relaxed}[static_cast<std::size_t>(purpose)];
  const auto tiering = purpose == Purpose::screen ? compiler::Tiering::vector_at_once : compiler::Tiering::quick_only;
  Device& device = Platform::instance().add_device(roomy_profile(sub_group_size), checks, variation, tiering);
  return {static_cast<cl_device_id>(device.hand_out()), true};
}

class Shared final : Observer {
 public:
  Shared() { add_observer(*this); }

  Guarded<std::map<std::pair<Purpose, std::uint64_t>, ReplayDevice>> devices;
  Guarded<std::map<const void*, const Devices::Run*>> runs;  // by queue: that of its latest launch
  std::atomic<std::uint64_t> shortages = 0;

 private:
  bool run_launch(CommandEvent& event, KernelCommand& command, Workers& workers) override {
    (*runs.with_lock([&](const auto& known) { return known.at(event.queue()->handle()); }))(command, workers);
    return true;
  }
  void call_failed(std::string_view /*function*/, const Failure& failure) override { note_outcome(failure.code); }
  void finishing(CommandEvent& /*event*/, const Command* /*command*/, cl_int status) override { note_outcome(status); }

  void note_outcome(cl_int code) {
    if (code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES || code == CL_MEM_OBJECT_ALLOCATION_FAILURE)
      ++shortages;
  }
};

Shared& shared() {
  static Immortal<Shared> instance;
  return *instance;
}

}  // namespace

Devices::Devices() { shared(); }

ReplayDevice& Devices::get(Purpose purpose, std::uint64_t sub_group_size) {
  const std::pair key(purpose, sub_group_size);
  if (!devices_.contains(key)) {
    shared().devices.with_lock([&](auto& all) {
      if (!all.contains(key)) all.emplace(key, make_device(purpose, sub_group_size));
      devices_.emplace(key, all.at(key).with_own_queue());
    });
  }
  return devices_.at(key);
}

void Devices::launch(const ReplayDevice& device, CommandReplay& replay, const trace::Sizes& local, const Run& run) {
  shared().runs.with_lock([&](auto& runs) { runs.insert_or_assign(device.queue(), &run); });
  replay.run(local);
}

unsigned Devices::threads() {
  shared();
  return Platform::instance().threads();
}

std::uint64_t Devices::shortages() { return shared().shortages; }

const compiler::Kernel& kernel_of(const CommandReplay& replay) {
  return static_cast<Kernel&>(*Lookup::find(replay.kernel(), Kind::kernel).object).info();
}

Ref<Storage> storage_of(const ReplayDevice& device, const trace::Block& block, const void* handle) {
  if (block.kind == trace::Block::Kind::svm)
    return static_cast<Context&>(*Lookup::find(device.context(), Kind::context).object).svm().find(handle);
  return Ref(&static_cast<Memory&>(*Lookup::find(handle, Kind::memory).object).storage());
}

}  // namespace refcl::oracle
