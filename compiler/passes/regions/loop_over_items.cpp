// Builds a scalar region function: loops that take a span of work-items through one region, one at a time.
#include "compiler/ir/item_function.hpp"
#include "compiler/passes/regions/passes.hpp"
#include "compiler/passes/regions/region_code.hpp"

namespace refcl::compiler::passes {
namespace {

// The loops of one region function. The outer one goes over rows, in which only the x id changes.
class ItemLoops {
 public:
  explicit ItemLoops(llvm::Function& function) : function_(function), builder_(block("entry")) {}

  // Their body is the part of the item function that can follow the block.
  void build(const llvm::BasicBlock& start) {
    open_loops();
    llvm::Value* next_region =
        copy_region(builder_, start,
                    {function_.getArg(kGroup), function_.getArg(kArguments), function_.getArg(kUniforms),
                     function_.getArg(kSaved), x_, y_, z_, linear_id_, region_});
    llvm::BasicBlock* last_block = builder_.GetInsertBlock();
    close_loops();
    builder_.CreateRet(llvm::isa<llvm::Constant>(next_region) ? next_region : track(next_region, *last_block));
  }

 private:
  llvm::BasicBlock* block(const char* name) {
    return llvm::BasicBlock::Create(function_.getContext(), name, &function_);
  }

  llvm::Value* word(llvm::Value* base, std::size_t offset, const char* name, unsigned index = 0) {
    return load_field(builder_, builder_.getInt64Ty(), base, offset + index * sizeof(std::uint64_t), name);
  }

  llvm::Value* add(llvm::Value* left, llvm::Value* right, const char* name = "") {
    return builder_.CreateAdd(left, right, name, /*HasNUW=*/true, /*HasNSW=*/true);
  }

  // A variable of the loop that the block heads.
  static llvm::PHINode* variable(llvm::BasicBlock* head, llvm::Value* initial, llvm::BasicBlock* from,
                                 const char* name) {
    auto* phi = llvm::PHINode::Create(initial->getType(), 2, name, head->getFirstNonPHIIt());
    phi->addIncoming(initial, from);
    return phi;
  }

  void open_loops() {
    llvm::Value* group = function_.getArg(kGroup);
    llvm::Value* span = function_.getArg(function_.arg_size() - 1);
    llvm::BasicBlock* entry = builder_.GetInsertBlock();
    llvm::BasicBlock* row = block("row");
    llvm::BasicBlock* item = block("item");

    region_ = load_field(builder_, builder_.getInt32Ty(), span, offsetof(abi::Span, region), "region");
    size_x_ = word(group, offsetof(refcl_group, local_size), "size_x", 0);
    size_y_ = word(group, offsetof(refcl_group, local_size), "size_y", 1);
    end_ = word(span, offsetof(abi::Span, end), "end");
    llvm::Value* first = word(span, offsetof(abi::Span, first), "first");
    llvm::Value* first_x = word(span, offsetof(abi::Span, first_local_id), "first_x", 0);
    row_start_ = variable(row, builder_.CreateSub(first, first_x), entry, "row_start");
    begin_x_ = variable(row, first_x, entry, "begin_x");
    y_ = variable(row, word(span, offsetof(abi::Span, first_local_id), "first_y", 1), entry, "y");
    z_ = variable(row, word(span, offsetof(abi::Span, first_local_id), "first_z", 2), entry, "z");
    builder_.CreateBr(row);

    builder_.SetInsertPoint(row);
    llvm::Value* rest = builder_.CreateSub(end_, row_start_);
    end_x_ = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, size_x_, rest, {}, "end_x");
    builder_.CreateBr(item);

    builder_.SetInsertPoint(item);
    x_ = variable(item, begin_x_, row, "x");
    linear_id_ = add(row_start_, x_, "linear_id");
  }

  void close_loops() {
    llvm::BasicBlock* next_row = block("next_row");
    llvm::BasicBlock* done = block("done");
    llvm::Value* next_x = add(x_, builder_.getInt64(1));
    x_->addIncoming(next_x, builder_.GetInsertBlock());
    builder_.CreateCondBr(builder_.CreateICmpULT(next_x, end_x_), x_->getParent(), next_row);

    builder_.SetInsertPoint(next_row);
    llvm::Value* next_y = add(y_, builder_.getInt64(1));
    llvm::Value* wraps = builder_.CreateICmpEQ(next_y, size_y_);
    llvm::Value* next_start = add(row_start_, size_x_);
    row_start_->addIncoming(next_start, next_row);
    begin_x_->addIncoming(builder_.getInt64(0), next_row);
    y_->addIncoming(builder_.CreateSelect(wraps, builder_.getInt64(0), next_y), next_row);
    z_->addIncoming(add(z_, builder_.CreateZExt(wraps, z_->getType())), next_row);
    builder_.CreateCondBr(builder_.CreateICmpULT(next_start, end_), row_start_->getParent(), done);
    builder_.SetInsertPoint(done);
  }

  // Combines a value over all work-items, at the builder's place in the inner loop's last block.
  llvm::Value* reduce(llvm::Instruction::BinaryOps operation, llvm::Value* value, const char* name) {
    llvm::Constant* identity = llvm::ConstantExpr::getBinOpIdentity(operation, value->getType());
    llvm::PHINode* outer = variable(y_->getParent(), identity, y_->getIncomingBlock(0), name);
    llvm::PHINode* inner = variable(x_->getParent(), outer, x_->getIncomingBlock(0), name);
    llvm::Value* result = builder_.CreateBinOp(operation, inner, value);
    inner->addIncoming(result, x_->getIncomingBlock(1));
    outer->addIncoming(result, y_->getIncomingBlock(1));
    return result;
  }

  // Notes where each work-item goes next, and returns where all do. They agree if the AND and the OR of those do.
  llvm::Value* track(llvm::Value* next_region, llvm::BasicBlock& last_block) {
    llvm::BasicBlock* done = builder_.GetInsertBlock();
    builder_.SetInsertPoint(last_block.getTerminator());
    builder_.CreateStore(next_region, next_region_address(builder_, linear_id_));
    llvm::Value* all = reduce(llvm::Instruction::And, next_region, "all");
    llvm::Value* any = reduce(llvm::Instruction::Or, next_region, "any");
    builder_.SetInsertPoint(done);
    return builder_.CreateSelect(builder_.CreateICmpEQ(all, any), all, builder_.getInt32(abi::kDiverged));
  }

  llvm::Function& function_;
  llvm::IRBuilder<> builder_;
  llvm::Value* region_ = nullptr;
  llvm::Value* size_x_ = nullptr;
  llvm::Value* size_y_ = nullptr;
  llvm::Value* end_ = nullptr;
  llvm::Value* end_x_ = nullptr;
  llvm::Value* linear_id_ = nullptr;
  llvm::PHINode* row_start_ = nullptr;  // the linear id at which x is 0
  llvm::PHINode* begin_x_ = nullptr;
  llvm::PHINode* x_ = nullptr;
  llvm::PHINode* y_ = nullptr;
  llvm::PHINode* z_ = nullptr;
};

}  // namespace

llvm::Function& loop_over_items(llvm::Function& item, const llvm::BasicBlock& start) {
  llvm::Function& function = create_region_function(item, "items");
  ItemLoops(function).build(start);
  return function;
}

}  // namespace refcl::compiler::passes
