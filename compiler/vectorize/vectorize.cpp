// Decides whether a function is vectorized, and takes it through the steps.
#include "compiler/vectorize/vectorize.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/ir/spir.hpp"
#include "compiler/ir/sub_group_intrinsics.hpp"
#include "compiler/vectorize/choose_tile.hpp"
#include "compiler/vectorize/cost_model.hpp"
#include "compiler/vectorize/instructions.hpp"
#include "compiler/vectorize/interleave.hpp"
#include "compiler/vectorize/linearize.hpp"
#include "compiler/vectorize/neighbours.hpp"
#include "compiler/vectorize/wide_code.hpp"

namespace refcl::compiler::vectorize {
namespace {

// Estimates are rough: above this part of the scalar time, only a measurement can tell which is faster.
constexpr double kAutotuningThreshold = 0.2;

llvm::Argument* parameter(const llvm::Function& function, TileParameter which) {
  return function.getArg(function.arg_size() - which);
}

Ids ids_of(const llvm::Function& function) { return {{parameter(function, kColumn)}, {parameter(function, kRow)}}; }

// A loop that watches memory may be waiting for another work-item, which in the same tile would be waiting for it.
bool may_wait(const Structure& structure) {
  return llvm::any_of(llvm::instructions(structure.function()), [&](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    const auto may_watch = [](const llvm::Instruction& step) {
      return watches_memory(step) || (is_real_call(step) && step.mayReadFromMemory());
    };
    if (callee != nullptr && llvm::any_of(llvm::instructions(*callee), may_watch)) return true;
    return watches_memory(instruction) && structure.loops().getLoopFor(instruction.getParent()) != nullptr;
  });
}

bool fits_buffers(const llvm::Instruction& instruction) {
  llvm::Type* type =
      llvm::isa<llvm::StoreInst>(instruction) ? llvm::getLoadStoreType(&instruction) : instruction.getType();
  return leaf_count(type) <= kMostLeaves && llvm::all_of(leaf_types(type), [](const llvm::Type* leaf) {
           return leaf->getPrimitiveSizeInBits() <= 8 * kLargestLeaf;
         });
}

// Hints such as alias scopes describe one work-item, and are not true of a tile.
void drop_hints(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    instruction.setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
    instruction.setMetadata(llvm::LLVMContext::MD_alias_scope, nullptr);
    if (llvm::isa<llvm::LifetimeIntrinsic, llvm::AssumeInst, llvm::NoAliasScopeDeclInst>(instruction))
      instruction.eraseFromParent();
  }
}

// Gives each work-item of the tile its own private variables. Returns the bytes for each.
std::uint64_t multiply_variables(llvm::Function& function) {
  llvm::SmallVector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) variables.push_back(variable);
  }
  std::uint64_t total = 0;
  for (llvm::AllocaInst* variable : variables) {
    Builder builder(variable);
    const std::uint64_t size =
        llvm::alignTo(*variable->getAllocationSize(function.getDataLayout()), variable->getAlign());
    llvm::AllocaInst* all =
        builder.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), size), parameter(function, kItems));
    all->setAlignment(std::max(variable->getAlign(), llvm::Align(64)));
    note_shape(*all, {});
    llvm::Value* item = builder.CreateAdd(builder.CreateMul(parameter(function, kRow), parameter(function, kWidth)),
                                          parameter(function, kColumn));
    const unsigned element = prepare_interleaving(*variable);
    llvm::Value* own =
        builder.CreatePtrAdd(all, builder.CreateMul(item, builder.getInt64(element != 0 ? element : size)));
    if (element != 0) {
      move_interleaved(*variable, own, parameter(function, kItems));
    } else {
      variable->replaceAllUsesWith(own);
      variable->eraseFromParent();
    }
    total += size;
  }
  return total;
}

// Many kernels take x for a matrix's row, so that their addresses are consecutive in y. If so, this swaps the two.
bool turn_if_faster(llvm::Function& function, const Structure& along_x, const Request& request) {
  constexpr double kClearGain = 0.7;
  const auto& [x, y] = request.groups.sides;
  if (!request.may_transpose || y.length == 1) return false;
  llvm::Argument* column = parameter(function, kColumn);
  llvm::Argument* row = parameter(function, kRow);
  const double straight = cycles_in_one_register(along_x, request.simd, x);
  const double turned = cycles_in_one_register(*Structure::of(function, {{row}, {column}}), request.simd, y);
  if (turned >= kClearGain * straight) return false;
  const auto column_uses = llvm::to_vector(llvm::make_pointer_range(column->uses()));
  row->replaceAllUsesWith(column);
  for (llvm::Use* use : column_uses) use->set(row);
  return true;
}

// Whether lanes each use a cache line of their own, which the rows below use too, as when a matrix is transposed.
bool shares_lines_downwards(const Structure& structure) {
  constexpr Tile kAnyTile = {.width = 4};
  constexpr std::int64_t kNearby = 16;
  llvm::Function& function = structure.function();
  const Divergence across = structure.divergence(kAnyTile);
  const auto turned = Structure::of(function, {{parameter(function, kRow)}, {parameter(function, kColumn)}});
  const Divergence down = turned->divergence(kAnyTile);
  return llvm::any_of(llvm::instructions(function), [&](const llvm::Instruction& instruction) {
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
    return pointer != nullptr && pointer->getType()->getPointerAddressSpace() == spir::kGlobal &&
           across.shape(pointer).is_varying() && down.shape(pointer).stride > 0 &&
           down.shape(pointer).stride <= kNearby;
  });
}

bool only_streams(const Structure& structure, const Tile& tile) {
  constexpr std::int64_t kLongestStride = 32;
  const Divergence divergence = structure.divergence(tile);
  const auto is_scattered = [&](const llvm::Instruction& instruction) {
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
    if (pointer == nullptr || pointer->getType()->getPointerAddressSpace() != spir::kGlobal) return false;
    const Shape shape = divergence.shape(pointer);
    return shape.is_varying() || shape.is_risky || shape.stride > kLongestStride || shape.stride < -kLongestStride;
  };
  return structure.loops().empty() && llvm::none_of(llvm::instructions(structure.function()), is_scattered);
}

void widen_scattered_accesses(std::unique_ptr<Structure> structure, llvm::FunctionAnalysisManager& analyses) {
  llvm::Function& function = structure->function();
  if (unroll_row_walks(*structure, analyses)) {
    analyses.clear();
    structure = Structure::of(function, ids_of(function));
  }
  merge_neighbours(*structure, analyses);
  analyses.clear();
}

// The lanes beyond the end of a row return at once.
void add_row_end_test(llvm::Function& function) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::BasicBlock* body = entry.splitBasicBlock(entry.begin(), "in_row");
  llvm::BasicBlock* beyond = llvm::BasicBlock::Create(function.getContext(), "beyond_row", &function);
  Builder builder(beyond);
  builder.CreateRetVoid();
  entry.getTerminator()->eraseFromParent();
  builder.SetInsertPoint(&entry);
  const auto narrow = [&](TileParameter which) {
    return builder.CreateTrunc(parameter(function, which), builder.getInt32Ty());
  };
  llvm::Value* column = narrow(kColumn);
  builder.CreateCondBr(builder.CreateICmpSLT(column, narrow(kRoom)), body, beyond);
}

void replace_body(llvm::Function& function, const Tile& tile, const Simd& simd) {
  llvm::Function* wide =
      llvm::Function::Create(function.getFunctionType(), function.getLinkage(), "", function.getParent());
  linearize(*wide, Structure::of(function, ids_of(function))->divergence(tile), simd,
            parameter(function, kColumn)->getArgNo(), parameter(function, kRow)->getArgNo());
  function.dropAllReferences();
  function.splice(function.end(), wide);
  for (auto [temporary, lasting] : llvm::zip_equal(wide->args(), function.args()))
    temporary.replaceAllUsesWith(&lasting);
  wide->eraseFromParent();
}

}  // namespace

std::optional<Result> vectorize(llvm::Function& function, const Request& request) {
  if (function.getInstructionCount() > kLargestSize / 2) return std::nullopt;
  drop_hints(function);
  std::unique_ptr<Structure> structure = Structure::of(function, ids_of(function));
  if (structure == nullptr || may_wait(*structure) || !llvm::all_of(llvm::instructions(function), fits_buffers))
    return std::nullopt;
  const auto is_out_of_reach = [&](const llvm::Instruction& instruction) {
    return is_sub_group_intrinsic(instruction) && !can_widen_sub_group_intrinsic(instruction);
  };
  if (llvm::any_of(llvm::instructions(function), is_out_of_reach)) return std::nullopt;
  const double scalar_cycles = CostModel(*structure, request.simd).scalar().cycles;
  const bool is_along_y = turn_if_faster(function, *structure, request);
  Sides sides = request.groups.sides;
  if (is_along_y) std::swap(sides[0], sides[1]);
  const bool goes_down = sides[1].length > 1 && shares_lines_downwards(*structure);
  if (goes_down) sides[0].length = std::min(sides[0].length, request.simd.words());

  widen_scattered_accesses(std::move(structure), *request.analyses);
  const std::uint64_t private_size = multiply_variables(function);
  request.scalarize(function);
  structure = Structure::of(function, ids_of(function));
  expose_strides(*structure);
  const std::optional<Choice> choice = choose_tile(
      *structure, request, sides, request.groups.local_size[is_along_y ? 1 : 0], scalar_cycles, private_size);
  if (!choice) return std::nullopt;

  const Tile& tile = choice->tile;
  const double worst =
      request.lanes != 0 ? 0 : CostModel(*structure, request.simd).of(tile, Scenario::worst).cycles / scalar_cycles;
  if (worst > 1 && !request.may_autotune) return std::nullopt;
  const bool streams = tile.rows == 1 && only_streams(*structure, tile);
  Builder builder(function.getContext());
  parameter(function, kWidth)->replaceAllUsesWith(builder.getInt64(tile.width));
  parameter(function, kItems)->replaceAllUsesWith(builder.getInt64(tile.items()));
  if (sides[0].multiple % tile.width != 0) add_row_end_test(function);
  replace_body(function, tile, request.simd);
  return Result{tile, is_along_y, goes_down, streams, request.may_autotune && worst > kAutotuningThreshold};
}

}  // namespace refcl::compiler::vectorize
