#include "runtime/check/host/undeclared_svm.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/check/host/descriptions.hpp"

namespace refcl::check {
namespace {

const char* remedy_for(const Touched& touched) {
  if (touched.memory) return "name the buffer with clSetKernelExecInfo and CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT";
  if (is_system_memory(*touched.storage)) return "leave CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM true";
  return is_usm(*touched.storage)
             ? "name the allocation with clSetKernelExecInfo and CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, "
               "or allow indirect access to its kind"
             : "name the allocation with clSetKernelExecInfo and CL_KERNEL_EXEC_INFO_SVM_PTRS";
}

}  // namespace

void report_undeclared_svm(const Step& launch, const Effects& effects, SvmKinds indirect_access,
                           const Footprint& footprint, Reporter& reporter) {
  for (const Touched& touched : footprint) {
    const auto declares = [&](const Effect& effect) {
      return effect.kind != Effect::Kind::keep && effect.operand.storage() == touched.storage.get();
    };
    const auto is_its_argument = [&](const Touched& other) {
      return other.storage == touched.storage && !other.argument.empty();
    };
    const SvmDetails* svm = touched.storage ? svm_details_of(*touched.storage) : nullptr;
    if ((svm != nullptr && indirect_access.has(svm->kind)) || std::ranges::any_of(effects, declares) ||
        std::ranges::any_of(footprint, is_its_argument)) {
      continue;
    }
    reporter.report(FindingKind::undeclared_svm, launch.stack->key() + launch.kernel, [&] {
      return Finding{
          .message = fmt::format("{} {} {} that the launch has not declared", launch.name,
                                 touched.written.empty() && touched.atomic.empty() ? "reads" : "writes",
                                 describe(touched.memory.get(), *touched.storage)),
          .kernel = launch.kernel,
          .notes = {enqueued_at("the kernel finds the pointer in memory, or in an argument that is no pointer", launch),
                    {fmt::format("{}, or a device may not have it", remedy_for(touched))}}};
    });
  }
}

}  // namespace refcl::check
