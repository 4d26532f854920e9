// Numbers a kernel's sites and objects, and collects abi::check::Tables.
#pragma once

#include <llvm/IR/Instructions.h>

#include <map>

#include "compiler/abi/check.hpp"
#include "compiler/abi/check_tables.hpp"
#include "compiler/instrument/source_text.hpp"

namespace refcl::compiler::instrument {

using abi::check::ObjectId;
using abi::check::Operation;
using abi::check::SiteId;

class Catalog {
 public:
  // Keeps the name of one of the program's variables from the passes that rename it.
  static void mark(llvm::GlobalVariable& variable);

  Catalog(llvm::Function& kernel, const std::vector<SourceFile>& sources, std::vector<bool> written_arguments,
          bool lists_members);

  // All but the position.
  static abi::check::Site describe(Operation operation, const llvm::Instruction& instruction);
  SiteId site(Operation operation, const llvm::Instruction& instruction);
  abi::check::Cause cause(abi::check::HazardKind kind, const llvm::Instruction& instruction);
  void note_legacy_fence() { tables_.has_legacy_fence = true; }

  // kUntracked for a variable of the built-in library's.
  ObjectId id_of(const llvm::GlobalVariable& variable) const;
  // The offset and the id of each of abi::check::Tables::members that is in this argument of the kernel.
  llvm::SmallVector<std::pair<std::uint64_t, ObjectId>> members_of(const llvm::Argument& argument) const;
  // For a screened kernel: a constant abi::check::Object for all that is not private, with nothing but its id.
  llvm::Constant* bare_objects();
  ObjectId add_private_variable(llvm::Type* type, std::uint64_t size, const llvm::Instruction* declaration);

  // Joins the local variables into one, in which their offsets are as the tables say, and adds the address table.
  // `gap` bytes stay free after each.
  abi::check::Tables finish(unsigned gap);

 private:
  void add_members(std::uint32_t argument, llvm::Type* type, std::uint64_t offset);
  ObjectId first_member() const { return abi::check::kFirstArgument + tables_.written_arguments.size(); }
  ObjectId first_variable() const { return first_member() + tables_.members.size(); }
  ObjectId add(abi::check::Variable variable, llvm::Type* type);
  abi::check::Position position_of(const llvm::Instruction& instruction);
  abi::check::Position position_at(const llvm::DIFile* file, unsigned line, unsigned column);

  llvm::Module& module_;
  SourceText text_;
  abi::check::Tables tables_;
  llvm::Constant* bare_objects_ = nullptr;
  llvm::SmallVector<llvm::GlobalVariable*> globals_;  // as in the tables
  llvm::DenseMap<const llvm::GlobalVariable*, ObjectId> ids_;
  std::map<std::pair<const llvm::DIFile*, unsigned>, std::uint32_t> lines_;
  std::map<abi::check::Site, SiteId> sites_;
  std::map<abi::check::Hazard, std::size_t> hazards_;
};

bool holds_pointer(const llvm::Type* type);

// An alignment at which an offset into the variable says as much as an address, so that no finding depends on where the
// variable happens to lie.
llvm::Align generous_alignment(std::uint64_t size, llvm::Align declared);

}  // namespace refcl::compiler::instrument
