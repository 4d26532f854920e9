// The objects of one screened launch, and what is decided about them before it starts.
#pragma once

#include <deque>
#include <vector>

#include "compiler/abi/check.hpp"
#include "runtime/check/screen/written_storage.hpp"
#include "runtime/core/commands/kernel_command.hpp"
#include "runtime/core/image/image.hpp"
#include "support/findings/finding_kind.hpp"

namespace refcl::check::screen {

// An argument, what a pointer within one points to, or a variable. Whatever the screen cannot follow has no bytes, so
// that an access stops the kernel.
struct ScreenedObject {
  enum class Kind : std::uint8_t {
    constant,   // only its bounds are checked
    unwritten,  // global memory that the launch cannot write, and so has no races
    written,    // any other global memory
    local,
  };

  Kind kind = Kind::constant;
  bool is_variable = false;
  std::uint64_t address = 0;  // in local memory, the offset among the arguments or among the variables
  std::uint64_t size = 0;
  std::uint64_t origin = 0;  // the address of cell 0, which in global memory is the storage's first
  unsigned cell_shift = 0;
  abi::check::Fence fence = abi::check::kGlobalFence;  // that orders its accesses
  bool may_read = true;
  bool may_write = false;
  bool may_pun = false;                  // the kernel writes it as one type and reads it as another
  bool is_aliased = false;               // it shares bytes with another object, and one of them is written
  const std::uint8_t* states = nullptr;  // of the storage; null if all its bytes count as written
  WrittenStorage* written = nullptr;

  Storage* storage = nullptr;
  const Image* image = nullptr;
};

class ScreenedObjects {
 public:
  // Throws std::bad_alloc.
  ScreenedObjects(const KernelCommand& command, const abi::check::Tables& tables, FindingKinds kinds);

  // False if the arguments alone may give a finding, or if a write could not be taken back.
  bool can_be_screened() const { return can_be_screened_; }

  // By object id.
  const std::vector<ScreenedObject>& all() const { return objects_; }

  // Those of the arguments, and then of the tables' members.
  const std::vector<KernelCommand::Target>& targets() const { return targets_; }

 private:
  const compiler::Argument* argument_of(std::size_t target) const;  // null for a member
  ScreenedObject describe_target(std::size_t index);
  void relate(std::size_t first, std::size_t second);
  void add_shadows(std::size_t id);

  const KernelCommand& command_;
  const abi::check::Tables& tables_;
  const FindingKinds kinds_;
  std::vector<KernelCommand::Target> targets_;
  std::vector<ScreenedObject> objects_;
  std::deque<WrittenStorage> written_;
  bool can_be_screened_ = true;
};

}  // namespace refcl::check::screen
