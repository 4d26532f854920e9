#include "oracle/trace/validate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "oracle/trace/error.hpp"
#include "oracle/trace/geometry.hpp"
#include "support/findings/demangle.hpp"

namespace refcl::trace {
namespace {

constexpr std::size_t kMaxBlocks = 16384;
constexpr std::size_t kMaxOperands = 16384;
constexpr std::size_t kMaxMappings = 65536;
constexpr std::size_t kMaxPatternSize = 128;
constexpr std::size_t kColorSize = 16;

// What one side of a transfer may be.
enum Side : unsigned { kValue = 1, kHost = 2, kBuffer = 4, kImage = 8, kSvm = 16 };

struct Shape {
  cl_command_type type;
  const char* function;
  unsigned source;
  unsigned target;
  bool has_rows;
};

constexpr auto kShapes = std::to_array<Shape>({
    {CL_COMMAND_READ_BUFFER, "clEnqueueReadBuffer", kBuffer, kHost, false},
    {CL_COMMAND_WRITE_BUFFER, "clEnqueueWriteBuffer", kHost, kBuffer, false},
    {CL_COMMAND_COPY_BUFFER, "clEnqueueCopyBuffer", kBuffer, kBuffer, false},
    {CL_COMMAND_FILL_BUFFER, "clEnqueueFillBuffer", kValue, kBuffer, false},
    {CL_COMMAND_READ_BUFFER_RECT, "clEnqueueReadBufferRect", kBuffer, kHost, true},
    {CL_COMMAND_WRITE_BUFFER_RECT, "clEnqueueWriteBufferRect", kHost, kBuffer, true},
    {CL_COMMAND_COPY_BUFFER_RECT, "clEnqueueCopyBufferRect", kBuffer, kBuffer, true},
    {CL_COMMAND_READ_IMAGE, "clEnqueueReadImage", kImage, kHost, true},
    {CL_COMMAND_WRITE_IMAGE, "clEnqueueWriteImage", kHost, kImage, true},
    {CL_COMMAND_COPY_IMAGE, "clEnqueueCopyImage", kImage, kImage, true},
    {CL_COMMAND_FILL_IMAGE, "clEnqueueFillImage", kValue, kImage, true},
    {CL_COMMAND_COPY_IMAGE_TO_BUFFER, "clEnqueueCopyImageToBuffer", kImage, kBuffer, true},
    {CL_COMMAND_COPY_BUFFER_TO_IMAGE, "clEnqueueCopyBufferToImage", kBuffer, kImage, true},
    {CL_COMMAND_MAP_BUFFER, "clEnqueueMapBuffer", kBuffer, kHost, false},
    {CL_COMMAND_MAP_IMAGE, "clEnqueueMapImage", kImage, kHost, true},
    {CL_COMMAND_UNMAP_MEM_OBJECT, "clEnqueueUnmapMemObject", kHost, kBuffer | kImage, true},
    {CL_COMMAND_SVM_MEMCPY, "clEnqueueSVMMemcpy", kHost | kSvm, kHost | kSvm, false},
    {CL_COMMAND_SVM_MEMFILL, "clEnqueueSVMMemFill", kValue, kHost | kSvm, false},
    {CL_COMMAND_SVM_MAP, "clEnqueueSVMMap", kSvm, kHost, false},
    {CL_COMMAND_SVM_UNMAP, "clEnqueueSVMUnmap", kHost, kSvm, false},
    {CL_COMMAND_NATIVE_KERNEL, "clEnqueueNativeKernel", 0, 0, false},
});

void require(bool condition, const char* what) {
  if (!condition) throw Damage(what);
}

void validate_image(const Image& image, std::uint64_t size) {
  constexpr std::uint64_t kMaxExtent = std::uint64_t{1} << 31;
  const auto [width, rows, slices] = image.extent;
  const bool is_flat = image.type != CL_MEM_OBJECT_IMAGE3D && image.type != CL_MEM_OBJECT_IMAGE2D_ARRAY;
  const bool is_line = image.type == CL_MEM_OBJECT_IMAGE1D || image.type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  require(image.type >= CL_MEM_OBJECT_IMAGE2D && image.type <= CL_MEM_OBJECT_IMAGE1D_BUFFER &&
              (!is_flat || slices == 1) && (!is_line || rows == 1) && std::max({width, rows, slices}) < kMaxExtent &&
              fits(box_of(image, {}, image.extent), size),
          "an image does not fit its memory");
}

void validate_block(const Block& block, const Content& after) {
  require(block.kind <= Block::Kind::svm && block.size != 0 && end_of(make_box(block.offset, {block.size, 1, 1})) &&
              (block.kind == Block::Kind::image) == (block.image.type != 0),
          "a block is malformed");
  for (const Content& content : {block.before, after})
    require(content.size == 0 || content.size == block.size, "a block's data has the wrong size");
  if (block.image.type != 0) {
    validate_image(block.image, block.size);
    require(block.image.row_pitch == block.image.extent[0] * pixel_size(block.image) &&
                end_of(box_of(block.image, {}, block.image.extent)) == block.size,
            "an image has gaps");
  }
  require(block.mappings.size() <= kMaxMappings, "a block has too many mappings");
  for (const Mapping& mapping : block.mappings) require(end_of(mapping.box).has_value(), "a mapping is malformed");
}

void validate_operand(const Command& command, const Operand& operand) {
  require(operand.kind <= Operand::Kind::memory, "an operand is of no known kind");
  if (operand.kind != Operand::Kind::memory) return;
  require(operand.block < command.blocks.size(), "an operand names no block");
  const Block& block = command.blocks[operand.block];
  require(operand.offset <= block.size && operand.size <= block.size - operand.offset,
          "an operand lies outside its block");
  if (operand.image.type != 0) validate_image(operand.image, operand.size);
  if (block.kind == Block::Kind::image) {
    require(operand.offset == 0 && operand.image.type == block.image.type &&
                operand.image.extent == block.image.extent && operand.image.row_pitch == block.image.row_pitch &&
                pixel_size(operand.image) == pixel_size(block.image),
            "an operand is not the image of its block");
  }
  require(operand.image.type == 0 || block.kind == Block::Kind::image || block.kind == Block::Kind::buffer,
          "an image is in memory that cannot hold one");
  require(!command.is_launch() || block.kind != Block::Kind::host, "a kernel is given the host's memory");
}

Side side_of(const Command& command, const Operand& operand) {
  if (operand.kind != Operand::Kind::memory) return kValue;
  if (operand.image.type != 0) return kImage;
  const Block::Kind kind = command.blocks[operand.block].kind;
  return kind == Block::Kind::host ? kHost : kind == Block::Kind::svm ? kSvm : kBuffer;
}

void validate_side(const Command& command, const Operand& operand, bool has_rows) {
  const Box& box = operand.box;
  require(fits(box, command.blocks[operand.block].size), "a transfer reaches outside its block");
  const bool is_rectangle = command.type >= CL_COMMAND_READ_BUFFER_RECT && command.type <= CL_COMMAND_COPY_BUFFER_RECT;
  const Side side = side_of(command, operand);
  if (side == kImage) {
    const Box whole = box_of(operand.image, {}, operand.image.extent);
    require(box.start >= operand.offset && box.row_pitch == whole.row_pitch && box.slice_pitch == whole.slice_pitch &&
                box.extent[0] % pixel_size(operand.image) == 0,
            "a transfer does not suit its image");
  } else if (side == kHost || !is_rectangle) {
    require(box.row_pitch == box.extent[0] && box.slice_pitch == box.row_pitch * box.extent[1], "a transfer has gaps");
  }
  const bool is_one_row = !has_rows || (command.is_unmap() && side == kBuffer);
  require(!is_one_row || (box.extent[1] == 1 && box.extent[2] == 1), "a linear transfer has rows");
}

void validate_transfer(const Command& command) {
  const auto* shape = std::ranges::find(kShapes, command.type, &Shape::type);
  require(shape != kShapes.end() && command.operands.size() == 2, "it is of no known type");
  const Operand& source = command.operands[0];
  const Operand& target = command.operands[1];
  require((side_of(command, source) & shape->source) != 0 && (side_of(command, target) & shape->target) != 0,
          "its operands do not suit its type");
  validate_side(command, target, shape->has_rows);
  if (command.is_fill()) {
    const std::size_t size = source.value.size();
    require(target.image.type != 0 ? size == kColorSize : std::has_single_bit(size) && size <= kMaxPatternSize,
            "a fill's pattern has the wrong size");
  } else {
    validate_side(command, source, shape->has_rows);
    require(source.box.extent == target.box.extent, "a transfer's sides differ in size");
  }
}

}  // namespace

void validate(const Command& command, const std::vector<Content>& after, std::uint64_t memory_limit) {
  require(command.blocks.size() <= kMaxBlocks && command.operands.size() <= kMaxOperands, "it has too many parts");
  require(after.size() == command.blocks.size(), "its results are not those of its blocks");
  std::uint64_t total = 0;
  for (std::size_t index = 0; index < after.size(); ++index) {
    validate_block(command.blocks[index], after[index]);
    total += command.blocks[index].size;
    if (total > memory_limit) {
      throw Damage(fmt::format("it is too large: it uses {} bytes or more, and this machine's memory allows {}", total,
                               memory_limit),
                   "use a machine with more memory, or record smaller inputs");
    }
  }
  for (const Operand& operand : command.operands) validate_operand(command, operand);
  if (!command.obstacle.empty()) return;
  if (!command.is_launch()) return validate_transfer(command);
  require(command.launch.dimensions >= 1 && command.launch.dimensions <= 3, "a launch has no dimensions, or too many");
}

void validate(const Program& program) {
  require(program.is_linked ? !program.units.empty() : program.units.size() == 1, "a program has no parts");
  for (const Unit& unit : program.units)
    require(unit.form <= Unit::Form::intermediate, "a program is of no known form");
}

std::string name_of(const Command& command) {
  if (command.is_launch()) return fmt::format("kernel '{}'", check::with_demangled_names(command.launch.kernel));
  const auto* shape = std::ranges::find(kShapes, command.type, &Shape::type);
  return shape != kShapes.end() ? shape->function : fmt::format("a command of type {:#x}", command.type);
}

}  // namespace refcl::trace
