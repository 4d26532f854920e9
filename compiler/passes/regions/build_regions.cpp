// Gives each region scalar code, vector code or both, and lists the functions in abi::kRegionTable.
#include <llvm/IR/Module.h>

#include "compiler/ir/item_function.hpp"
#include "compiler/passes/lower/passes.hpp"
#include "compiler/passes/optimize/optimizer.hpp"
#include "compiler/passes/regions/passes.hpp"
#include "compiler/passes/regions/region_code.hpp"
#include "compiler/passes/semantics/passes.hpp"
#include "compiler/vectorize/vectorize.hpp"
#include "compiler/vectorize/widen_masks.hpp"

namespace refcl::compiler::passes {
namespace {

using Form = Specialization::Form;

class RegionBuilder {
 public:
  RegionBuilder(llvm::Function& item, abi::KernelLayout& layout, const vectorize::Request& request,
                Optimizer& optimizer)
      : item_(item), layout_(layout), request_(request), optimizer_(optimizer) {}

  llvm::Function& for_any_span(const llvm::BasicBlock& start) { return finish(loop_over_items(item_, start)); }

  llvm::Function& build(const llvm::BasicBlock& start, bool is_convergent) {
    if (request_.groups.form == Form::quick) return for_any_span(start);
    // Work-items that may diverge at a barrier need code for any span of them.
    llvm::Function* parts = is_convergent ? nullptr : &for_any_span(start);
    if (request_.groups.form == Form::vector) {
      if (const std::optional<Tiles> tiles = loop_over_tiles(item_, start, request_, parts)) {
        layout_.may_lose_to_scalar |= tiles->may_lose_to_scalar;
        layout_.long_side = tiles->long_side;
        vectorize::widen_masks(finish(*tiles->function), request_.simd);
        return *tiles->function;
      }
    }
    llvm::Function& scalar = parts != nullptr ? *parts : finish(loop_over_group(item_, start, request_.groups));
    optimizer_.optimize_loops(scalar);
    remove_traps(scalar);
    return scalar;
  }

 private:
  llvm::Function& finish(llvm::Function& function) {
    lower_local_atomics(function);
    if (request_.groups.form != Form::quick) skip_idle_atomics(function);
    if (!request_.groups.is_unoptimized) optimizer_.optimize_item_loop(function);
    remove_traps(function);
    return function;
  }

  llvm::Function& item_;
  abi::KernelLayout& layout_;
  const vectorize::Request& request_;
  Optimizer& optimizer_;
};

}  // namespace

void build_regions(llvm::Function& item, abi::KernelLayout& layout, const Regions& regions,
                   const vectorize::Request& request, Optimizer& optimizer) {
  const std::vector<const llvm::BasicBlock*> starts = region_starts(item, regions.count);
  RegionBuilder builder(item, layout, request, optimizer);
  llvm::SmallVector<llvm::Constant*> entries;
  if (starts.size() == regions.count) {
    for (const llvm::BasicBlock* start : starts) entries.push_back(&builder.build(*start, regions.is_convergent));
  } else {
    entries.assign(regions.count, &builder.for_any_span(*starts.front()));
  }

  if (regions.count > 1) layout.long_side = abi::LongSide::neither;  // each has tiles of its own

  auto* type = llvm::ArrayType::get(item.getType(), regions.count);
  auto* table = llvm::cast<llvm::GlobalVariable>(item.getParent()->getOrInsertGlobal(abi::kRegionTable, type));
  table->setInitializer(llvm::ConstantArray::get(type, entries));
  table->setConstant(true);
  item.eraseFromParent();
}

}  // namespace refcl::compiler::passes
