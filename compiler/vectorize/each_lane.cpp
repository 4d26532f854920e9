// The form that every instruction has: a loop over the active lanes, in the order of their ids.
#include "compiler/vectorize/wide_code.hpp"

namespace refcl::compiler::vectorize {
namespace {

// One leaf of all the tile's work-items, in memory, where a lane can be picked at run time.
class Column {
 public:
  Column(WideCode& code, llvm::Type* type, unsigned buffer)
      : code_(code), builder_(code.builder), type_(type), stored_(type), memory_(code.buffer(buffer)) {
    if (type->isIntegerTy()) stored_ = builder_.getIntNTy(std::max(8U, llvm::bit_ceil(type->getIntegerBitWidth())));
  }

  void store_row(unsigned row, llvm::Value* value) { store(start_of(row), value, code_.wide(stored_)); }
  void store_lane(llvm::Value* lane, llvm::Value* value) { store(lane, value, stored_); }
  llvm::Value* load_row(unsigned row) { return load(start_of(row), code_.wide(stored_), code_.wide(type_)); }
  llvm::Value* load_lane(llvm::Value* lane) { return load(lane, stored_, type_); }

 private:
  llvm::Value* start_of(unsigned row) { return builder_.getInt64(row * code_.tile.width); }

  void store(llvm::Value* lane, llvm::Value* value, llvm::Type* stored) {
    builder_.CreateAlignedStore(builder_.CreateZExt(value, stored), builder_.CreateGEP(stored_, memory_, lane),
                                llvm::Align(1));
  }

  llvm::Value* load(llvm::Value* lane, llvm::Type* stored, llvm::Type* type) {
    return builder_.CreateTrunc(
        builder_.CreateAlignedLoad(stored, builder_.CreateGEP(stored_, memory_, lane), llvm::Align(1)), type);
  }

  WideCode& code_;
  Builder& builder_;
  llvm::Type* const type_;
  llvm::Type* stored_;
  llvm::Value* const memory_;
};

class LaneLoop {
 public:
  LaneLoop(WideCode& code, llvm::Instruction& instruction)
      : code_(code), builder_(code.builder), instruction_(instruction), shape_(code.shape(&instruction)) {}

  Leaves emit() {
    for (llvm::Value* operand : instruction_.operand_values()) spill(operand);
    if (instruction_.use_empty()) {
      loop([&](llvm::Value* lane) { repeat(instruction_, lane); });
      return {};
    }
    std::vector<Column> results = columns_for(instruction_.getType());
    loop([&](llvm::Value* lane) {
      const Leaves values = take_apart(builder_, repeat(instruction_, lane));
      for (auto [column, value] : llvm::zip_equal(results, values)) column.store_lane(lane, value);
    });
    Leaves leaves;
    for (unsigned row = 0; row < code_.rows(shape_); ++row) {
      for (Column& column : results) leaves.push_back(column.load_row(row));
    }
    return leaves;
  }

 private:
  std::vector<Column> columns_for(llvm::Type* type) {
    std::vector<Column> columns;
    for (llvm::Type* leaf : leaf_types(type)) columns.emplace_back(code_, leaf, buffers_used_++);
    return columns;
  }

  // An address is computed in the loop, where that is part of the access and its index takes less room.
  static bool is_repeated(const llvm::Value* value) {
    const auto is_step = [](const llvm::Value* step) {
      return llvm::isa<llvm::GetElementPtrInst, llvm::SExtInst, llvm::ZExtInst>(step);
    };
    return is_step(value) &&
           (!value->getType()->isPointerTy() || !is_step(llvm::cast<llvm::User>(value)->getOperand(0)));
  }

  void spill(llvm::Value* value) {
    if (code_.shape(value).is_uniform() || spilled_.contains(value)) return;
    if (is_repeated(value)) {
      for (llvm::Value* operand : llvm::cast<llvm::User>(value)->operand_values()) spill(operand);
      return;
    }
    std::vector<Column> columns = columns_for(value->getType());
    for (unsigned row = 0; row < code_.rows(shape_); ++row) {
      for (auto [column, leaf] : llvm::zip_equal(columns, code_.leaves(value, row))) column.store_row(row, leaf);
    }
    spilled_.try_emplace(value, std::move(columns));
  }

  llvm::Value* in_lane(llvm::Value* value, llvm::Value* lane) {
    if (code_.shape(value).is_uniform()) return code_.base(value, 0);
    if (is_repeated(value)) return repeat(llvm::cast<llvm::Instruction>(*value), lane);
    Leaves leaves;
    for (Column& column : spilled_.find(value)->second) leaves.push_back(column.load_lane(lane));
    return assemble(builder_, value->getType(), leaves);
  }

  llvm::Value* repeat(const llvm::Instruction& original, llvm::Value* lane) {
    llvm::Instruction* copy = original.clone();
    for (llvm::Use& operand : copy->operands()) operand = in_lane(operand, lane);
    return builder_.Insert(copy);
  }

  llvm::Value* active_bits() {
    llvm::Value* bits = builder_.getInt64(0);
    for (unsigned row = 0; row < code_.rows(shape_); ++row) {
      llvm::Value* lanes = builder_.CreateBitCast(code_.lanes_for(shape_, row), builder_.getIntNTy(code_.tile.width));
      bits = builder_.CreateOr(builder_.CreateShl(builder_.CreateZExt(lanes, bits->getType()), row * code_.tile.width),
                               bits);
    }
    return bits;
  }

  // It counts lanes if all are active, or else takes them from a set of bits, in which there is one at least.
  void loop(llvm::function_ref<void(llvm::Value*)> body) {
    const bool counts = code_.has_all_lanes();
    llvm::Value* start = counts ? builder_.getInt64(0) : active_bits();
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::BasicBlock* head = code_.add_block("each_lane");
    llvm::BasicBlock* after = code_.add_block("lanes_done");
    builder_.CreateBr(head);

    builder_.SetInsertPoint(head);
    llvm::PHINode* state = builder_.CreatePHI(start->getType(), 2);
    body(counts ? state : builder_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, state, builder_.getTrue()));
    llvm::Value* one = builder_.getInt64(1);
    llvm::Value* next =
        counts ? builder_.CreateAdd(state, one) : builder_.CreateAnd(state, builder_.CreateSub(state, one));
    state->addIncoming(start, before);
    state->addIncoming(next, head);
    llvm::Value* end = builder_.getInt64(counts ? code_.tile.width * code_.rows(shape_) : 0);
    builder_.CreateCondBr(builder_.CreateICmpNE(next, end), head, after);
    builder_.SetInsertPoint(after);
  }

  WideCode& code_;
  Builder& builder_;
  llvm::Instruction& instruction_;
  const Shape shape_;
  llvm::DenseMap<const llvm::Value*, std::vector<Column>> spilled_;
  unsigned buffers_used_ = 0;
};

}  // namespace

Leaves run_for_each_lane(WideCode& code, llvm::Instruction& instruction) { return LaneLoop(code, instruction).emit(); }

void define_rows(WideCode& code, const llvm::Instruction& instruction, llvm::ArrayRef<llvm::Value*> leaves) {
  if (leaves.empty()) return;
  const unsigned count = leaf_count(instruction.getType());
  for (unsigned row = 0; row < code.rows(code.shape(&instruction)); ++row) {
    code.define(instruction, row, Leaves(leaves.slice(row * count, count)));
  }
}

}  // namespace refcl::compiler::vectorize
