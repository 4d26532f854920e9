#include "runtime/check/host/svm_users.hpp"

#include <fmt/core.h>

#include "runtime/check/host/descriptions.hpp"

namespace refcl::check {
namespace {

constexpr std::size_t kMaxUsers = 64;

struct SvmUsers {
  std::vector<StepRef> steps;
};

std::vector<StepRef>& unknown_users(const Storage& svm) {
  std::vector<StepRef>& steps = svm.attachments().get<SvmUsers>().steps;
  std::erase_if(steps, [](const StepRef& user) { return user->is_known(); });
  return steps;
}

void add_user(const Storage& svm, const StepRef& step) {
  std::vector<StepRef>& steps = unknown_users(svm);
  if (steps.size() == kMaxUsers) steps.erase(steps.begin());
  steps.push_back(step);
}

}  // namespace

void note_svm_user(const StepRef& step, const Effects& effects) {
  for (const auto& [kind, operand, source, mapping] : effects) {
    const bool is_indirect = !operand.argument && !step->kernel.empty();
    if (operand.svm && kind != Effect::Kind::free && kind != Effect::Kind::unmap && !is_indirect)
      add_user(*operand.svm, step);
  }
}

void note_svm_user(const StepRef& step, const Footprint& footprint) {
  for (const Touched& touched : footprint) {
    if (!step->kernel.empty() && touched.argument.empty() && !touched.memory) add_user(*touched.storage, step);
  }
}

std::vector<StepRef> users_of(const Storage& svm) { return unknown_users(svm); }

void report_early_free(const Storage& svm, const CallStack& freed, Reporter& reporter) {
  const std::vector<StepRef>& users = unknown_users(svm);
  if (users.empty()) return;
  const Step& step = *users.front();
  reporter.report(FindingKind::host_pointer, freed.key(), [&] {
    return Finding{
        .message = fmt::format("{} frees {}, which {} still uses", is_usm(svm) ? "clMemFreeINTEL" : "clSVMFree",
                               describe(nullptr, svm), step.name),
        .kernel = step.kernel,
        .notes = {{.text = "freed at", .stack = freed.frames()},
                  enqueued_at(step.name, step),
                  {fmt::format("wait for the command first, or use {}",
                               is_usm(svm) ? "clMemBlockingFreeINTEL" : "clEnqueueSVMFree")}}};
  });
}

}  // namespace refcl::check
