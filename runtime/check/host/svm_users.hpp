// The commands that use each SVM or USM allocation, which the application must know to be done before it frees that.
#pragma once

#include <vector>

#include "runtime/check/footprint/footprint.hpp"
#include "runtime/check/host/happens_before.hpp"
#include "runtime/check/report/reporter.hpp"
#include "runtime/core/commands/effect.hpp"

namespace refcl::check {

// What a command names counts from its enqueue on, and what a kernel finds by itself once it has touched that.
void note_svm_user(const StepRef& step, const Effects& effects);
void note_svm_user(const StepRef& step, const Footprint& footprint);

// The latest of those whose end the application does not know.
std::vector<StepRef> users_of(const Storage& svm);

// A `host-pointer` finding, if there is such a user.
void report_early_free(const Storage& svm, const CallStack& freed, Reporter& reporter);

}  // namespace refcl::check
