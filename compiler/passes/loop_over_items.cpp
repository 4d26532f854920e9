// Builds the region functions: loops that take a span of work-items through one region, one at a time.
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <stdexcept>

#include "compiler/passes/barriers.hpp"
#include "compiler/passes/item_function.hpp"
#include "compiler/passes/passes.hpp"

namespace refcl::compiler::passes {
namespace {

// The loops of one region function. The outer one goes over rows, in which only the x id changes.
class ItemLoops {
 public:
  explicit ItemLoops(llvm::Function& function) : function_(function), builder_(block("entry")) {}

  // For one region, or without a number for whichever the span names.
  void build(llvm::Function& item, std::optional<unsigned> region) {
    llvm::Value* number = region ? builder_.getInt32(*region)
                                 : load_field(builder_, builder_.getInt32Ty(), span(), kSpanRegion, "region");
    open_loops();
    llvm::CallInst* call =
        builder_.CreateCall(&item, {function_.getArg(kGroup), function_.getArg(kArguments), function_.getArg(kUniforms),
                                    function_.getArg(kSaved), x_, y_, z_, linear_id_, number});
    llvm::Instruction* after_call = close_loops();
    llvm::ReturnInst* exit = builder_.CreateRet(call);

    llvm::InlineFunctionInfo info;
    if (!llvm::InlineFunction(*call, info, false, nullptr, false).isSuccess()) {
      throw std::runtime_error("cannot inline it into the loop over work-items");
    }
    if (!llvm::isa<llvm::Constant>(exit->getReturnValue())) track_next_regions(*after_call, *exit);
  }

 private:
  static constexpr std::size_t kSpanRegion = offsetof(abi::Span, region);

  llvm::BasicBlock* block(const char* name) {
    return llvm::BasicBlock::Create(function_.getContext(), name, &function_);
  }
  llvm::Value* span() { return function_.getArg(function_.arg_size() - 1); }

  llvm::Value* word(llvm::Value* base, std::size_t offset, const char* name, unsigned index = 0) {
    return load_field(builder_, builder_.getInt64Ty(), base, offset + index * sizeof(std::uint64_t), name);
  }

  llvm::Value* plus_one(llvm::Value* value) { return builder_.CreateAdd(value, builder_.getInt64(1), "", true, true); }

  // A variable of the loop that the block heads.
  static llvm::PHINode* phi(llvm::BasicBlock* head, llvm::Value* initial, llvm::BasicBlock* from, const char* name) {
    auto* variable = llvm::PHINode::Create(initial->getType(), 2, name, head->getFirstNonPHIIt());
    variable->addIncoming(initial, from);
    return variable;
  }

  void open_loops() {
    llvm::Value* group = function_.getArg(kGroup);
    size_x_ = word(group, offsetof(refcl_group, local_size), "size_x", 0);
    size_y_ = word(group, offsetof(refcl_group, local_size), "size_y", 1);
    end_ = word(span(), offsetof(abi::Span, end), "end");
    llvm::Value* first = word(span(), offsetof(abi::Span, first), "first");
    llvm::Value* first_x = word(span(), offsetof(abi::Span, first_local_id), "first_x", 0);
    llvm::Value* first_y = word(span(), offsetof(abi::Span, first_local_id), "first_y", 1);
    llvm::Value* first_z = word(span(), offsetof(abi::Span, first_local_id), "first_z", 2);
    llvm::Value* first_row = builder_.CreateSub(first, first_x, "first_row");
    const auto enter = [&](const char* name) {
      llvm::BasicBlock* head = block(name);
      builder_.CreateBr(head);
      builder_.SetInsertPoint(head);
    };
    const auto variable = [&](llvm::Value* initial, const char* name) {
      llvm::PHINode* result = builder_.CreatePHI(builder_.getInt64Ty(), 2, name);
      result->addIncoming(initial, builder_.GetInsertBlock()->getSinglePredecessor());
      return result;
    };

    enter("row");
    row_ = variable(first_row, "row_start");
    begin_x_ = variable(first_x, "begin_x");
    y_ = variable(first_y, "y");
    z_ = variable(first_z, "z");
    end_x_ =
        builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, size_x_, builder_.CreateSub(end_, row_), {}, "end_x");
    enter("item");
    x_ = variable(begin_x_, "x");
    linear_id_ = builder_.CreateAdd(row_, x_, "linear_id", true, true);
  }

  // Returns the first instruction after the loop's body.
  llvm::Instruction* close_loops() {
    llvm::BasicBlock* next_row = block("next_row");
    llvm::BasicBlock* done = block("done");
    llvm::Value* next_x = plus_one(x_);
    x_->addIncoming(next_x, builder_.GetInsertBlock());
    builder_.CreateCondBr(builder_.CreateICmpULT(next_x, end_x_), x_->getParent(), next_row);

    builder_.SetInsertPoint(next_row);
    llvm::Value* next_y = plus_one(y_);
    llvm::Value* wraps = builder_.CreateICmpEQ(next_y, size_y_);
    llvm::Value* next_start = builder_.CreateAdd(row_, size_x_, "", true, true);
    row_->addIncoming(next_start, next_row);
    begin_x_->addIncoming(builder_.getInt64(0), next_row);
    y_->addIncoming(builder_.CreateSelect(wraps, builder_.getInt64(0), next_y), next_row);
    z_->addIncoming(builder_.CreateAdd(z_, builder_.CreateZExt(wraps, z_->getType())), next_row);
    builder_.CreateCondBr(builder_.CreateICmpULT(next_start, end_), row_->getParent(), done);
    builder_.SetInsertPoint(done);
    return llvm::cast<llvm::Instruction>(next_x);
  }

  // Combines a value over all work-items, at the builder's place in the inner loop's last block.
  llvm::Value* reduce(llvm::Instruction::BinaryOps operation, llvm::Value* value, const char* name) {
    llvm::Constant* identity = llvm::ConstantExpr::getBinOpIdentity(operation, value->getType());
    llvm::PHINode* outer = phi(row_->getParent(), identity, row_->getIncomingBlock(0), name);
    llvm::PHINode* inner = phi(x_->getParent(), outer, x_->getIncomingBlock(0), name);
    llvm::Value* result = builder_.CreateBinOp(operation, inner, value);
    inner->addIncoming(result, x_->getIncomingBlock(1));
    outer->addIncoming(result, row_->getIncomingBlock(1));
    return result;
  }

  // Notes where each work-item goes next. They all agree if the AND and the OR of those numbers do.
  void track_next_regions(llvm::Instruction& after_call, llvm::ReturnInst& exit) {
    llvm::Value* next = exit.getReturnValue();
    builder_.SetInsertPoint(&after_call);
    llvm::Value* array = load_field(builder_, builder_.getPtrTy(), function_.getArg(kGroup),
                                    offsetof(refcl_group, next_regions), "next_regions");
    builder_.CreateStore(next, builder_.CreateInBoundsGEP(next->getType(), array, linear_id_));
    llvm::Value* all = reduce(llvm::Instruction::And, next, "all");
    llvm::Value* any = reduce(llvm::Instruction::Or, next, "any");
    builder_.SetInsertPoint(&exit);
    exit.setOperand(0, builder_.CreateSelect(builder_.CreateICmpEQ(all, any), all, builder_.getInt32(abi::kDiverged)));
  }

  llvm::Function& function_;
  llvm::IRBuilder<> builder_;
  llvm::Value* size_x_ = nullptr;
  llvm::Value* size_y_ = nullptr;
  llvm::Value* end_ = nullptr;
  llvm::Value* end_x_ = nullptr;
  llvm::Value* linear_id_ = nullptr;
  llvm::PHINode* row_ = nullptr;  // the linear id at which x is 0
  llvm::PHINode* begin_x_ = nullptr;
  llvm::PHINode* x_ = nullptr;
  llvm::PHINode* y_ = nullptr;
  llvm::PHINode* z_ = nullptr;
};

// Regions overlap: after each of n barriers that can be skipped, the other n - 1 follow. If copies would take that
// much, the regions share one function instead.
bool regions_can_have_own_code(const llvm::Function& item) {
  constexpr std::uint64_t kGrowthFactor = 4;
  constexpr std::uint64_t kFreeGrowth = 2000;
  const std::uint64_t limit = kGrowthFactor * item.getInstructionCount() + kFreeGrowth;
  std::uint64_t size = 0;
  for (const llvm::BasicBlock* start : llvm::successors(&item.getEntryBlock())) {
    for (const llvm::BasicBlock* block : blocks_after(start)) size += block->size();
    if (size > limit) return false;
  }
  return true;
}

llvm::Function* make_region_function(llvm::Function& item, std::optional<unsigned> region) {
  const std::string name = region ? "region." + std::to_string(*region) : "regions";
  llvm::Function& function = create_region_function(*item.getParent(), name);
  function.addDereferenceableParamAttr(kArguments, item.getParamDereferenceableBytes(kArguments));
  ItemLoops(function).build(item, region);
  return &function;
}

}  // namespace

std::vector<llvm::Function*> loop_over_items(llvm::Function& item, unsigned region_count) {
  // The region functions say as much of their own parameters, and for all the work-items at once.
  for (llvm::Argument& parameter : item.args()) parameter.removeAttr(llvm::Attribute::NoAlias);

  std::vector<llvm::Function*> functions;
  if (region_count == 1 || regions_can_have_own_code(item)) {
    for (unsigned region = 0; region < region_count; ++region) functions.push_back(make_region_function(item, region));
  } else {
    functions.push_back(make_region_function(item, std::nullopt));
  }
  llvm::SmallVector<llvm::Constant*> entries(functions.begin(), functions.end());
  entries.resize(region_count, functions.front());

  auto* type = llvm::ArrayType::get(item.getType(), region_count);
  auto* table = llvm::cast<llvm::GlobalVariable>(item.getParent()->getOrInsertGlobal(abi::kRegionTable, type));
  table->setInitializer(llvm::ConstantArray::get(type, entries));
  table->setConstant(true);
  item.eraseFromParent();
  return functions;
}

}  // namespace refcl::compiler::passes
