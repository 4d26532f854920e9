// A generated kernel and its launch, as plain data.
#pragma once

#include <cstdint>
#include <vector>

#include "oracle/fuzz/kernels/type.hpp"

namespace refcl::fuzz {

// Where the parameters go in the text. Only those that it names are declared, so a shrunken kernel has few.
inline constexpr std::string_view kParameters = "@parameters@";

struct Range {
  int items() const;
  int most_items_in_group() const;
  int most_groups() const;
  bool is_uniform() const;

  std::vector<int> size;
  std::vector<int> local_size;  // empty to leave the choice to the driver
  std::vector<std::uint64_t> offset;
};

struct Argument {
  // An image has two dimensions and four channels.
  enum class Kind { value, local, buffer, image };

  std::size_t bytes() const { return static_cast<std::size_t>(count) * Type{scalar}.bits() / 8; }
  // The first bytes of a buffer or an image, which the rest repeat.
  std::string first_bytes() const;

  Kind kind;
  std::string name;
  std::string declared_as;  // what comes before the name in the parameter list
  std::string_view scalar;
  int count = 1;  // of scalars
  std::int64_t value = 0;
  bool is_output = false;
  std::uint64_t seed = 0;  // chooses the contents
  bool may_hold_denormals = true;
  int width = 0;  // of an image
};

struct Kernel {
  std::vector<Argument> arguments() const;
  std::string source() const;

  std::string name;
  std::string text;  // with the marks of pieces.hpp
  std::string options;
  Range range;
  std::vector<Argument> all_arguments;
};

}  // namespace refcl::fuzz
