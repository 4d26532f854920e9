// The checks on one access of a screened kernel.
//
// Private memory is checked inline and has its shadow, as in exact code. Shared memory has none: the screen stops
// the kernel before it reads a byte that has no value, and the kernel stops itself if it stores a bad value there.
#include <bit>

#include "compiler/abi/launch.hpp"
#include "compiler/instrument/access.hpp"
#include "compiler/instrument/steps.hpp"
#include "compiler/ir/screen_calls.hpp"

namespace refcl::compiler::instrument {
namespace {

// The shadow of a block up to this size is tested as one vector. Larger ones are left to the exact checker.
constexpr std::uint64_t kLargestTestedBlock = 256;

}  // namespace

void Access::screen() {
  const auto then = [&](void (Access::*check)()) {
    return [this, check] {
      (this->*check)();
      return Values();
    };
  };
  llvm::Value* is_private = place_.is_private != nullptr ? place_.is_private : builder_.getInt1(!place_.may_be_shared);
  either(builder_, builder_.CreateNot(is_private), then(&Access::screen_shared), then(&Access::screen_private));
  if (frame_.checks.bounds) check_subscripts(builder_.getTrue());
}

// A variable is misaligned only at a misaligned offset.
void Access::screen_private() {
  screen::require(builder_, frame_.group, fits());
  if (frame_.checks.alignment && alignment_ != 1) {
    screen::expect(builder_, frame_.group,
                   builder_.CreateIsNull(builder_.CreateAnd(place_.offset, alignment_.value() - 1)));
  }
}

void Access::screen_shared() {
  const abi::check::Site site = Catalog::describe(operation_, instruction_);
  const bool is_read = operation_ == Operation::read || operation_ == Operation::atomic_read;
  // Clang states all the alignment that it knows. What exceeds the size is tested apart, so that neighbours are alike.
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(size_);
  const std::uint64_t alignment = std::bit_floor(std::clamp<std::uint64_t>(
      size != nullptr ? size->getZExtValue() : abi::kAlignment, 1, std::min(alignment_.value(), abi::kAlignment)));
  if (frame_.checks.alignment && alignment != alignment_.value()) {
    llvm::Value* address =
        place_.is_variable ? place_.offset : builder_.CreatePtrToInt(pointer_, builder_.getInt64Ty());
    screen::expect(builder_, frame_.group, builder_.CreateIsNull(builder_.CreateAnd(address, alignment_.value() - 1)));
  }
  const abi::screen::AccessKind kind{.operation = operation_,
                                     .reads = is_read || site.is_update,
                                     .may_be_local = space() == spir::kLocal || space() == spir::kGeneric,
                                     .may_be_global = space() != spir::kLocal,
                                     .unused = false,
                                     .type = site.type,
                                     .alignment = static_cast<std::uint16_t>(alignment)};
  screen::call(builder_, screen_hook::access, frame_.group,
               {frame_.item, place_.id, builder_.getInt32(std::bit_cast<std::uint32_t>(kind)), pointer_, size_,
                builder_.getInt64(0), builder_.getInt64(1)});
}

void Access::expect_if_shared(llvm::Value* condition) {
  if (!place_.may_be_shared) return;
  if (place_.is_private != nullptr && condition != builder_.getTrue())
    condition = builder_.CreateOr(place_.is_private, condition);
  screen::expect(builder_, frame_.group, condition);
}

void Access::expect_good_bytes(Plane plane, llvm::Value* shadow) {
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(size_);
  if (size == nullptr || size->isZero() || size->getZExtValue() > kLargestTestedBlock)
    return screen::expect(builder_, frame_.group, builder_.getFalse());
  auto* type = llvm::FixedVectorType::get(builder_.getIntNTy(8 * shadow_scale(plane)), size->getZExtValue());
  llvm::Value* bytes = builder_.CreateAlignedLoad(type, shadow, llvm::Align(1));
  llvm::Value* is_good = plane == kUnset
                             ? builder_.CreateICmpEQ(bytes, llvm::ConstantInt::get(type, abi::check::kWritten))
                             : builder_.CreateICmpULT(bytes, llvm::ConstantInt::get(type, abi::check::kLeastHazard));
  screen::expect(builder_, frame_.group, builder_.CreateAndReduce(is_good));
}

// Most of these branches go when the function is inlined, and with them whatever would keep a variable in memory.
void Access::screen_copy(const Values& to, const Values& from) {
  const auto if_null = [&](llvm::Value* shadow, llvm::function_ref<void()> then, llvm::function_ref<void()> otherwise) {
    const auto run = [](llvm::function_ref<void()> side) {
      side();
      return Values();
    };
    either(builder_, builder_.CreateIsNull(shadow), [&] { return run(then); }, [&] { return run(otherwise); });
  };
  for (const Plane plane : {kUnset, kCause}) {
    llvm::Value* size = builder_.CreateMul(size_, builder_.getInt64(shadow_scale(plane)));
    const auto fill = [&] {
      builder_.CreateMemSet(to[plane], builder_.getInt8(plane == kUnset ? abi::check::kWritten : 0), size,
                            llvm::Align(1));
    };
    const auto copy = [&] { builder_.CreateMemMove(to[plane], llvm::Align(1), from[plane], llvm::Align(1), size); };
    if_null(
        to[plane], [&] { if_null(from[plane], [] {}, [&] { expect_good_bytes(plane, from[plane]); }); },
        [&] { if_null(from[plane], fill, copy); });
  }
}

}  // namespace refcl::compiler::instrument
