// Builds a region function that takes a whole work-group through the region, a tile of work-items at a time.
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/ir/item_function.hpp"
#include "compiler/ir/sub_group_intrinsics.hpp"
#include "compiler/passes/optimize/passes.hpp"
#include "compiler/passes/regions/passes.hpp"
#include "compiler/passes/regions/region_code.hpp"
#include "compiler/passes/regions/sub_group_ids.hpp"
#include "compiler/vectorize/vectorize.hpp"

namespace refcl::compiler::passes {
namespace {

using Builder = llvm::IRBuilder<>;

llvm::BasicBlock* add_block(llvm::Function& function, const char* name) {
  return llvm::BasicBlock::Create(function.getContext(), name, &function);
}

llvm::Value* local_size(Builder& builder, unsigned dimension) {
  llvm::Value* group = builder.GetInsertBlock()->getParent()->getArg(kGroup);
  return load_field(builder, builder.getInt64Ty(), group,
                    offsetof(refcl_group, local_size) + dimension * sizeof(std::uint64_t));
}

std::array<llvm::Value*, 3> local_sizes(Builder& builder) {
  return {local_size(builder, 0), local_size(builder, 1), local_size(builder, 2)};
}

ItemIds ids_in_rows(Builder& builder) {
  const llvm::Function& function = *builder.GetInsertBlock()->getParent();
  const auto moved = [&](Parameter id, vectorize::TileParameter place) {
    return builder.CreateAdd(function.getArg(id), function.getArg(function.arg_size() - place));
  };
  llvm::Value* x = moved(kIdX, vectorize::kColumn);
  llvm::Value* y = moved(kIdY, vectorize::kRow);
  llvm::Value* z = function.getArg(kIdZ);
  llvm::Value* row = builder.CreateAdd(builder.CreateMul(z, local_size(builder, 1)), y);
  return {x, y, z, builder.CreateAdd(builder.CreateMul(row, local_size(builder, 0)), x)};
}

// Fills in a tile function with the code of one work-item. Returns the next region if there is only one. Otherwise
// work-items store theirs in refcl_group::next_regions: all in the first entry, if they are sure to agree.
// The tile is a sub-group unless the size is 0.
llvm::Constant* fill_tile_function(llvm::Function& function, const llvm::BasicBlock& start, bool is_convergent,
                                   const Specialization& groups, unsigned sub_group_size = 0) {
  Builder builder(add_block(function, "entry"));
  const ItemIds ids = sub_group_size != 0 ? ids_in_sub_group(builder, local_sizes(builder), groups, sub_group_size)
                                          : ids_in_rows(builder);
  const auto [x, y, z, linear_id] = ids;
  llvm::Value* next = copy_region(builder, start,
                                  {function.getArg(kGroup), function.getArg(kArguments), function.getArg(kUniforms),
                                   function.getArg(kSaved), x, y, z, linear_id, builder.getInt32(abi::kEntryRegion)});
  if (sub_group_size != 0) split_ids(ids, groups, sub_group_size);
  auto* only = llvm::dyn_cast<llvm::Constant>(next);
  if (only == nullptr)
    builder.CreateStore(next, next_region_address(builder, is_convergent ? builder.getInt64(0) : linear_id));
  builder.CreateRetVoid();
  return only;
}

// The size is at least 1.
void count(Builder& builder, llvm::Value* size, unsigned step, llvm::function_ref<void(llvm::Value*)> body) {
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* head = add_block(*before->getParent(), "tiles");
  builder.CreateBr(head);
  builder.SetInsertPoint(head);
  llvm::PHINode* id = builder.CreatePHI(size->getType(), 2);
  body(id);
  llvm::Value* next = builder.CreateAdd(id, builder.getInt64(step), "", /*HasNUW=*/true, /*HasNSW=*/true);
  id->addIncoming(builder.getInt64(0), before);
  id->addIncoming(next, builder.GetInsertBlock());
  llvm::BasicBlock* after = add_block(*before->getParent(), "tiles_done");
  builder.CreateCondBr(builder.CreateICmpULT(next, size), head, after);
  builder.SetInsertPoint(after);
}

void leave_parts_to(Builder& builder, llvm::Function& scalar, llvm::Value* items) {
  llvm::Function& function = *builder.GetInsertBlock()->getParent();
  const auto field = [&](std::size_t offset) {
    return load_field(builder, builder.getInt64Ty(), function.getArg(function.arg_size() - 1), offset);
  };
  llvm::BasicBlock* whole = add_block(function, "whole");
  llvm::BasicBlock* part = add_block(function, "part");
  llvm::Value* end = field(offsetof(abi::Span, end));
  builder.CreateCondBr(builder.CreateICmpEQ(builder.CreateSub(end, field(offsetof(abi::Span, first))), items), whole,
                       part);
  builder.SetInsertPoint(part);
  builder.CreateRet(
      builder.CreateCall(&scalar, llvm::to_vector_of<llvm::Value*>(llvm::make_pointer_range(function.args()))));
  builder.SetInsertPoint(whole);
}

llvm::CallInst* call_for_each_tile(Builder& builder, llvm::Function& body, const vectorize::Result& form,
                                   llvm::ArrayRef<llvm::Value*> sizes) {
  const llvm::Function& function = *builder.GetInsertBlock()->getParent();
  const unsigned along = form.is_along_y ? 1 : 0;
  llvm::CallInst* call = nullptr;
  const std::array lengths = {sizes[along], sizes[1 - along]};
  const std::array steps = {form.tile.width, form.tile.rows};
  const unsigned inner = form.goes_down ? 1 : 0;
  count(builder, sizes[2], 1, [&](llvm::Value* z) {
    count(builder, lengths[1 - inner], steps[1 - inner], [&](llvm::Value* slow) {
      count(builder, lengths[inner], steps[inner], [&](llvm::Value* fast) {
        llvm::Value* column = form.goes_down ? slow : fast;
        llvm::Value* row = form.goes_down ? fast : slow;
        llvm::SmallVector<llvm::Value*> arguments(body.arg_size(), builder.getInt64(0));
        for (const Parameter pointer : {kGroup, kArguments, kUniforms, kSaved})
          arguments[pointer] = function.getArg(pointer);
        arguments[kIdX + along] = column;
        arguments[kIdY - along] = row;
        arguments[kIdZ] = z;
        arguments[body.arg_size() - vectorize::kRoom] = builder.CreateSub(sizes[along], column);
        call = builder.CreateCall(&body, arguments);
      });
    });
  });
  return call;
}

// Uses up the tile function. `next` is as fill_tile_function returned it.
llvm::Function& wrap_in_loops(llvm::Function& item, llvm::Function& body, llvm::Value* next,
                              const vectorize::Result& form, const Specialization& groups, llvm::Function* scalar) {
  llvm::Function& function = create_region_function(item, "tiles");
  Builder builder(add_block(function, "entry"));
  std::array sizes = local_sizes(builder);
  const auto items = [&] { return builder.CreateMul(builder.CreateMul(sizes[0], sizes[1]), sizes[2]); };
  if (scalar != nullptr) leave_parts_to(builder, *scalar, items());
  if (form.tile.is_sub_group) sizes = {items(), builder.getInt64(1), builder.getInt64(1)};
  llvm::CallInst* call = call_for_each_tile(builder, body, form, sizes);
  if (next == nullptr && scalar != nullptr) next = builder.getInt32(abi::kDiverged);
  if (next == nullptr)
    next = builder.CreateLoad(builder.getInt32Ty(), next_region_address(builder, builder.getInt64(0)));
  builder.CreateRet(next);

  llvm::InlineFunctionInfo info;
  llvm::InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
  body.eraseFromParent();
  specialize_fields(function, groups);
  return function;
}

// Only a region with sub-group intrinsics needs tiles that are sub-groups. To the vectorizer, the group is then one
// row.
vectorize::Request request_for(const llvm::BasicBlock& start, vectorize::Request request) {
  const auto has_intrinsic = [](const llvm::BasicBlock* block) { return llvm::any_of(*block, is_sub_group_intrinsic); };
  if (request.sub_group_size != 0 && llvm::none_of(llvm::depth_first(&start), has_intrinsic))
    request.sub_group_size = 0;
  if (request.sub_group_size == 0) return request;
  const auto [x, y, z] = request.groups.local_size;
  request.groups.sides = {{{request.sub_group_size, x != 0 ? x * y * z : request.groups.sides[0].multiple}, {}}};
  request.lanes = request.sub_group_size;
  return request;
}

}  // namespace

llvm::Function& loop_over_group(llvm::Function& item, const llvm::BasicBlock& start, const Specialization& groups) {
  llvm::Function& body = create_tile_function(item);
  return wrap_in_loops(item, body, fill_tile_function(body, start, true, groups), {}, groups, nullptr);
}

std::optional<Tiles> loop_over_tiles(llvm::Function& item, const llvm::BasicBlock& start,
                                     const vectorize::Request& request, llvm::Function* scalar) {
  llvm::Function& body = create_tile_function(item);
  const vectorize::Request own = request_for(start, request);
  llvm::Value* next = fill_tile_function(body, start, scalar == nullptr, request.groups, own.sub_group_size);
  specialize_fields(body, request.groups);
  const std::optional<vectorize::Result> form = vectorize::vectorize(body, own);
  if (!form) {
    body.eraseFromParent();
    return std::nullopt;
  }
  llvm::Function& function = wrap_in_loops(item, body, next, *form, request.groups, scalar);
  // Otherwise LLVM may prefer halves of the widest registers.
  for (const char* name : {"prefer-vector-width", "min-legal-vector-width"}) {
    function.addFnAttr(name, std::to_string(request.simd.register_bits));
  }
  // LLVM does not align the stack for spills alone. Most would cross a cache line, and in some runs one a page.
  function.addFnAttr(
      llvm::Attribute::getWithStackAlignment(function.getContext(), llvm::Align(request.simd.register_bits / 8)));
  const abi::LongSide long_side = form->is_along_y     ? abi::LongSide::y
                                  : form->only_streams ? abi::LongSide::x
                                                       : abi::LongSide::neither;
  return Tiles{&function, form->may_lose_to_scalar, long_side};
}

}  // namespace refcl::compiler::passes
