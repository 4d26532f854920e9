// The calls of a screened kernel (ir/screen_calls.hpp), made once for a whole tile.
#include "compiler/ir/screen_calls.hpp"
#include "compiler/vectorize/wide_code.hpp"

namespace refcl::compiler::vectorize {
namespace {

using abi::screen::Extent;
using abi::screen::Lanes;
using abi::screen::TileAccess;

static_assert(sizeof(TileAccess) <= kBufferSize && Lanes::kMost == kLargestTile && offsetof(TileAccess, lanes) == 0);

// Those that one call has for all its lanes.
llvm::SmallVector<unsigned> common_operands(const llvm::Instruction& check) {
  if (screen::is_arrival(check)) return {screen::kMeeting, screen::kMeetingValue};
  return {screen::kObject, screen::kSize, screen::kStep, screen::kCount};
}

// For the rows from `first` to before `end`.
class TileCheck {
 public:
  TileCheck(WideCode& code, llvm::Instruction& check, unsigned first, unsigned end)
      : code_(code), builder_(code.builder), check_(check), first_(first), end_(end) {}

  void arrive() {
    store_lanes();
    call(screen_hook::arrive_together, {code_.buffer(0), common(screen::kMeeting), common(screen::kMeetingValue)});
  }

  void access() {
    store_lanes();
    constexpr std::size_t kExtent = offsetof(TileAccess, extent);
    store(kExtent + offsetof(Extent, size), common(screen::kSize));
    store(kExtent + offsetof(Extent, step), common(screen::kStep));
    store(kExtent + offsetof(Extent, count), common(screen::kCount));
    store(offsetof(TileAccess, width), builder_.getInt64(code_.tile.width));
    llvm::Value* address = check_.getOperand(screen::kAddress);
    const Shape shape = code_.shape(address);
    const auto pass_addresses = [&](const Hook& hook, unsigned in_row, llvm::function_ref<llvm::Value*(unsigned)> of) {
      for (unsigned row = first_; row < end_; ++row)
        store(offsetof(TileAccess, addresses) + (row - first_) * in_row * sizeof(std::uint64_t), of(row));
      call(hook, {common(screen::kObject), common(screen::kKind), code_.buffer(0)});
      return Leaves();
    };
    const auto of_rows = [&] {
      store(offsetof(TileAccess, stride), llvm::ConstantInt::getSigned(builder_.getInt64Ty(), shape.stride));
      return pass_addresses(screen_hook::access_rows, 1, [&](unsigned row) { return code_.base(address, row); });
    };
    const auto of_lanes = [&] {
      return pass_addresses(screen_hook::scatter, code_.tile.width,
                            [&](unsigned row) { return code_.vector(address, row); });
    };
    if (shape.is_varying()) {
      of_lanes();
      return;
    }
    llvm::Value* holds = builder_.getTrue();
    for (unsigned row = first_; row < end_; ++row) holds = code_.both(holds, code_.guard(address, row));
    code_.choose(holds, of_rows, of_lanes);
  }

 private:
  llvm::Value* common(unsigned operand) { return code_.base(check_.getOperand(operand), first_); }

  void call(const Hook& hook, llvm::ArrayRef<llvm::Value*> arguments) {
    screen::call(builder_, hook, common(0), arguments);
  }

  void store(std::size_t offset, llvm::Value* value) {
    builder_.CreateAlignedStore(value, builder_.CreatePtrAdd(code_.buffer(0), builder_.getInt64(offset)),
                                llvm::Align(1));
  }

  void store_lanes() {
    const unsigned width = code_.tile.width;
    llvm::Value* active = builder_.getInt64(0);
    for (unsigned row = first_; row < end_; ++row) {
      const unsigned lane = (row - first_) * width;
      llvm::Value* bits = builder_.CreateBitCast(code_.mask[row], builder_.getIntNTy(width));
      active = builder_.CreateOr(builder_.CreateShl(builder_.CreateZExt(bits, active->getType()), lane), active);
      store(
          offsetof(Lanes, padded_items) + (Lanes::kMargin + lane) * sizeof(std::uint16_t),
          builder_.CreateTrunc(code_.vector(check_.getOperand(screen::kItem), row), code_.wide(builder_.getInt16Ty())));
    }
    store(offsetof(Lanes, active), active);
  }

  WideCode& code_;
  Builder& builder_;
  llvm::Instruction& check_;
  const unsigned first_;
  const unsigned end_;
};

// The condition may be poison in a lane that is not active.
void widen_test(WideCode& code, llvm::Instruction& test) {
  llvm::Value* condition = test.getOperand(screen::kCondition);
  const Shape shape = code.shape(condition);
  llvm::Instruction* copy = test.clone();
  copy->setOperand(0, code.base(test.getOperand(0), 0));
  if (shape.is_uniform()) {
    copy->setOperand(screen::kCondition, code.base(condition, 0));
  } else {
    Mask failing;
    for (unsigned row = 0; row < code.rows(shape); ++row)
      failing.push_back(code.both(code.lanes_for(shape, row), code.builder.CreateNot(code.vector(condition, row))));
    copy->setOperand(screen::kCondition, code.builder.CreateNot(code.any(failing)));
  }
  code.builder.Insert(copy);
}

}  // namespace

bool is_tile_check(const llvm::Instruction& instruction, const Divergence& divergence) {
  const bool is_test = screen::is_test(instruction);
  if (!is_test && !screen::is_access(instruction) && !screen::is_arrival(instruction)) return false;
  if (!divergence.shape(instruction.getOperand(0)).is_uniform()) return false;
  return is_test || llvm::all_of(common_operands(instruction), [&](unsigned operand) {
           return divergence.shape(instruction.getOperand(operand)).is_same_in_row();
         });
}

void widen_check(WideCode& code, llvm::Instruction& check) {
  if (screen::is_test(check)) return widen_test(code, check);
  const bool is_by_row = llvm::any_of(common_operands(check),
                                      [&](unsigned operand) { return code.shape(check.getOperand(operand)).by_row; });
  const unsigned together = is_by_row ? 1 : code.tile.rows;
  for (unsigned first = 0; first < code.tile.rows; first += together) {
    TileCheck rows(code, check, first, first + together);
    screen::is_arrival(check) ? rows.arrive() : rows.access();
  }
}

}  // namespace refcl::compiler::vectorize
