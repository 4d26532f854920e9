#include "runtime/check/host/undeclared_svm.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/check/host/descriptions.hpp"

namespace refcl::check {

void report_undeclared_svm(const Step& launch, const Effects& effects, const Footprint& footprint, Reporter& reporter) {
  for (const Touched& touched : footprint) {
    const auto declares = [&](const Effect& effect) {
      return effect.kind != Effect::Kind::keep && effect.operand.storage() == touched.storage.get();
    };
    if (std::ranges::any_of(effects, declares)) continue;
    reporter.report(FindingKind::undeclared_svm, launch.stack->key() + launch.kernel, [&] {
      return Finding{
          .message = fmt::format("{} {} {} that the launch has not declared", launch.name,
                                 touched.written.empty() && touched.atomic.empty() ? "reads" : "writes",
                                 describe(nullptr, *touched.storage)),
          .kernel = launch.kernel,
          .notes = {enqueued_at("the kernel finds the pointer in memory, or in an argument that is no pointer", launch),
                    {"name the allocation with clSetKernelExecInfo and CL_KERNEL_EXEC_INFO_SVM_PTRS, or a device may "
                     "not have it"}}};
    });
  }
}

}  // namespace refcl::check
