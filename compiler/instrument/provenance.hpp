// Which object each pointer came from.
//
// Beside a pointer goes the address of an abi::check::Object, through phis, selects, calls and private memory. Where a
// pointer plainly comes from a variable or from an argument of the kernel, its fields are known without it.
#pragma once

#include "compiler/instrument/frame.hpp"

namespace refcl::compiler::instrument {

// The fields of an abi::check::Object, and where in it a pointer points.
struct Place {
  llvm::Value* offset = nullptr;
  llvm::Value* base = nullptr;  // null where offsets are aligned as addresses are
  llvm::Value* size = nullptr;
  llvm::Value* id = nullptr;
  // These two are null where it certainly has none. Unless `is_variable`, they may also be null at run time.
  llvm::Value* states = nullptr;
  llvm::Value* origins = nullptr;
  bool is_variable = false;
  bool may_be_private = false;
  bool may_be_shared = true;  // so that the checker has to know of accesses
};

class Provenance {
 public:
  explicit Provenance(const Frame& frame);

  Place place_of(Builder& builder, llvm::Value* pointer);
  llvm::Value* object_of(llvm::Value* pointer);
  llvm::Value* nowhere() { return listed_object(abi::check::kNowhere); }
  void set(llvm::Value* pointer, llvm::Value* object) { objects_[pointer] = object; }

  // For an instruction that touches no memory, once its operands have their objects. A phi's are joined by `finish`.
  void propagate(llvm::Instruction& instruction);
  void finish();

  // A pointer goes to memory or comes from there, alone or in a block.
  void note_stored(Builder& builder, const Place& slot, llvm::Value* pointer);
  llvm::Value* object_of_loaded(Builder& builder, const Place& slot, llvm::Value* pointer);
  void note_copied(Builder& builder, const Place& from, const Place& to, llvm::Value* size);

 private:
  llvm::Value* static_source(llvm::Value* root) const;
  const Place& describe(llvm::Value* source);
  Place describe_private(llvm::Value& variable, llvm::Type* type, std::uint64_t size);
  Place read_object(Builder& builder, llvm::Value* object, unsigned space) const;
  llvm::Value* listed_object(ObjectId id);
  llvm::Value* make_object(llvm::Value* source);
  llvm::Value* find(Builder& builder, llvm::Value* pointer) const;
  llvm::Value* origin_at(Builder& builder, const Place& slot, llvm::Value* otherwise) const;
  void lose_track(Builder& builder, llvm::Value* pointer, llvm::Value* condition);

  const Frame& frame_;
  llvm::Value* table_;
  llvm::DenseMap<const llvm::Value*, Place> sources_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> objects_;
  llvm::SmallVector<llvm::PHINode*> phis_;
};

}  // namespace refcl::compiler::instrument
