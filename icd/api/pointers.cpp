#include "icd/api/pointers.hpp"

#include "icd/api/memory_rules.hpp"

namespace refcl::api {

void require_extension(const Context& context, std::string_view extension) {
  require(context.any_device_has(extension), CL_INVALID_OPERATION, "no device of the context has {}", extension);
}

void require_usm(const Context& context, const Device* device, SvmKind kind) {
  const auto has_it = [&](const Device* candidate) {
    const auto& can = candidate->profile().usm_capabilities;
    if (kind == SvmKind::shared_usm) return (can[kSingleDeviceSharedUsm] | can[kCrossDeviceSharedUsm]) != 0;
    return can[kind == SvmKind::host_usm ? kHostUsm : kDeviceUsm] != 0;
  };
  require(device != nullptr ? has_it(device) : std::ranges::any_of(context.devices(), has_it), CL_INVALID_OPERATION,
          "{} a {}", device != nullptr ? "the device cannot use" : "no device of the context can use", name_of(kind));
}

void set_pointer_argument(Kernel& kernel, cl_uint index, Kernel::Pointer pointer, cl_int invalid) {
  using Kind = compiler::Argument::Kind;
  const compiler::Argument& argument = kernel.argument(index);
  const bool takes_constant = pointer.into != Kernel::Pointer::Into::buffer;
  require(argument.kind == Kind::global_pointer || (takes_constant && argument.kind == Kind::constant_pointer), invalid,
          "argument {} '{}' is no global {}pointer", index, argument.name, takes_constant ? "or constant " : "");
  if (pointer.address != nullptr) return kernel.bind(index, pointer);
  kernel.bind_value(index, static_cast<const void*>(&pointer.address));
}

Ref<Storage> allocation_to_free(const Context& context, const void* pointer, bool is_of_usm) {
  Ref<Storage> storage = context.svm().find(pointer);
  if (storage && storage->data() == pointer && is_usm(*storage) == is_of_usm) return storage;
  throw Error(CL_INVALID_VALUE,
              fmt::format("no {} allocation of the context starts at {}", is_of_usm ? "USM" : "SVM", pointer), pointer);
}

Operand bytes_at(const Enqueue& enqueue, const void* pointer, std::size_t size) {
  require_pointer(pointer, "a pointer");
  checked_sum(reinterpret_cast<std::size_t>(pointer), size, CL_INVALID_VALUE);
  require_within_svm(enqueue.context(), pointer, size, CL_INVALID_VALUE);
  return {Region::linear(pointer, size), nullptr, enqueue.context().svm().find(pointer)};
}

void enqueue_copy(const Enqueue& enqueue, cl_command_type type, void* target, const void* source, std::size_t size,
                  cl_bool blocking) {
  const Operand from = bytes_at(enqueue, source, size);
  const Operand to = bytes_at(enqueue, target, size);
  require_disjoint(from.region, to.region);
  enqueue.copy(type, from, to, blocking);
}

void enqueue_fill(const Enqueue& enqueue, cl_command_type type, void* target, const void* pattern,
                  std::size_t pattern_size, std::size_t size) {
  const Operand operand = bytes_at(enqueue, target, size);
  check_fill_pattern(pattern, pattern_size, reinterpret_cast<std::size_t>(target), size);
  enqueue.submit(type, std::make_unique<FillCommand>(operand, pattern, pattern_size));
}

}  // namespace refcl::api
