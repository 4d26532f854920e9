// The vectorizer: turns a function for one work-item into one for a tile of them.
// docs/internals/vectorizer.md explains it.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/PassManager.h>

#include <cstdint>
#include <optional>

#include "compiler/specialization.hpp"
#include "compiler/vectorize/tile.hpp"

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
  unsigned lanes;  // the width of the tile, or 0 to leave that to the cost model
  std::uint64_t stack_budget;
  bool may_autotune;                                    // whether the code can be timed against scalar code
  bool may_transpose;                                   // whether the lanes may follow y
  llvm::function_ref<void(llvm::Function&)> scalarize;  // takes the operations on OpenCL's vector types apart
  llvm::FunctionAnalysisManager* analyses;              // it has none of the function, before or after
  unsigned sub_group_size = 0;  // unless 0, code with sub-group intrinsics must get tiles that are sub-groups
};

struct Result {
  Tile tile;
  bool is_along_y;    // x and y have changed places: lanes follow y, and rows x
  bool goes_down;     // each tile should be followed by the one below it, not the one beside it
  bool only_streams;  // the tile is one row, without a loop, and its neighbours in x use the memory next to its own
  bool may_lose_to_scalar;
};

// Afterwards the function does the work of the whole tile, and reads none of the parameters above but kRoom.
// If scalar code is faster, or there can be no other, nothing is returned, and the function must be discarded.
std::optional<Result> vectorize(llvm::Function& function, const Request& request);

}  // namespace refcl::compiler::vectorize
