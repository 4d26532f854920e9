#include "runtime/check/launch/kernel_checker.hpp"

#include "runtime/check/kernel/byte_states.hpp"
#include "runtime/check/kernel/group_checker.hpp"
#include "runtime/check/screen/screened_launch.hpp"
#include "runtime/exec/kernel_output.hpp"
#include "runtime/exec/run_kernel.hpp"
#include "support/error.hpp"
#include "support/host.hpp"

namespace refcl::check {
namespace {

// Instrumented code that brings a checker for each range of groups.
class CheckedCode final : public compiler::KernelCode {
 public:
  explicit CheckedCode(kernel::CheckedLaunch& launch) : checked_(launch), code_(*launch.command.code()) {}

  std::size_t scratch_size(const abi::Launch& launch) const noexcept override { return code_.scratch_size(launch); }
  const abi::check::Tables* check_tables() const noexcept override { return nullptr; }

  void run(const abi::Launch& launch, const abi::GroupRange& range) const noexcept override {
    try {
      kernel::GroupChecker checker(checked_);
      abi::GroupRange checked_range = range;
      checked_range.checker = &checker;
      code_.run(launch, checked_range);
      checker.finish();
    } catch (const std::bad_alloc&) {
      is_starved_ = true;
    }
  }

  void require_all_checked() const {
    require(!is_starved_, CL_OUT_OF_HOST_MEMORY, "there is not enough memory to check kernel '{}'",
            checked_.command.info().name);
  }

 private:
  kernel::CheckedLaunch& checked_;
  const compiler::KernelCode& code_;
  mutable std::atomic<bool> is_starved_ = false;
};

// A kernel may leave most of a huge private array untouched, but the checker fills it and its shadows. The system would
// promise that much memory, and then kill some process.
void require_room_for_scratch(const KernelCommand& command) {
  constexpr std::uint64_t kSurelyThere = 64 << 20;
  const abi::Launch& launch = command.running_launch();
  const std::uint64_t size = command.code()->scratch_size(launch);
  if (size <= kSurelyThere) return;
  const HostShare host = host_share();
  const std::uint64_t groups = launch.group_count[0] * launch.group_count[1] * launch.group_count[2];
  require(size <= host.memory / 2 / std::min<std::uint64_t>(groups, host.cpus), CL_OUT_OF_HOST_MEMORY,
          "there is not enough memory to check kernel '{}': a work-group needs {} bytes", command.info().name, size);
}

}  // namespace

Footprint KernelChecker::run(KernelCommand& command, Workers& workers, std::uint64_t order_seed, LaunchMarks* marks) {
  if (command.code() == nullptr) return {};
  if (command.code()->check_tables() == nullptr) {
    command.run(workers);
    return {};
  }
  require_room_for_scratch(command);
  screen::AtomicUpdates updates(command);
  // The screen does not notice releases and acquires, which order a launch with the host.
  const bool may_order_host = screen::has_atomics(command) && command.may_meet_host();
  if (command.screened_code() != nullptr && order_seed == 0 && !may_order_host) {
    if (std::optional<Footprint> footprint = screen::run_screened(command, workers, kinds_, updates))
      return std::move(*footprint);
  }
  return run_exactly(command, workers, order_seed, marks);
}

Footprint KernelChecker::run_exactly(KernelCommand& command, Workers& workers, std::uint64_t order_seed,
                                     LaunchMarks* marks) {
  abi::Launch ordered = command.running_launch();
  if (order_seed != 0) ordered.order_seed = order_seed;
  return run_exactly(command, ordered, workers, marks);
}

Footprint KernelChecker::run_exactly(KernelCommand& command, const abi::Launch& plan, Workers& workers,
                                     LaunchMarks* marks) {
  kernel::CheckedLaunch launch(command, *command.code()->check_tables(), kinds_, sink_, listener_);
  const CheckedCode code(launch);
  try {
    run_kernel(workers, code, plan);
  } catch (const FailedAssertion&) {
    launch.report();  // which may be why it failed
    throw;
  }
  Footprint footprint = launch.finish(marks);
  code.require_all_checked();
  return footprint;
}

void KernelChecker::mark_initialized(Storage& storage, const Region& region) {
  if (kinds_.has(FindingKind::uninitialized)) kernel::mark_written(storage, region);
}

void KernelChecker::copy_initialization(Storage* from, const Region& from_region, Storage& to,
                                        const Region& to_region) {
  if (kinds_.has(FindingKind::uninitialized)) kernel::copy_states(from, from_region, to, to_region);
}

}  // namespace refcl::check
