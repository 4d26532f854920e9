// Finds `undeclared-svm`: a kernel has reached an allocation through a pointer in memory, and the launch did not name
// it.
#pragma once

#include "runtime/check/footprint/footprint.hpp"
#include "runtime/check/host/happens_before.hpp"
#include "runtime/check/report/reporter.hpp"
#include "runtime/core/commands/effect.hpp"

namespace refcl::check {

void report_undeclared_svm(const Step& launch, const Effects& effects, SvmKinds indirect_access,
                           const Footprint& footprint, Reporter& reporter);

}  // namespace refcl::check
