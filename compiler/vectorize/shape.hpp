// How a value differs between the work-items of a tile.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <optional>

#include "compiler/vectorize/tile.hpp"

namespace llvm {
class Instruction;
class Value;
}  // namespace llvm

namespace refcl::compiler::vectorize {

// A shape describes only the active lanes.
struct Shape {
  enum class Kind : std::uint8_t {
    affine,   // lane i holds base + i * stride, modulo the type's size; so one scalar stands for a row
    guarded,  // the same if a condition holds, which is likely: that an int does not wrap, or that a clamp does nothing
    varying,
  };

  static Shape varying(bool by_row) { return {.kind = Kind::varying, .by_row = by_row}; }

  bool is_varying() const { return kind == Kind::varying; }
  bool is_guarded() const { return kind == Kind::guarded; }
  bool is_same_in_row() const { return kind == Kind::affine && stride == 0; }
  bool is_uniform() const { return is_same_in_row() && !by_row; }
  bool operator==(const Shape&) const = default;

  Kind kind = Kind::affine;
  bool by_row = false;     // it may differ from one row to the next
  bool is_risky = false;   // of a guarded value: for some arguments of the kernel, the condition never holds
  std::uint8_t depth = 0;  // of a guarded value: the operations since the last that is not guarded
  std::int64_t stride = 0;
};

// All lanes agree in these.
constexpr std::uint64_t bits_below_stride(std::uint64_t stride) { return ~stride & (stride - 1); }

using ShapeOf = llvm::function_ref<Shape(const llvm::Value*)>;

// The shape of anything but a phi, from those of its operands.
Shape infer_shape(const llvm::Instruction& instruction, ShapeOf shape_of, const Tile& tile);

// These are for a selection whose condition is not varying. The first tells whether its stride is the same whichever
// side it takes. If not, the second guesses the value of the condition, unless neither side is more likely.
bool has_stride_either_way(const llvm::Instruction& selection, ShapeOf shape_of);
std::optional<bool> likely_side(const llvm::Instruction& selection, ShapeOf shape_of);

// States what no rule could find: the shape of a value that is loaded after a barrier, or of a whole tile's variable.
void note_shape(llvm::Instruction& instruction, const Shape& shape);

}  // namespace refcl::compiler::vectorize
