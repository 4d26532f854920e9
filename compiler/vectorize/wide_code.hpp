// The vector function while it is written: what each of the scalar function's values has become, and which lanes are
// active. One file for each kind of instruction works on this.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "compiler/vectorize/divergence.hpp"
#include "compiler/vectorize/leaves.hpp"

namespace refcl::compiler::vectorize {

struct AccessPlan;

// A vector of i1 for each row. It is a constant where all lanes are known to be active.
using Mask = llvm::SmallVector<llvm::Value*, 4>;

// The bytes of each of WideCode's buffers: enough for a leaf of every work-item, or for every leaf of one.
inline constexpr unsigned kLargestLeaf = 16;
inline constexpr unsigned kMostLeaves = 64;
inline constexpr unsigned kBufferSize = kLargestLeaf * std::max(kLargestTile, kMostLeaves);

class WideCode {
 public:
  WideCode(llvm::Function& function, const Divergence& divergence, const Simd& simd);

  Shape shape(const llvm::Value* value) const { return divergence.shape(value); }
  unsigned rows(const Shape& shape) const { return shape.by_row ? tile.rows : 1; }
  llvm::FixedVectorType* wide(llvm::Type* leaf) const { return llvm::FixedVectorType::get(leaf, tile.width); }
  llvm::Value* splat(llvm::Value* scalar) { return builder.CreateVectorSplat(tile.width, scalar); }

  // Of a value that is not varying: what it is in a row's first lane, and the condition on which its stride holds.
  llvm::Value* base(llvm::Value* value, unsigned row) const;
  llvm::Value* guard(llvm::Value* value, unsigned row);
  void define_base(const llvm::Value& value, unsigned row, llvm::Value* base, llvm::Value* guard = nullptr);

  // Any value in all lanes of a row. Unless it is varying, this is computed here and now.
  Leaves leaves(llvm::Value* value, unsigned row);
  llvm::Value* vector(llvm::Value* value, unsigned row) { return leaves(value, row).front(); }
  void define(const llvm::Value& value, unsigned row, Leaves leaves);

  bool has_all_lanes() const;

  // The lanes of one row that need a value of the shape. If the rows share it, those that any row needs.
  llvm::Value* lanes_for(const Shape& shape, unsigned row);

  // Logic on conditions and on vectors of them, with constants folded.
  llvm::Value* both(llvm::Value* first, llvm::Value* second);
  llvm::Value* either(llvm::Value* first, llvm::Value* second);
  llvm::Value* any(llvm::ArrayRef<llvm::Value*> rows);
  llvm::Value* all(llvm::ArrayRef<llvm::Value*> rows);

  // Branches on a condition that is likely to hold, and returns the values of the side that was taken.
  Leaves choose(llvm::Value* condition, llvm::function_ref<Leaves()> usually, llvm::function_ref<Leaves()> otherwise,
                unsigned odds = 30);

  llvm::BasicBlock* add_block(const llvm::Twine& name);
  llvm::AllocaInst* add_variable(llvm::Type* type, llvm::Value* count = nullptr);

  // Storage on the stack, which holds nothing from one of the scalar function's instructions to the next.
  llvm::Value* buffer(unsigned index);

  const Divergence& divergence;
  const Tile tile;
  const Simd& simd;
  Builder builder;
  Mask mask;
  // The scalar function's addresses whose memory is being prefetched, each as a base and an offset.
  llvm::SmallVector<std::pair<const llvm::Value*, std::int64_t>> prefetched;

 private:
  struct Row {
    llvm::Value* base = nullptr;
    llvm::Value* guard = nullptr;
    Leaves leaves;
    const llvm::BasicBlock* computed_in = nullptr;  // where the leaves may be used, unless the value is varying
  };
  using Key = std::pair<const llvm::Value*, unsigned>;

  Key key(const llvm::Value* value, unsigned row) const { return {value, shape(value).by_row ? row : 0}; }
  Leaves spread(llvm::Value* value, unsigned row);

  llvm::Function& function_;
  llvm::DenseMap<Key, Row> values_;
  llvm::SmallVector<llvm::Value*> buffers_;
};

// operations.cpp: what acts on no memory.
bool has_vector_form(const llvm::Instruction& instruction, const Divergence& divergence);
Leaves widen_operation(WideCode& code, llvm::Instruction& instruction, unsigned row);

// division.cpp: one leaf of an integer division or remainder.
llvm::Value* divide(WideCode& code, const llvm::Instruction& division, llvm::Value* dividend, llvm::Value* divisor);

// guards.cpp: an instruction that is not varying, as a scalar.
void emit_base(WideCode& code, llvm::Instruction& instruction, unsigned row);
llvm::Value* harmless_divisor(Builder& builder, const llvm::Instruction& division, llvm::Value* dividend,
                              llvm::Value* divisor);

// accesses.cpp and atomics.cpp. These define the instruction in all rows.
void widen_access(WideCode& code, llvm::Instruction& access);
bool can_combine_atomics(const llvm::Instruction& instruction, const Divergence& divergence);
void combine_atomics(WideCode& code, llvm::AtomicRMWInst& update);

// atomics.cpp: an update without a result, as of a histogram, in which some lanes may have the same address.
bool may_share_addresses(const llvm::Instruction& instruction, const Divergence& divergence);
void combine_by_address(WideCode& code, llvm::AtomicRMWInst& update);

// hidden_runs.cpp: an access with varying addresses, which may turn out to be contiguous.
struct HiddenRun {
  llvm::Value* holds;  // for the active lanes
  llvm::Value* start;
};
bool may_hide_run(const AccessPlan& plan, const Divergence& divergence, const Simd& simd);
HiddenRun find_hidden_run(WideCode& code, const AccessPlan& plan, unsigned row);

// screen_checks.cpp
bool is_tile_check(const llvm::Instruction& instruction, const Divergence& divergence);
void widen_check(WideCode& code, llvm::Instruction& check);

// sub_group_calls.cpp: an intrinsic of ir/sub_group_intrinsics.hpp, in a tile that is a sub-group. The first tells
// whether its operation is known well enough. shape.cpp has the shape of its result.
bool can_widen_sub_group_intrinsic(const llvm::Instruction& instruction);
void widen_sub_group_intrinsic(WideCode& code, llvm::Instruction& instruction);

// each_lane.cpp: runs any instruction for one active lane after another. The result has the leaves of each row in turn,
// or none if nothing uses them.
Leaves run_for_each_lane(WideCode& code, llvm::Instruction& instruction);
void define_rows(WideCode& code, const llvm::Instruction& instruction, llvm::ArrayRef<llvm::Value*> leaves);

}  // namespace refcl::compiler::vectorize
