// The vectorizer: turns a function for one work-item into one for a tile of them. docs/vectorizer.md explains it.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <optional>

#include "compiler/specialization.hpp"
#include "compiler/vectorize/tile.hpp"

namespace llvm {
class Function;
}

namespace refcl::compiler::vectorize {

// A tile function returns nothing and has no barrier. Its last parameters are 64-bit integers: these, from the end.
enum TileParameter : unsigned {
  kItems = 1,  // in the tile
  kWidth,      // of the tile
  kRoom,       // the work-items from the tile's first column to the end of the group's row
  kRow,        // the work-item's place in the tile
  kColumn,
};

struct Request {
  Simd simd;
  Specialization groups;
  unsigned lanes;  // as in Generation
  std::uint64_t stack_budget;
  llvm::function_ref<void(llvm::Function&)> scalarize;  // takes the operations on OpenCL's vector types apart
};

// Afterwards the function does the work of the whole tile that is returned, and reads none of the parameters above but
// kRoom. If scalar code is faster, or there can be no other, the function is spoilt and nothing is returned.
std::optional<Tile> vectorize(llvm::Function& function, const Request& request);

}  // namespace refcl::compiler::vectorize
