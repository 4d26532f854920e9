// Keeps what Clang's aliasing metadata tells about the source's types, in a form that no optimizer acts on.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/instrument/steps.hpp"

namespace refcl::compiler::instrument {
namespace {

using abi::check::AccessType;

constexpr const char* kType = "refcl.type";
constexpr const char* kMembers = "refcl.members";

std::uint64_t number_in(const llvm::MDNode& node, unsigned index) {
  const auto* number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(node.getOperand(index));
  return number != nullptr ? number->getLimitedValue() : 0;
}

}  // namespace

void keep_source_types(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    instruction.setMetadata(kType, instruction.getMetadata(llvm::LLVMContext::MD_tbaa));
    instruction.setMetadata(kMembers, instruction.getMetadata(llvm::LLVMContext::MD_tbaa_struct));
  }
}

// A tag has the enclosing type, the accessed type and an offset. Vectors and members of unions count as characters.
AccessType access_type_of(const llvm::Instruction& access) {
  const llvm::MDNode* tag = access.getMetadata(kType);
  if (tag == nullptr || tag->getNumOperands() < 2 || access.isVolatile()) return AccessType::any;
  const auto* type = llvm::dyn_cast_or_null<llvm::MDNode>(tag->getOperand(1));
  if (type == nullptr || type->getNumOperands() == 0) return AccessType::any;
  const auto* name = llvm::dyn_cast_or_null<llvm::MDString>(type->getOperand(0));
  return llvm::StringSwitch<AccessType>(name != nullptr ? name->getString() : "")
      .Case("short", AccessType::int16)
      .Case("int", AccessType::int32)
      .Case("long", AccessType::int64)
      .Case("half", AccessType::half)
      .Case("float", AccessType::single)
      .Case("double", AccessType::double_precision)
      .Default(AccessType::any);
}

// The metadata has an offset, a size and a tag for each member, in rising order.
void for_each_padding(const llvm::MemTransferInst& copy,
                      llvm::function_ref<void(std::uint64_t offset, std::uint64_t size)> visit) {
  const llvm::MDNode* members = copy.getMetadata(kMembers);
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
  if (members == nullptr || length == nullptr) return;
  std::uint64_t end = 0;
  const auto pad_up_to = [&](std::uint64_t offset) {
    if (offset > end && offset <= length->getZExtValue()) visit(end, offset - end);
  };
  for (unsigned index = 0; index + 2 < members->getNumOperands(); index += 3) {
    pad_up_to(number_in(*members, index));
    end = std::max(end, number_in(*members, index) + number_in(*members, index + 1));
  }
  pad_up_to(length->getZExtValue());
}

}  // namespace refcl::compiler::instrument
