#include "compiler/passes/optimize/alias_analysis.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "compiler/ir/item_function.hpp"
#include "compiler/ir/redirection.hpp"

namespace refcl::compiler::passes {
namespace {

bool is_local_and_global(const llvm::Value* one, const llvm::Value* other) {
  const unsigned space = other->getType()->getPointerAddressSpace();
  return one->getType()->getPointerAddressSpace() == spir::kLocal &&
         (space == spir::kGlobal || space == spir::kConstant);
}

std::optional<std::uint64_t> offset_of_field(const llvm::Value* value, const llvm::Value* block) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
  std::int64_t offset = 0;
  if (load == nullptr ||
      llvm::GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout()) != block) {
    return std::nullopt;
  }
  return offset;
}

}  // namespace

KernelAliases::Result::Result(const llvm::Function& function, llvm::ArrayRef<std::uint64_t> apart_buffers)
    : arguments_(argument_block(function)), apart_buffers_(apart_buffers) {}

// What a redirected access finds at its dummy address is never used.
std::optional<std::uint64_t> buffer_of(const llvm::Value* pointer, const llvm::Value* arguments,
                                       llvm::ArrayRef<std::uint64_t> buffers) {
  llvm::SmallVector<const llvm::Value*> origins;
  llvm::getUnderlyingObjects(pointer, origins);
  llvm::erase_if(origins, is_dummy);
  const std::optional<std::uint64_t> offset =
      origins.size() == 1 ? offset_of_field(origins.front(), arguments) : std::nullopt;
  return offset && llvm::is_contained(buffers, *offset) ? offset : std::nullopt;
}

llvm::AliasResult KernelAliases::Result::alias(const llvm::MemoryLocation& one, const llvm::MemoryLocation& other,
                                               llvm::AAQueryInfo&, const llvm::Instruction*) const {
  if (is_local_and_global(one.Ptr, other.Ptr) || is_local_and_global(other.Ptr, one.Ptr))
    return llvm::AliasResult::NoAlias;
  if (arguments_ == nullptr || apart_buffers_.size() < 2) return llvm::AliasResult::MayAlias;
  const std::optional<std::uint64_t> first = buffer_of(one.Ptr, arguments_, apart_buffers_);
  const std::optional<std::uint64_t> second = first ? buffer_of(other.Ptr, arguments_, apart_buffers_) : std::nullopt;
  return second && second != first ? llvm::AliasResult::NoAlias : llvm::AliasResult::MayAlias;
}

}  // namespace refcl::compiler::passes
