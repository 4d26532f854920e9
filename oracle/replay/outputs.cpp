#include "oracle/replay/outputs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "oracle/trace/geometry.hpp"
#include "support/words.hpp"

namespace refcl::oracle {
namespace {

using trace::Block;
using trace::Operand;
using enum ElementType::Kind;

void take_type(Output& output, std::string_view name) {
  constexpr std::string_view kUnsigned = "unsigned ";
  std::string scalar(name.substr(0, name.find('*')));
  if (scalar.starts_with("atomic_")) scalar.erase(0, scalar.find('_') + 1);
  if (scalar.starts_with("_Atomic(")) scalar = scalar.substr(8, scalar.size() - 9);
  if (scalar.starts_with(kUnsigned)) scalar.replace(0, kUnsigned.size(), "u");
  const std::size_t digits = std::min(scalar.find_first_of("123456789"), scalar.size());
  for (const ElementType::Kind kind : {unsigned_integer, signed_integer, real}) {
    for (const unsigned size : {1, 2, 4, 8}) {
      const ElementType type = {kind, size};
      if (digits == 0 || type.name() != scalar.substr(0, digits)) continue;
      output.type = type;
      if (unsigned lanes = 0; parse_number(scalar.substr(digits), lanes) && lanes <= 16) output.lanes = lanes;
      output.is_opaque = size == 1 && output.lanes == 1;
      return;
    }
  }
  output.type = {unsigned_integer, 4};
  output.is_opaque = true;
}

void take_format(Output& output, const trace::Image& image) {
  constexpr std::array<cl_channel_type, 5> kSigned = {CL_SNORM_INT8, CL_SNORM_INT16, CL_SIGNED_INT8, CL_SIGNED_INT16,
                                                      CL_SIGNED_INT32};
  const bool is_real = image.channel_type == CL_FLOAT || image.channel_type == CL_HALF_FLOAT;
  output.image = image;
  output.type = {is_real                                                ? real
                 : std::ranges::count(kSigned, image.channel_type) != 0 ? signed_integer
                                                                        : unsigned_integer,
                 static_cast<unsigned>(trace::channel_size(image))};
  output.lanes = static_cast<unsigned>(trace::pixel_size(image) / output.type.size);
  output.row_length = image.extent[1] > 1 ? image.row_pitch / output.type.size : 0;
}

Output whole_block(const trace::Command& command, std::size_t index) {
  constexpr std::array kLabels = {"the host's memory", "the buffer", "the image", "the SVM allocation"};
  const Block& block = command.blocks[index];
  return {.block = index,
          .size = block.size,
          .is_opaque = command.is_launch(),
          .label = kLabels[static_cast<std::size_t>(block.kind)],
          .first_index = static_cast<std::int64_t>(block.offset)};
}

Output argument(const trace::Command& command, unsigned index, const Parameter& parameter) {
  const Operand& operand = command.operands[index];
  Output output = {.block = operand.block,
                   .offset = operand.offset,
                   .size = operand.size,
                   .label = fmt::format("argument {}", index),
                   .argument = index,
                   .argument_name = parameter.name};
  if (!parameter.name.empty()) output.label += fmt::format(" '{}'", parameter.name);
  if (operand.image.type != 0) {
    take_format(output, operand.image);
    return output;
  }
  take_type(output, parameter.type);
  const trace::Sizes& global = command.launch.global;
  if (command.launch.dimensions == 2 && global[1] > 1 && output.count() % global[1] == 0)
    output.row_length = output.count() / global[1];
  return output;
}

}  // namespace

std::string Output::place(std::uint64_t index) const {
  if (image.type != 0) {
    const auto [byte, y, z] = trace::origin_of(index * type.size, trace::box_of(image, {}, image.extent));
    return fmt::format("pixel ({}, {}{}), channel {}", byte / type.size / lanes, y,
                       image.extent[2] > 1 ? fmt::format(", {}", z) : "", byte / type.size % lanes);
  }
  const std::uint64_t stride = lanes == 3 ? 4 : lanes;
  if (lanes > 1) return fmt::format("element {}.s{:x}", index / stride, index % stride);
  const bool is_word = is_opaque && type.size > 1;
  return fmt::format("{} {}",
                     is_word    ? "word"
                     : argument ? "element"
                                : "byte",
                     first_index + static_cast<std::int64_t>(index));
}

Output part_of(const Output& output, std::uint64_t begin, std::uint64_t end) {
  const std::uint64_t first = std::clamp(output.offset, begin, end);
  Output part = output;
  part.offset = first - begin;
  part.size = std::clamp(output.offset + output.size, begin, end) - first;
  part.whole = std::make_shared<Output>(output);
  part.skipped = (first - std::min(first, output.offset)) / output.type.size;
  return part;
}

std::vector<Output> outputs_of(const trace::Command& command, const std::vector<Parameter>& parameters) {
  std::vector<Output> outputs;
  for (unsigned index = 0; index < command.operands.size(); ++index) {
    const Operand& operand = command.operands[index];
    if (operand.kind != Operand::Kind::memory || (!command.is_launch() && operand.image.type == 0)) continue;
    Output output = argument(command, index, index < parameters.size() ? parameters[index] : Parameter());
    if (!command.is_launch()) std::tie(output.label, output.argument) = std::tuple("the image", std::nullopt);
    output.size -= output.size % output.type.size;
    // Of two arguments with the same bytes, the later is more often the one that is written.
    std::erase_if(outputs, [&](const Output& other) {
      return std::tie(other.block, other.offset, other.size) == std::tie(output.block, output.offset, output.size);
    });
    if (output.size != 0) outputs.push_back(std::move(output));
  }

  std::vector<Output> by_place = outputs;
  for (std::size_t index = 0; index < command.blocks.size(); ++index)
    by_place.push_back({.block = index, .offset = command.blocks[index].size});
  std::ranges::sort(by_place, {}, [](const Output& output) { return std::pair(output.block, output.offset); });
  std::vector<std::uint64_t> covered(command.blocks.size());
  for (const Output& next : by_place) {
    std::uint64_t& end = covered[next.block];
    if (end < next.offset) {
      Output& gap = outputs.emplace_back(whole_block(command, next.block));
      gap.offset = end;
      gap.size = next.offset - end;
      gap.first_index += static_cast<std::int64_t>(end);
    }
    end = std::max(end, next.offset + next.size);
  }
  return outputs;
}

}  // namespace refcl::oracle
