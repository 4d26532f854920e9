// After inlining, most accesses name their object by a constant. The others count for all that they could reach.
#include <llvm/IR/Module.h>

#include <bit>

#include "compiler/ir/screen_calls.hpp"
#include "compiler/passes/screen/passes.hpp"

namespace refcl::compiler::passes {
namespace {

using abi::check::ObjectUse;
using abi::check::Operation;

void add(ObjectUse& all, const ObjectUse& more) {
  all.cell_size = std::min(all.cell_size, more.cell_size);
  all.read_types |= more.read_types;
  all.written_types |= more.written_types;
  all.is_written |= more.is_written;
  all.is_updated_atomically |= more.is_updated_atomically;
}

ObjectUse use_by(const llvm::CallInst& access) {
  const abi::screen::AccessKind kind = screen::kind_of(access);
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(access.getArgOperand(screen::kSize));
  const std::uint64_t multiples =
      (size != nullptr ? size->getZExtValue() : 0) | kind.alignment | ObjectUse::kLargestCell;
  const std::uint8_t type = kind.type != abi::check::AccessType::any ? 1 << static_cast<unsigned>(kind.type) : 0;
  return {.cell_size = static_cast<std::uint8_t>(1 << std::countr_zero(multiples)),
          .read_types = kind.operation == Operation::read ? type : std::uint8_t{0},
          .written_types = kind.operation == Operation::write ? type : std::uint8_t{0},
          .is_written = kind.operation == Operation::write || kind.operation == Operation::atomic_write,
          .is_updated_atomically = kind.operation == Operation::atomic_write};
}

}  // namespace

std::vector<ObjectUse> object_uses(const llvm::Module& module, const abi::check::Tables& tables, const Kernel& kernel) {
  const std::size_t first_member = abi::check::kFirstArgument + kernel.arguments.size();
  const std::size_t first_variable = first_member + tables.members.size();
  std::vector<ObjectUse> uses(first_variable + tables.variables.size());
  const llvm::Function* hook = module.getFunction(screen_hook::access.symbol);
  if (hook == nullptr) return uses;
  ObjectUse any_local;
  ObjectUse any_global;
  for (const llvm::User* user : hook->users()) {
    const auto& access = llvm::cast<llvm::CallInst>(*user);
    const auto* id = llvm::dyn_cast<llvm::ConstantInt>(access.getArgOperand(screen::kObject));
    if (id != nullptr && id->getZExtValue() < uses.size()) add(uses[id->getZExtValue()], use_by(access));
    if (id == nullptr && screen::kind_of(access).may_be_local) add(any_local, use_by(access));
    if (id == nullptr && screen::kind_of(access).may_be_global) add(any_global, use_by(access));
  }
  for (std::size_t id = abi::check::kFirstArgument; id < uses.size(); ++id) {
    const bool is_local =
        id < first_member
            ? kernel.arguments[id - abi::check::kFirstArgument].kind == Argument::Kind::local_pointer
            : id >= first_variable && tables.variables[id - first_variable].space == abi::check::Space::local;
    add(uses[id], is_local ? any_local : any_global);
  }
  return uses;
}

}  // namespace refcl::compiler::passes
