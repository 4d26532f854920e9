// Gives each region scalar code, vector code or both, and lists the functions in abi::kRegionTable.
#include <llvm/IR/Module.h>

#include "compiler/passes/item_function.hpp"
#include "compiler/passes/optimizer.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/region_code.hpp"
#include "compiler/vectorize/vectorize.hpp"
#include "compiler/vectorize/widen_masks.hpp"

namespace refcl::compiler::passes {
namespace {

llvm::Function* build_region(llvm::Function& item, const llvm::BasicBlock& start, bool is_unanimous,
                             const vectorize::Request* wide, Optimizer& optimizer) {
  const auto finish = [&](llvm::Function& function) {
    lower_local_atomics(function);
    optimizer.optimize_item_loop(function);
    remove_traps(function);
    return &function;
  };
  // Work-items that may part at a barrier need code for any span of them.
  llvm::Function* scalar = is_unanimous ? nullptr : finish(loop_over_items(item, start));
  if (llvm::Function* tiles = wide != nullptr ? loop_over_tiles(item, start, *wide, scalar) : nullptr) {
    vectorize::widen_masks(*finish(*tiles), wide->simd);
    return tiles;
  }
  return scalar != nullptr ? scalar : finish(loop_over_items(item, start));
}

}  // namespace

void build_regions(llvm::Function& item, const Regions& regions, const vectorize::Request* wide, Optimizer& optimizer) {
  const std::vector<const llvm::BasicBlock*> starts = region_starts(item, regions.count);
  if (starts.size() != regions.count) wide = nullptr;
  llvm::SmallVector<llvm::Constant*> entries;
  for (const llvm::BasicBlock* start : starts)
    entries.push_back(build_region(item, *start, regions.is_unanimous, wide, optimizer));
  entries.resize(regions.count, entries.front());

  auto* type = llvm::ArrayType::get(item.getType(), regions.count);
  auto* table = llvm::cast<llvm::GlobalVariable>(item.getParent()->getOrInsertGlobal(abi::kRegionTable, type));
  table->setInitializer(llvm::ConstantArray::get(type, entries));
  table->setConstant(true);
  item.eraseFromParent();
}

}  // namespace refcl::compiler::passes
