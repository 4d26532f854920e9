// Entry points that ask about kernels.
#include <CL/cl_ext.h>

#include "icd/api/handles.hpp"
#include "icd/api/reply.hpp"
#include "runtime/core/program/kernel.hpp"

using namespace refcl;
using namespace refcl::api;
using compiler::Argument;

namespace {

using Sizes = std::array<size_t, 3>;

cl_kernel_arg_address_qualifier address_qualifier(const Argument& argument) {
  switch (argument.kind) {
    case Argument::Kind::global_pointer:
    case Argument::Kind::image: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case Argument::Kind::constant_pointer: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case Argument::Kind::local_pointer: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier access_qualifier(const Argument& argument) {
  switch (argument.access) {
    case Argument::Access::read_only: return CL_KERNEL_ARG_ACCESS_READ_ONLY;
    case Argument::Access::write_only: return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    case Argument::Access::read_write: return CL_KERNEL_ARG_ACCESS_READ_WRITE;
    default: return CL_KERNEL_ARG_ACCESS_NONE;
  }
}

cl_kernel_arg_type_qualifier type_qualifier(const Argument& argument) {
  return (argument.is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) | (argument.is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (argument.is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

// Null stands for the only one.
const Device& device_of(const Kernel& kernel, cl_device_id handle) {
  const Program& program = kernel.program();
  if (handle != nullptr) return *program.devices()[program.index_of(resolve_device(handle))];
  require(program.devices().size() == 1, CL_INVALID_DEVICE, "the device is null, and the kernel has several");
  return *program.devices().front();
}

size_t dimensions_in(size_t bytes) {
  require(bytes % sizeof(size_t) == 0 && bytes >= sizeof(size_t) && bytes <= sizeof(Sizes), CL_INVALID_VALUE,
          "{} bytes are no local size of 1, 2 or 3 dimensions", bytes);
  return bytes / sizeof(size_t);
}

size_t work_items_in(const void* local_size, size_t bytes) {
  require_pointer(local_size, "input_value");
  size_t items = 1;
  for (const size_t size : std::span(static_cast<const size_t*>(local_size), dimensions_in(bytes))) {
    items = checked_product(items, size, CL_INVALID_VALUE);
  }
  return items;
}

size_t sub_group_size_of(const compiler::Kernel& kernel, const Profile& profile) {
  return kernel.required_sub_group_size.value_or(profile.sub_group_size);
}

// All zero if no work-group has exactly that many whole sub-groups.
Sizes local_size_for(size_t sub_groups, const compiler::Kernel& kernel, const Profile& profile) {
  if (sub_groups == 0 || sub_groups > profile.max_work_group_size) return {};
  if (sub_groups != kernel.required_sub_group_count.value_or(sub_groups)) return {};
  const size_t items = sub_groups * sub_group_size_of(kernel, profile);
  const Sizes sizes = kernel.required_group_size.value_or(Sizes{items, 1, 1});
  const bool fits = items <= profile.max_work_group_size && sizes[0] <= profile.max_work_item_sizes[0];
  return fits && sizes[0] * sizes[1] * sizes[2] == items ? sizes : Sizes{};
}

}  // namespace

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info name, size_t size, void* value, size_t* size_ret) {
  return call(__func__, [&] {
    const Ref<Kernel> kernel = resolve<Kernel>(handle);
    const Reply reply(name, size, value, size_ret);
    switch (name) {
      case CL_KERNEL_FUNCTION_NAME: return reply.with_text(kernel->info().name);
      case CL_KERNEL_NUM_ARGS: return reply.with<cl_uint>(static_cast<cl_uint>(kernel->info().arguments.size()));
      case CL_KERNEL_REFERENCE_COUNT: return reply.with<cl_uint>(kernel->reference_count());
      case CL_KERNEL_CONTEXT: return reply.with_handle<cl_context>(&kernel->context());
      case CL_KERNEL_PROGRAM: return reply.with_handle<cl_program>(&kernel->program());
      case CL_KERNEL_ATTRIBUTES: return reply.with_text(kernel->info().attributes);
      default: unknown_query(name);
    }
  });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t size, void* value,
                          size_t* size_ret) {
  return call(__func__, [&] {
    const Ref<Kernel> kernel = resolve<Kernel>(handle);
    const Argument& argument = kernel->argument(index);
    require(kernel->info().shows_argument_info, CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the program was not built from source with -cl-kernel-arg-info");
    const Reply reply(name, size, value, size_ret);
    switch (name) {
      case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return reply.with<cl_kernel_arg_address_qualifier>(address_qualifier(argument));
      case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return reply.with<cl_kernel_arg_access_qualifier>(access_qualifier(argument));
      case CL_KERNEL_ARG_TYPE_NAME: return reply.with_text(argument.type_name);
      case CL_KERNEL_ARG_TYPE_QUALIFIER: return reply.with<cl_kernel_arg_type_qualifier>(type_qualifier(argument));
      case CL_KERNEL_ARG_NAME: return reply.with_text(argument.name);
      default: unknown_query(name);
    }
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device_handle, cl_kernel_work_group_info name,
                                size_t size, void* value, size_t* size_ret) {
  return call(__func__, [&] {
    const Ref<Kernel> kernel = resolve<Kernel>(handle);
    const Device& device = device_of(*kernel, device_handle);
    const compiler::Kernel& info = kernel->on(device).info();
    const Reply reply(name, size, value, size_ret);
    switch (name) {
      case CL_KERNEL_WORK_GROUP_SIZE: return reply.with<size_t>(device.profile().max_work_group_size);
      case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return reply.with<Sizes>(info.required_group_size.value_or(Sizes{}));
      case CL_KERNEL_LOCAL_MEM_SIZE: return reply.with<cl_ulong>(kernel->local_memory_size(device));
      case CL_KERNEL_PRIVATE_MEM_SIZE: return reply.with<cl_ulong>(info.private_size);
      case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return reply.with<size_t>(device.profile().sub_group_size);
      case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
        if (!device.profile().has_extension("cl_intel_required_subgroup_size")) unknown_query(name);
        return reply.with<cl_ulong>(info.private_size);  // what may not fit in registers
      case CL_KERNEL_GLOBAL_WORK_SIZE: fail(CL_INVALID_VALUE, "only a built-in kernel has CL_KERNEL_GLOBAL_WORK_SIZE");
      default: unknown_query(name);
    }
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device_handle, cl_kernel_sub_group_info name,
                               size_t input_size, const void* input, size_t size, void* value, size_t* size_ret) {
  return call(__func__, [&] {
    const Ref<Kernel> kernel = resolve<Kernel>(handle);
    const Device& device = device_of(*kernel, device_handle);
    const Profile& profile = device.profile();
    require(profile.max_sub_groups() != 0, CL_INVALID_OPERATION, "the device has no sub-groups");
    const size_t sub_group_size = sub_group_size_of(kernel->on(device).info(), profile);
    const size_t required = kernel->on(device).info().required_sub_group_size.value_or(0);
    const Reply reply(name, size, value, size_ret);
    switch (name) {
      case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
        return reply.with<size_t>(std::max(std::min(sub_group_size, work_items_in(input, input_size)), required));
      case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return reply.with<size_t>(sub_groups_in(work_items_in(input, input_size), sub_group_size));
      case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
        require(input != nullptr && input_size == sizeof(size_t), CL_INVALID_VALUE, "input_value is no size_t");
        const Sizes sizes = local_size_for(*static_cast<const size_t*>(input), kernel->on(device).info(), profile);
        return reply.with_list<size_t>({sizes.data(), value == nullptr && size == 0 ? 1 : dimensions_in(size)});
      }
      case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return reply.with<size_t>(sub_groups_in(profile.max_work_group_size, sub_group_size));
      case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
        return reply.with<size_t>(kernel->on(device).info().required_sub_group_count.value_or(0));
      case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        if (!profile.has_extension("cl_intel_required_subgroup_size")) unknown_query(name);
        return reply.with<size_t>(required);
      default: unknown_query(name);
    }
  });
}
