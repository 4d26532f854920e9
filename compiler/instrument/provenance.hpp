// Which object each pointer came from.
//
// Beside a pointer goes the address of an abi::check::Object, through phis, selects, calls and private memory. Where a
// pointer plainly comes from a variable or from an argument of the kernel, its fields are known without it.
#pragma once

#include "compiler/instrument/states.hpp"

namespace refcl::compiler::instrument {

// The fields of an abi::check::Object, and where in it a pointer points.
struct Place {
  llvm::Value* offset = nullptr;
  llvm::Value* base = nullptr;  // null where offsets are aligned as addresses are
  llvm::Value* size = nullptr;
  llvm::Value* id = nullptr;
  // These are null where it certainly has none. They may also be null at run time, unless `is_private_variable`.
  std::array<llvm::Value*, kPlanes.size()> shadow = {};
  llvm::Value* origins = nullptr;
  llvm::Value* is_private = nullptr;  // an i1, where that is known only at run time
  bool is_variable = false;
  bool may_be_private = false;
  bool may_be_shared = true;  // so that the checker has to know of accesses

  bool is_private_variable() const { return is_variable && may_be_private; }
};

// The bytes that a plane of shadow memory has for each byte.
inline unsigned shadow_scale(Plane plane) { return plane == kCause ? sizeof(abi::check::Cause) : 1; }

// As abi::check::Checker::steer.
void steer(const Frame& frame, Builder& builder, const Place& place, llvm::Value* marks);

// Whether the address serves only to take the distance between two pointers.
bool is_only_subtracted(const llvm::PtrToIntInst& address);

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
  llvm::Value* origins_of_members(llvm::Argument& structure, std::uint64_t size);
  Place read_object(Builder& builder, llvm::Value* object, unsigned space) const;
  llvm::Value* listed_object(ObjectId id);
  llvm::Value* make_object(llvm::Value* source);
  void follow_scope(llvm::AllocaInst& variable, llvm::Value* size, llvm::Value* object);
  llvm::Value* find(Builder& builder, llvm::Value* pointer) const;
  llvm::Value* origin_at(Builder& builder, const Place& slot, llvm::Value* otherwise) const;
  void lose_track(Builder& builder, llvm::Value* pointer, llvm::Value* condition);

  const Frame& frame_;
  llvm::Value* table_;
  llvm::DenseMap<const llvm::Value*, Place> sources_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> objects_;
  llvm::SmallVector<llvm::PHINode*> phis_;
  llvm::SmallVector<llvm::Value*> lasting_objects_;
};

}  // namespace refcl::compiler::instrument
