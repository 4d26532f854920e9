// Builds the region functions: loops that take a span of work-items through one region, one at a time.
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/item_function.hpp"
#include "compiler/passes/passes.hpp"

namespace refcl::compiler::passes {
namespace {

// The loops of one region function. The outer one goes over rows, in which only the x id changes.
class ItemLoops {
 public:
  explicit ItemLoops(llvm::Function& function) : function_(function), builder_(block("entry")) {}

  // Their body is the part of the item function that can follow the block.
  void build(const llvm::BasicBlock& start) {
    open_loops();
    llvm::Value* next_region = copy_body(start);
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

  // Returns the work-item's next region. Inlining would do as well, but it reads all regions for each one.
  llvm::Value* copy_body(const llvm::BasicBlock& start) {
    llvm::ValueToValueMapTy copies;
    llvm::SmallVector<llvm::BasicBlock*> body;
    for (const llvm::BasicBlock* original : llvm::depth_first(&start)) {
      copies[original] = body.emplace_back(llvm::CloneBasicBlock(original, copies, "", &function_));
    }
    for (llvm::BasicBlock* copy : body) {
      for (llvm::PHINode& phi : copy->phis()) {
        phi.removeIncomingValueIf([&](unsigned index) { return copies.count(phi.getIncomingBlock(index)) == 0; });
      }
    }
    map_parameters_and_variables(*start.getParent(), copies);
    llvm::remapInstructionsInBlocks(body, copies);
    builder_.CreateBr(body.front());
    return join_returns(body);
  }

  void map_parameters_and_variables(const llvm::Function& item, llvm::ValueToValueMapTy& copies) {
    for (const Parameter same : {kGroup, kArguments, kUniforms, kSaved}) {
      copies[item.getArg(same)] = function_.getArg(same);
    }
    copies[item.getArg(kIdX)] = x_;
    copies[item.getArg(kIdY)] = y_;
    copies[item.getArg(kIdZ)] = z_;
    copies[item.getArg(kLinearId)] = linear_id_;
    copies[item.getArg(kRegion)] = region_;
    for (const llvm::Instruction& original : item.getEntryBlock()) {
      if (!llvm::isa<llvm::AllocaInst>(original)) continue;
      llvm::WeakTrackingVH& copy = copies[&original];
      if (copy == nullptr) copy = builder_.Insert(original.clone(), original.getName());
      llvm::cast<llvm::Instruction>(copy)->moveBefore(function_.getEntryBlock().begin());
    }
  }

  llvm::Value* join_returns(llvm::ArrayRef<llvm::BasicBlock*> body) {
    llvm::BasicBlock* join = block("next_item");
    builder_.SetInsertPoint(join);
    llvm::PHINode* result = builder_.CreatePHI(builder_.getInt32Ty(), 2, "next_region");
    for (llvm::BasicBlock* copy : body) {
      auto* exit = llvm::dyn_cast<llvm::ReturnInst>(copy->getTerminator());
      if (exit == nullptr) continue;
      result->addIncoming(exit->getReturnValue(), copy);
      exit->eraseFromParent();
      llvm::BranchInst::Create(join, copy);
    }
    const bool ever_ends = result->getNumIncomingValues() != 0;
    llvm::Value* only = ever_ends ? result->hasConstantValue() : builder_.getInt32(abi::kReturned);
    if (only == nullptr) return result;
    result->eraseFromParent();
    return only;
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
    llvm::Value* array = load_field(builder_, builder_.getPtrTy(), function_.getArg(kGroup),
                                    offsetof(refcl_group, next_regions), "next_regions");
    builder_.CreateStore(next_region, builder_.CreateInBoundsGEP(next_region->getType(), array, linear_id_));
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

// Regions overlap: after each of n barriers that can be skipped, the other n - 1 follow. If copies would take that
// much, the regions share one function instead.
bool regions_can_have_own_code(const llvm::Function& item) {
  constexpr std::uint64_t kGrowthFactor = 4;
  constexpr std::uint64_t kFreeGrowth = 2000;
  const std::uint64_t limit = kGrowthFactor * item.getInstructionCount() + kFreeGrowth;
  std::uint64_t size = 0;
  for (const llvm::BasicBlock* start : llvm::successors(&item.getEntryBlock())) {
    for (const llvm::BasicBlock* block : llvm::depth_first(start)) size += block->size();
    if (size > limit) return false;
  }
  return true;
}

}  // namespace

std::vector<llvm::Function*> loop_over_items(llvm::Function& item, unsigned region_count) {
  llvm::Module& module = *item.getParent();
  std::vector<llvm::Function*> functions;
  const auto add_function = [&](const llvm::BasicBlock& start) {
    llvm::Function& function = create_region_function(module, "region." + llvm::Twine(functions.size()));
    function.addDereferenceableParamAttr(kArguments, item.getParamDereferenceableBytes(kArguments));
    ItemLoops(function).build(start);
    functions.push_back(&function);
  };
  if (region_count > 1 && regions_can_have_own_code(item)) {
    for (const llvm::BasicBlock* start : llvm::successors(&item.getEntryBlock())) add_function(*start);
  } else {
    add_function(item.getEntryBlock());
  }

  llvm::SmallVector<llvm::Constant*> entries(functions.begin(), functions.end());
  entries.resize(region_count, functions.front());
  auto* type = llvm::ArrayType::get(item.getType(), region_count);
  auto* table = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(abi::kRegionTable, type));
  table->setInitializer(llvm::ConstantArray::get(type, entries));
  table->setConstant(true);
  item.eraseFromParent();
  return functions;
}

}  // namespace refcl::compiler::passes
