#include "runtime/core/program/device_limits.hpp"

#include "support/error.hpp"

namespace refcl {

void require_arguments_fit(const Kernel& kernel, const Device& device) {
  using compiler::Argument;
  const Profile& profile = device.profile();
  const auto require_at_most = [&](std::uint64_t limit, std::string_view what, std::uint64_t needed) {
    require(needed <= limit, CL_OUT_OF_RESOURCES, "kernel '{}' has {} {}, and the device allows {}", kernel.info().name,
            needed, what, limit);
  };
  const std::size_t constant_size = kernel.on(device).info().constant_size;
  std::uint64_t bytes = 0;
  std::uint64_t constants = constant_size != 0 ? 1 : 0;
  std::uint64_t samplers = 0;
  std::array<std::uint64_t, 4> by_access = {};
  for (const Argument& argument : kernel.info().arguments) {
    bytes += argument.size;
    constants += argument.kind == Argument::Kind::constant_pointer ? 1 : 0;
    samplers += argument.kind == Argument::Kind::sampler ? 1 : 0;
    ++by_access[static_cast<std::size_t>(argument.access)];
  }
  const auto images = [&](Argument::Access access) { return by_access[static_cast<std::size_t>(access)]; };

  require_at_most(profile.local_mem_size, "bytes of local memory", kernel.local_memory_size(device));
  require_at_most(profile.max_parameter_size, "bytes of arguments", bytes);
  require_at_most(profile.max_constant_args, "constant arguments (all constant variables count as one)", constants);
  require_at_most(profile.max_constant_buffer_size, "bytes of constant variables", constant_size);
  require_at_most(profile.max_samplers, "sampler arguments", samplers);
  require_at_most(profile.max_read_image_args, "read_only image arguments", images(Argument::Access::read_only));
  require_at_most(profile.max_write_image_args, "write_only image arguments", images(Argument::Access::write_only));
  require_at_most(profile.max_read_write_image_args, "read_write image arguments",
                  images(Argument::Access::read_write));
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
