// Names a command's memory as the application knows it, and gives each part a type.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oracle/replay/elements.hpp"
#include "oracle/trace/model.hpp"

namespace refcl::oracle {

struct Parameter {
  std::string name;
  std::string type;  // "float4*"
};

// A whole number of elements in one block.
struct Output {
  std::size_t block = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  ElementType type;
  unsigned lanes = 1;      // of a vector or a pixel; 3 take the room of 4 in a vector
  bool is_opaque = false;  // the type is a guess: that of a structure, or of bytes that a kernel may cast
  std::string label;       // "argument 1 'out'"
  std::optional<unsigned> argument;
  std::string argument_name;
  std::int64_t first_index = 0;  // the application's number for the first element
  trace::Image image;
  std::uint64_t row_length = 0;  // in elements, if it seems to have rows

  // If only a stretch of the block is compared: the output that this is a part of, and its elements before that.
  std::shared_ptr<const Output> whole = nullptr;
  std::uint64_t skipped = 0;

  std::uint64_t count() const { return size / type.size; }
  bool is_padding(std::uint64_t index) const { return lanes == 3 && image.type == 0 && index % 4 == 3; }
  std::string_view in(const std::vector<std::string>& blocks) const {
    return std::string_view(blocks[block]).substr(offset, size);
  }

  // "element 5", "element 1.s2" or "pixel (3, 4), channel 0"
  std::string place(std::uint64_t index) const;
};

// Together they cover each block. `parameters` may be empty.
std::vector<Output> outputs_of(const trace::Command& command, const std::vector<Parameter>& parameters);

// The part that lies in a stretch of its block, with its offset counted from there. The stretch cuts no vector.
Output part_of(const Output& output, std::uint64_t begin, std::uint64_t end);

}  // namespace refcl::oracle
