#include "runtime/core/program/kernel.hpp"

#include <algorithm>
#include <limits>

#include "support/error.hpp"

namespace refcl {
namespace {

struct FixedDraw {
  std::optional<std::uint64_t> number;
};

bool same_signature(const compiler::Kernel& a, const compiler::Kernel& b) {
  return std::ranges::equal(a.arguments, b.arguments, [](const compiler::Argument& x, const compiler::Argument& y) {
    return x.kind == y.kind && x.base_type_name == y.base_type_name && x.offset == y.offset && x.size == y.size;
  });
}

std::vector<Kernel::Instance> find_instances(const Program::Attachment& attachment, std::string_view name) {
  std::vector<Kernel::Instance> instances(attachment.executables().size());
  const compiler::Kernel* first = nullptr;
  bool consistent = true;
  for (std::size_t device = 0; device < instances.size(); ++device) {
    const auto& executable = attachment.executables()[device];
    if (!executable) continue;
    const auto& kernels = executable->kernels();
    const auto found = std::ranges::find(kernels, name, &compiler::Kernel::name);
    if (found == kernels.end()) {
      consistent = false;
      continue;
    }
    if (first == nullptr) first = &*found;
    consistent = consistent && same_signature(*first, *found);
    instances[device] = {executable, static_cast<std::size_t>(found - kernels.begin())};
  }
  require(first != nullptr, CL_INVALID_KERNEL_NAME, "the program has no kernel '{}'", name);
  require(consistent, CL_INVALID_KERNEL_DEFINITION, "kernel '{}' is not the same on every device", name);
  return instances;
}

}  // namespace

Kernel::Kernel(const Program::Attachment& attachment, std::string_view name)
    : Object(kKind),
      attachment_(attachment),
      instances_(find_instances(attachment_, name)),
      info_(&std::ranges::find_if(instances_, [](const Instance& one) { return one.executable != nullptr; })->info()),
      bindings_(info_->arguments.size()),
      values_(info_->arguments_size) {
  indirect_access_.all_of.set(SvmKind::system, true);  // the default of CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM
}

Ref<Kernel> Kernel::clone() const {
  Ref<Kernel> copy = make_ref<Kernel>(attachment_, info_->name);
  copy->bindings_ = bindings_;
  copy->values_ = ArgumentBlock(values_);
  copy->indirect_access_ = indirect_access_;
  return copy;
}

const compiler::Argument& Kernel::argument(cl_uint index) const {
  require(index < bindings_.size(), CL_INVALID_ARG_INDEX, "there is no argument {}: kernel '{}' has {}", index,
          info_->name, bindings_.size());
  return info_->arguments[index];
}

const Kernel::Instance& Kernel::on(const Device& device) const {
  const Devices& devices = program().devices();
  const auto index = static_cast<std::size_t>(std::ranges::find(devices, &device) - devices.begin());
  require(index < instances_.size() && instances_[index].executable, CL_INVALID_PROGRAM_EXECUTABLE,
          "kernel '{}' was not built for this device", info_->name);
  return instances_[index];
}

void Kernel::bind_value(cl_uint index, const void* value) {
  values_.store(info_->arguments[index], value);
  bindings_[index] = InBlock{};
}

std::optional<std::uint64_t> Kernel::draw_for_local_size() const {
  const std::optional<std::uint64_t> draw = context().draw();
  const FixedDraw* fixed = draw ? attachments().find<FixedDraw>() : nullptr;
  return fixed != nullptr ? fixed->number : draw;
}

std::optional<std::uint64_t> Kernel::fix_draw_for_local_size() const {
  return attachments().get<FixedDraw>(FixedDraw{context().draw()}).number;
}

std::size_t Kernel::local_memory_size(const Device& device) const {
  std::size_t total = on(device).info().local_size;
  for (const Binding& binding : bindings_) {
    const auto* local = std::get_if<LocalBytes>(&binding);
    if (local != nullptr && __builtin_add_overflow(total, local->size, &total)) {
      return std::numeric_limits<std::size_t>::max();
    }
  }
  return total;
}

}  // namespace refcl
