// What a trace holds. docs/reference/trace-format.md gives the bytes.
//
// Each command stands alone: it names all the memory that it can reach, with the bytes that the driver had there before
// and after. So any one of them can be run again without the others.
#pragma once

#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

// Lists a structure's fields in the order in which they are stored. New ones go at the end.
#define REFCL_TRACE_FIELDS(...)                   \
  auto fields() { return std::tie(__VA_ARGS__); } \
  auto fields() const { return std::tie(__VA_ARGS__); }

namespace refcl::trace {

using Sizes = std::array<std::uint64_t, 3>;

// Bytes that are stored elsewhere in the file, once however often they occur.
struct Content {
  std::uint64_t size = 0;
  std::uint64_t position = 0;

  REFCL_TRACE_FIELDS(size, position)
  auto operator<=>(const Content&) const = default;
};

struct Device {
  std::string platform;
  std::string name;
  std::string version;  // CL_DRIVER_VERSION
  bool keeps_denormals = true;
  bool has_double = true;

  REFCL_TRACE_FIELDS(platform, name, version, keeps_denormals, has_double)
};

// What one call made a program from.
struct Unit {
  enum class Form { source, binary, intermediate };

  Form form = Form::source;
  std::string text;  // a source has its included files in place
  std::string options;

  REFCL_TRACE_FIELDS(form, text, options)
};

// A name that a source tests, as the driver's compiler predefines it.
struct Macro {
  std::string name;
  bool is_defined = false;
  std::string value;

  REFCL_TRACE_FIELDS(name, is_defined, value)
};

struct Program {
  std::vector<Unit> units;
  bool is_linked = false;  // otherwise it is one unit, which was built
  std::string link_options;
  std::vector<Macro> macros;

  REFCL_TRACE_FIELDS(units, is_linked, link_options, macros)
};

struct Image {
  cl_mem_object_type type = 0;  // 0 where there is no image
  cl_channel_order order = 0;
  cl_channel_type channel_type = 0;
  Sizes extent = {};  // as the region of a transfer of the whole
  std::uint64_t row_pitch = 0;

  REFCL_TRACE_FIELDS(type, order, channel_type, extent, row_pitch)
  bool operator==(const Image&) const = default;
};

// Rows of bytes, as runtime/storage/region.hpp has them, by offset.
struct Box {
  std::uint64_t start = 0;
  Sizes extent = {0, 1, 1};
  std::uint64_t row_pitch = 0;
  std::uint64_t slice_pitch = 0;

  REFCL_TRACE_FIELDS(start, extent, row_pitch, slice_pitch)
};

struct Mapping {
  Box box;  // in the storage
  bool is_for_writing = false;

  REFCL_TRACE_FIELDS(box, is_for_writing)
};

// A stretch of one storage: of a buffer with its sub-buffers, an image, an SVM allocation, or the host's memory.
// A command's blocks do not overlap. An image is always whole, and its rows have no gaps.
struct Block {
  enum class Kind { host, buffer, image, svm };

  Kind kind = Kind::host;
  std::uint64_t storage = 0;  // numbers them within a process, from 1; 0 for the host's memory
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  cl_mem_flags flags = 0;     // the kernels' access, and SVM's grain
  bool began_blank = false;   // the storage was created without contents
  std::uint64_t address = 0;  // of an SVM block
  Image image;
  std::vector<Mapping> mappings;  // those that were open
  Content before;                 // empty if the command cannot depend on it

  REFCL_TRACE_FIELDS(kind, storage, offset, size, flags, began_blank, address, image, mappings, before)
};

struct Sampler {
  cl_bool is_normalized = CL_FALSE;
  cl_addressing_mode addressing = 0;
  cl_filter_mode filter = 0;

  REFCL_TRACE_FIELDS(is_normalized, addressing, filter)
};

// A kernel's argument, or one side of a transfer.
struct Operand {
  enum class Kind { value, no_value, sampler, memory };

  Kind kind = Kind::value;
  std::string value;
  std::uint64_t size = 0;  // of the memory object, or as clSetKernelArg was told without a value
  Sampler sampler;
  std::uint64_t block = 0;
  std::uint64_t offset = 0;  // in the block, of the memory object or the SVM pointer
  cl_mem_flags flags = 0;
  Image image;
  Box box;  // in the block: the bytes that a transfer reads or writes

  REFCL_TRACE_FIELDS(kind, value, size, sampler, block, offset, flags, image, box)
};

struct Launch {
  Content program;
  std::uint64_t build = 0;  // tells apart builds of equal programs, which have program-scope variables of their own
  std::string kernel;
  cl_uint dimensions = 0;
  Sizes offset = {};
  Sizes global = {};
  Sizes local = {};                  // zeros if it was left to the driver
  std::uint64_t max_group_size = 0;  // CL_KERNEL_WORK_GROUP_SIZE
  std::uint64_t sub_group_size = 0;  // 0 if unknown

  REFCL_TRACE_FIELDS(program, build, kernel, dimensions, offset, global, local, max_group_size, sub_group_size)

  std::uint64_t work_items() const {
    return global[0] * (dimensions > 1 ? global[1] : 1) * (dimensions > 2 ? global[2] : 1);
  }
};

// All but a launch have two operands: a source and a target. A fill's source is a value. A map is a transfer to the
// host, and an unmap one from it.
struct Command {
  cl_command_type type = 0;
  Content device;
  std::string obstacle;  // why it cannot be run again, if it cannot; then it has no operands
  std::vector<Block> blocks;
  std::vector<Operand> operands;
  cl_map_flags map_flags = 0;
  Launch launch;

  REFCL_TRACE_FIELDS(type, device, obstacle, blocks, operands, map_flags, launch)

  std::uint64_t bytes() const {
    std::uint64_t total = 0;
    for (const Block& block : blocks) total += block.size;
    return total;
  }
  bool is_launch() const { return type == CL_COMMAND_NDRANGE_KERNEL; }
  bool is_map() const {
    return type == CL_COMMAND_MAP_BUFFER || type == CL_COMMAND_MAP_IMAGE || type == CL_COMMAND_SVM_MAP;
  }
  bool is_unmap() const { return type == CL_COMMAND_UNMAP_MEM_OBJECT || type == CL_COMMAND_SVM_UNMAP; }
  bool is_fill() const {
    return type == CL_COMMAND_FILL_BUFFER || type == CL_COMMAND_FILL_IMAGE || type == CL_COMMAND_SVM_MEMFILL;
  }
  bool maps_for_writing() const { return (map_flags & ~cl_map_flags{CL_MAP_READ}) != 0; }
  // A map that invalidates brings no bytes, and the unmap of a mapping for reading takes none.
  bool moves_bytes() const {
    return is_map() ? map_flags != CL_MAP_WRITE_INVALIDATE_REGION : !is_unmap() || maps_for_writing();
  }
};

// How many of a process's latest commands a command's order is known against.
inline constexpr std::size_t kOrderWindow = 1024;

// The three records of a process, which is known by the position of its first frame.
struct Start {
  std::uint64_t process = 0;
  Content command;
  std::string unordered;  // bit k is set if the application did not order it after the (k + 1)th command before

  REFCL_TRACE_FIELDS(process, command, unordered)
};

struct Results {
  std::vector<Content> after;  // by block; empty where it was not read

  REFCL_TRACE_FIELDS(after)
};

struct Finish {
  enum class Outcome { complete, failed, refused };

  std::uint64_t process = 0;
  Outcome outcome = Outcome::complete;
  std::uint32_t error = 0;  // the code, without its sign
  Content results;

  REFCL_TRACE_FIELDS(process, outcome, error, results)
};

struct Release {
  std::uint64_t process = 0;
  std::uint64_t storage = 0;

  REFCL_TRACE_FIELDS(process, storage)
};

// A call that a launch depends on, such as a build, has failed on the driver.
struct Refusal {
  std::string function;
  std::uint32_t error = 0;  // without its sign

  REFCL_TRACE_FIELDS(function, error)
};

// The application has exited, and all that it did is in the trace.
struct Closing {
  std::uint32_t exit_status = 0;

  REFCL_TRACE_FIELDS(exit_status)
};

}  // namespace refcl::trace
