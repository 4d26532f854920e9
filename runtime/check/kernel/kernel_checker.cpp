#include "runtime/check/kernel/kernel_checker.hpp"

#include "runtime/check/kernel/byte_states.hpp"

namespace refcl::check {

Footprint KernelChecker::run(KernelCommand& command, Workers& workers) {
  command.run(workers);
  return {};
}

void KernelChecker::mark_initialized(Storage& storage, const Region& region) {
  if (kinds_.has(FindingKind::uninitialized)) mark_written(storage, region);
}

void KernelChecker::copy_initialization(Storage* from, const Region& from_region, Storage& to,
                                        const Region& to_region) {
  if (kinds_.has(FindingKind::uninitialized)) copy_states(from, from_region, to, to_region);
}

}  // namespace refcl::check
