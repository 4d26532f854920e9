#include "oracle/fuzz/kernels/launch.hpp"

#include <map>

namespace refcl::fuzz {
namespace {

using trace::Block;
using trace::Operand;

// With four channels, every device that has images has these.
trace::Image image_of(const Argument& argument) {
  static const std::map<std::string_view, cl_channel_type> channel_types = {{"float", CL_FLOAT},
                                                                            {"half", CL_HALF_FLOAT},
                                                                            {"uchar", CL_UNORM_INT8},
                                                                            {"short", CL_SIGNED_INT16},
                                                                            {"uint", CL_UNSIGNED_INT32}};
  const std::uint64_t width = argument.width;
  const std::uint64_t height = argument.count / 4 / width;
  return {
      CL_MEM_OBJECT_IMAGE2D, CL_RGBA, channel_types.at(argument.scalar), {width, height, 1}, argument.bytes() / height};
}

void add_memory(oracle::Candidate& candidate, const Argument& argument, Operand& operand) {
  const bool is_image = argument.kind == Argument::Kind::image;
  operand.kind = Operand::Kind::memory;
  operand.block = candidate.command.blocks.size();
  operand.flags = !argument.is_output ? CL_MEM_READ_ONLY : is_image ? CL_MEM_WRITE_ONLY : CL_MEM_READ_WRITE;
  if (is_image) operand.image = image_of(argument);

  Block& block = candidate.command.blocks.emplace_back();
  block.kind = is_image ? Block::Kind::image : Block::Kind::buffer;
  block.storage = operand.block + 1;
  block.size = operand.size;
  block.flags = operand.flags;
  block.image = operand.image;

  std::string bytes = argument.first_bytes();
  while (bytes.size() < block.size) bytes += bytes;
  candidate.before.push_back(bytes.substr(0, block.size));
}

}  // namespace

oracle::Candidate launch_of(const Kernel& kernel, const trace::Device& device) {
  oracle::Candidate candidate;
  candidate.device = device;
  candidate.program.units = {{trace::Unit::Form::source, kernel.source(), kernel.options}};
  candidate.command.type = CL_COMMAND_NDRANGE_KERNEL;
  trace::Launch& launch = candidate.command.launch;
  launch.kernel = kernel.name;
  launch.dimensions = kernel.range.size.size();
  std::ranges::copy(kernel.range.size, launch.global.begin());
  std::ranges::copy(kernel.range.local_size, launch.local.begin());
  std::ranges::copy(kernel.range.offset, launch.offset.begin());
  for (const Argument& argument : kernel.arguments()) {
    Operand& operand = candidate.command.operands.emplace_back();
    operand.size = argument.bytes();
    if (argument.kind == Argument::Kind::value) {
      operand.value.assign(reinterpret_cast<const char*>(&argument.value), argument.bytes());
    } else if (argument.kind == Argument::Kind::local) {
      operand.kind = Operand::Kind::no_value;
    } else {
      add_memory(candidate, argument, operand);
    }
  }
  return candidate;
}

}  // namespace refcl::fuzz
