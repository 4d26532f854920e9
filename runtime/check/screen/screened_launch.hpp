// Runs a launch's screened code, and then either keeps all that it did or takes all back.
#pragma once

#include <optional>

#include "runtime/check/footprint/footprint.hpp"
#include "runtime/check/screen/atomic_updates.hpp"
#include "runtime/core/commands/kernel_command.hpp"
#include "support/findings/finding_kind.hpp"

namespace refcl::check::screen {

// If the launch has no finding, it leaves what the exact checker would: the results, the same bytes counted as
// written, and the footprint, which is returned. Otherwise all is as it was before. The command has screened code.
std::optional<Footprint> run_screened(const KernelCommand& command, Workers& workers, FindingKinds kinds,
                                      AtomicUpdates& updates);

}  // namespace refcl::check::screen
