// The work-items that run at once, and the instructions that there are to run them with.
#pragma once

namespace llvm {
class TargetMachine;
}

namespace refcl::compiler::vectorize {

inline constexpr unsigned kNarrowestTile = 4;

// One bit for each must fit a word.
inline constexpr unsigned kLargestTile = 64;

// A row is one vector, with consecutive x ids in its lanes. Rows have consecutive y ids, and share what does not
// depend on y. LLVM divides a vector that is wider than a register, which gives the processor independent work.
struct Tile {
  unsigned width = 1;
  unsigned rows = 1;
  bool is_sub_group = false;  // its one row is a sub-group, whose work-items have consecutive local linear ids

  unsigned items() const { return width * rows; }
};

struct Simd {
  explicit Simd(const llvm::TargetMachine& machine);

  unsigned words() const { return register_bits / 32; }

  unsigned register_bits;
  unsigned registers;
  unsigned units;           // the operations on whole registers that start in a cycle
  bool has_mask_registers;  // with them come scatters, and masked accesses of any element size at no extra cost
  bool has_gathers;         // and masked accesses of 32 and 64 bits
};

}  // namespace refcl::compiler::vectorize
