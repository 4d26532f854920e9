#include "runtime/core/device_limits.hpp"

#include "runtime/base/error.hpp"

namespace refcl {

void require_arguments_fit(const Kernel& kernel, const Device& device) {
  using compiler::Argument;
  const Profile& profile = device.profile();
  const std::vector<Argument>& arguments = kernel.info().arguments;
  const auto require_at_most = [&](std::uint64_t limit, std::string_view what, std::uint64_t needed) {
    require(needed <= limit, CL_OUT_OF_RESOURCES, "kernel '{}' has {} {}, and the device allows {}", kernel.info().name,
            needed, what, limit);
  };
  const auto count = [&](auto value, auto field) { return std::ranges::count(arguments, value, field); };
  std::uint64_t bytes = 0;
  for (const Argument& argument : arguments) bytes += argument.size;

  require_at_most(profile.local_mem_size, "bytes of local memory", kernel.local_memory_size(device));
  require_at_most(profile.max_parameter_size, "bytes of arguments", bytes);
  require_at_most(profile.max_constant_args, "constant arguments",
                  count(Argument::Kind::constant_pointer, &Argument::kind));
  require_at_most(profile.max_samplers, "sampler arguments", count(Argument::Kind::sampler, &Argument::kind));
  require_at_most(profile.max_read_image_args, "read_only image arguments",
                  count(Argument::Access::read_only, &Argument::access));
  require_at_most(profile.max_write_image_args, "write_only image arguments",
                  count(Argument::Access::write_only, &Argument::access));
  require_at_most(profile.max_read_write_image_args, "read_write image arguments",
                  count(Argument::Access::read_write, &Argument::access));
}

void require_constant_fits(const compiler::Kernel& kernel, std::size_t index, const Memory& buffer,
                           const Profile& profile) {
  const compiler::Argument& argument = kernel.arguments[index];
  require(
      argument.kind != compiler::Argument::Kind::constant_pointer || buffer.size() <= profile.max_constant_buffer_size,
      CL_OUT_OF_RESOURCES, "argument {} '{}' of kernel '{}' is a constant buffer of {} bytes, and the device allows {}",
      index, argument.name, kernel.name, buffer.size(), profile.max_constant_buffer_size);
}

}  // namespace refcl
