#include "icd/api/faults.hpp"

#include <atomic>
#include <vector>

#include "support/error.hpp"
#include "support/immortal.hpp"
#include "support/settings/settings.hpp"

namespace refcl::api {
namespace {

thread_local cl_int command_fault = CL_SUCCESS;

}  // namespace

void inject_fault(std::string_view function) {
  const std::vector<Fault>& faults = environment().settings.faults;
  if (faults.empty()) return;
  static Immortal<std::vector<std::atomic<std::uint64_t>>> calls(faults.size());
  const Fault* due = nullptr;
  for (std::size_t i = 0; i < faults.size(); ++i) {
    if (faults[i].function == function && ++(*calls)[i] == faults[i].call) due = &faults[i];
  }
  command_fault = due != nullptr && due->fails_the_command ? due->code : CL_SUCCESS;
  if (due != nullptr && !due->fails_the_command) fail(due->code, "REFCL_FAIL asks for call {} to fail", due->call);
}

cl_int fault_of_command() noexcept { return command_fault; }

}  // namespace refcl::api
