// Decides whether a function is vectorized, and with which tile.
#include "compiler/vectorize/vectorize.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/vectorize/cost_model.hpp"
#include "compiler/vectorize/interleave.hpp"
#include "compiler/vectorize/linearize.hpp"
#include "compiler/vectorize/wide_code.hpp"

namespace refcl::compiler::vectorize {
namespace {

// In machine instructions. Beyond the first, a tile is not made larger than a register. Beyond the second, compiling
// would take seconds, and the code stays scalar.
constexpr double kGenerousSize = 3000;
constexpr double kLargestSize = 40000;
constexpr double kLargestSpill = 32 << 10;

// Larger code must be estimated to take no more than this part of the time.
constexpr double kWorthwhile = 0.93;
constexpr double kCostOfMask = 1.1;

llvm::Argument* parameter(const llvm::Function& function, TileParameter which) {
  return function.getArg(function.arg_size() - which);
}

Ids ids_of(const llvm::Function& function) { return {{parameter(function, kColumn)}, {parameter(function, kRow)}}; }

// A loop that watches memory may be waiting for another work-item, which in the same tile would be waiting for it.
bool may_wait(const Structure& structure) {
  return llvm::any_of(llvm::instructions(structure.function()), [&](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    const auto watches = [](const llvm::Instruction& step) {
      return (step.isAtomic() || step.isVolatile()) && !step.use_empty();
    };
    const auto calls_on = [](const llvm::Instruction& step) {
      return llvm::isa<llvm::CallInst>(step) && !llvm::isa<llvm::IntrinsicInst>(step) && step.mayReadFromMemory();
    };
    if (callee != nullptr &&
        llvm::any_of(llvm::instructions(*callee), [&](const auto& step) { return watches(step) || calls_on(step); })) {
      return true;
    }
    return watches(instruction) && structure.loops().getLoopFor(instruction.getParent()) != nullptr;
  });
}

bool fits_buffers(const llvm::Instruction& instruction) {
  llvm::Type* type =
      llvm::isa<llvm::StoreInst>(instruction) ? llvm::getLoadStoreType(&instruction) : instruction.getType();
  return leaf_count(type) <= kMostLeaves && llvm::all_of(leaf_types(type), [](const llvm::Type* leaf) {
           return leaf->getPrimitiveSizeInBits() <= 8 * kLargestLeaf;
         });
}

// What they say of one work-item is not true of a tile.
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
    const unsigned element = element_size(*variable);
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

bool is_ragged(const Tile& tile, const Specialization& groups) { return groups.row_multiple % tile.width != 0; }

// The time of a whole row, against that if no lane were ever idle.
double waste(const Tile& tile, const Specialization& groups) {
  if (!is_ragged(tile, groups)) return 1;
  const unsigned length = groups.local_size[0] != 0 ? groups.local_size[0] : groups.row_length;
  return kCostOfMask * static_cast<double>(llvm::alignTo(length, tile.width)) / length;
}

std::optional<Tile> choose_tile(const Structure& structure, const Request& request, double scalar_cycles,
                                std::uint64_t private_size) {
  const Specialization& groups = request.groups;
  const auto has_room = [&](const Tile& tile, const Cost& cost) {
    return private_size * tile.items() <= request.stack_budget && cost.size <= kLargestSize &&
           cost.stack <= kLargestSpill;
  };
  const CostModel model(structure, request.simd);
  if (request.lanes != 0) {
    const unsigned width = std::clamp(llvm::bit_floor(request.lanes), 4U, kLargestTile);
    const Tile tile{width, std::min(groups.rows_multiple, kLargestTile / width)};
    return has_room(tile, model.of(tile)) ? std::optional(tile) : std::nullopt;
  }

  std::optional<Tile> best;
  double best_cycles = scalar_cycles;
  const unsigned narrowest = std::min(request.simd.words(), groups.row_length);
  for (unsigned items = narrowest; items <= kLargestTile; items *= 2) {
    const double to_beat = best_cycles * kWorthwhile;
    for (Tile tile{items, 1}; tile.width >= narrowest && tile.rows <= groups.rows_multiple;
         tile.width /= 2, tile.rows *= 2) {
      if (tile.width > groups.row_length) continue;
      const Cost cost = model.of(tile);
      const double cycles = cost.cycles * waste(tile, groups);
      if (!has_room(tile, cost) || (items > narrowest && cost.size > kGenerousSize)) return best;
      if (cycles >= std::min(to_beat, best_cycles)) continue;
      best = tile;
      best_cycles = cycles;
    }
  }
  return best;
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

std::optional<Tile> vectorize(llvm::Function& function, const Request& request) {
  if (function.getInstructionCount() > kLargestSize / 2) return std::nullopt;
  drop_hints(function);
  std::unique_ptr<Structure> structure = Structure::of(function, ids_of(function));
  if (structure == nullptr || may_wait(*structure) || !llvm::all_of(llvm::instructions(function), fits_buffers))
    return std::nullopt;
  const double scalar_cycles = CostModel(*structure, request.simd).scalar().cycles;

  const std::uint64_t private_size = multiply_variables(function);
  request.scalarize(function);
  structure = Structure::of(function, ids_of(function));
  expose_strides(*structure);
  const std::optional<Tile> tile = choose_tile(*structure, request, scalar_cycles, private_size);
  if (!tile) return std::nullopt;

  Builder builder(function.getContext());
  parameter(function, kWidth)->replaceAllUsesWith(builder.getInt64(tile->width));
  parameter(function, kItems)->replaceAllUsesWith(builder.getInt64(tile->items()));
  if (is_ragged(*tile, request.groups)) add_row_end_test(function);
  replace_body(function, *tile, request.simd);
  return tile;
}

}  // namespace refcl::compiler::vectorize
