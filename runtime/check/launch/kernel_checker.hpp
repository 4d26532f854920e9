// The checks inside kernels, as the rest of the checker sees them.
#pragma once

#include "runtime/check/footprint/footprint.hpp"
#include "runtime/check/kernel/launch_marks.hpp"
#include "runtime/core/commands/kernel_command.hpp"
#include "runtime/storage/region.hpp"
#include "support/findings/finding.hpp"

namespace refcl::check {

class SvmOrderListener;

// Thread-safe. Kernels must have been compiled with `compiler_checks` of the same kinds.
class KernelChecker {
 public:
  KernelChecker(FindingKinds kinds, FindingSink& sink, SvmOrderListener* listener = nullptr)
      : kinds_(kinds), sink_(sink), listener_(listener) {}

  // In place of KernelCommand::run. The footprint is empty unless the kinds need footprints.
  // An `order_seed` other than 0 replaces the launch's. `marks` is filled if the kernel tracks marks.
  Footprint run(KernelCommand& command, Workers& workers, std::uint64_t order_seed = 0, LaunchMarks* marks = nullptr);

  // The same without the screen, so that each access is checked. The command has instrumented code.
  Footprint run_exactly(KernelCommand& command, Workers& workers, std::uint64_t order_seed = 0,
                        LaunchMarks* marks = nullptr);

  // The same with the work-items in the groups of `plan`, which the command's code must be fit for.
  Footprint run_exactly(KernelCommand& command, const abi::Launch& plan, Workers& workers, LaunchMarks* marks);

  // Regions are of addresses within their storage. A null `from` is the host's memory, which counts as initialized.
  void mark_initialized(Storage& storage, const Region& region);
  void copy_initialization(Storage* from, const Region& from_region, Storage& to, const Region& to_region);

 private:
  const FindingKinds kinds_;
  FindingSink& sink_;
  SvmOrderListener* const listener_;
};

}  // namespace refcl::check
