#include "runtime/check/screen/screened_objects.hpp"

#include <bit>
#include <cstring>

#include "runtime/check/kernel/byte_states.hpp"
#include "runtime/core/memory/addressed_buffers.hpp"

namespace refcl::check::screen {
namespace {

using abi::check::kFirstArgument;
using abi::check::Space;
using Kind = ScreenedObject::Kind;

std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

bool overlap(const ScreenedObject& one, const ScreenedObject& other) {
  return one.address < other.address + other.size && other.address < one.address + one.size;
}

// Whether one type is written and another is read.
bool may_pun(const abi::check::ObjectUse& use) {
  return use.read_types != 0 && use.written_types != 0 &&
         !std::has_single_bit(static_cast<unsigned>(use.read_types | use.written_types));
}

// The host may write it while the kernel runs.
bool is_fine_grained_svm(const Storage& storage) {
  return (svm_flags_of(storage) & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0 && !is_usm(storage);
}

// The allocation that the exact checker would find by that address.
KernelCommand::Target target_of(const KernelCommand& command, const abi::check::MemberPointer& member) {
  const void* pointer = nullptr;
  std::memcpy(static_cast<void*>(&pointer),
              command.launch().arguments + command.info().arguments[member.argument].offset + member.offset,
              sizeof pointer);
  Ref<Storage> svm = command.context().svm().find_for_kernel(pointer);
  return {.svm = svm && !is_fine_grained_svm(*svm) ? svm : nullptr};
}

// A program-scope variable in global memory has no storage that could keep a backup.
ScreenedObject describe_variable(const abi::check::Variable& variable) {
  if (variable.space == Space::constant)
    return {.is_variable = true, .address = variable.address, .size = variable.size};
  if (variable.space != Space::local) return {};
  return {.kind = Kind::local, .is_variable = true, .address = variable.address, .size = variable.size};
}

}  // namespace

ScreenedObjects::ScreenedObjects(const KernelCommand& command, const abi::check::Tables& tables, FindingKinds kinds)
    : command_(command), tables_(tables), kinds_(kinds), targets_(command.targets()), objects_(kFirstArgument) {
  objects_[abi::check::kUntracked].size = INT64_MAX;
  for (const abi::check::MemberPointer& member : tables.members) targets_.push_back(target_of(command, member));
  for (std::size_t index = 0; index < targets_.size(); ++index) objects_.push_back(describe_target(index));
  for (const abi::check::Variable& variable : tables.variables) {
    if (variable.space != Space::private_memory) objects_.push_back(describe_variable(variable));
  }
  for (std::size_t second = 0; second < targets_.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) relate(first, second);
  }
  for (const Effect& effect : command.effects()) can_be_screened_ &= !is_fine_grained_svm(*effect.operand.storage());
  for (std::size_t id = kFirstArgument; id < objects_.size() && can_be_screened_; ++id) add_shadows(id);
}

const compiler::Argument* ScreenedObjects::argument_of(std::size_t target) const {
  return target < command_.targets().size() ? &command_.info().arguments[target] : nullptr;
}

ScreenedObject ScreenedObjects::describe_target(std::size_t index) {
  const auto& [memory, svm, local_size] = targets_[index];
  const compiler::Argument* argument = argument_of(index);
  const abi::check::ObjectUse& use = tables_.uses[kFirstArgument + index];
  if (argument != nullptr && argument->kind == compiler::Argument::Kind::local_pointer) {
    ScreenedObject object{.kind = Kind::local, .size = local_size};
    std::memcpy(&object.address, command_.launch().arguments + argument->offset, sizeof(object.address));
    return object;
  }
  if (!memory && !svm) return {};
  Storage& storage = svm ? *svm : memory->storage();
  const cl_mem_flags flags = !kinds_.has(FindingKind::access_flags) ? 0 : svm ? svm_flags_of(*svm) : memory->flags();
  const bool is_image = memory && memory->type() != CL_MEM_OBJECT_BUFFER;
  const bool may_write =
      (argument != nullptr ? tables_.written_arguments[index] : use.is_written) && (flags & CL_MEM_READ_ONLY) == 0;
  // Other launches can reach SVM without naming it, so their atomic updates could not be kept out.
  if ((svm_details_of(storage) != nullptr || has_published_address(memory->root())) && use.is_updated_atomically)
    can_be_screened_ = false;
  return {.kind = may_write ? Kind::written : Kind::unwritten,
          .address = address_of(svm ? svm->data() : memory->data()),
          .size = svm ? svm->size() : memory->size(),
          .origin = address_of(storage.data()),
          .fence = is_image ? abi::check::kImageFence : abi::check::kGlobalFence,
          .may_read = (flags & CL_MEM_WRITE_ONLY) == 0,
          .may_write = may_write,
          .storage = &storage,
          .image = is_image ? static_cast<const Image*>(memory.get()) : nullptr};
}

void ScreenedObjects::relate(std::size_t first, std::size_t second) {
  ScreenedObject& one = objects_[kFirstArgument + first];
  ScreenedObject& other = objects_[kFirstArgument + second];
  if (one.storage == nullptr || other.storage == nullptr || !overlap(one, other)) return;
  // The exact checker may hold a member to the bounds of a buffer that lies in its allocation.
  if (argument_of(second) == nullptr && targets_[first].memory) can_be_screened_ = false;
  const compiler::Argument member;
  const compiler::Argument& first_argument = argument_of(first) != nullptr ? *argument_of(first) : member;
  const compiler::Argument& second_argument = argument_of(second) != nullptr ? *argument_of(second) : member;
  const bool has_image = one.image != nullptr || other.image != nullptr;
  if (has_image && first_argument.access != second_argument.access) can_be_screened_ = false;
  if (!one.may_write && !other.may_write) return;
  if (has_image || one.storage != other.storage || first_argument.is_restrict || second_argument.is_restrict)
    can_be_screened_ = false;
  one.kind = other.kind = Kind::written;
  one.is_aliased = other.is_aliased = true;
}

// The objects of one storage share their cells.
void ScreenedObjects::add_shadows(std::size_t id) {
  ScreenedObject& object = objects_[id];
  abi::check::ObjectUse use = tables_.uses[id];
  if (object.kind == Kind::local) {
    object.cell_shift = std::countr_zero(use.cell_size);
    object.fence = abi::check::kLocalFence;
    object.may_write = true;
    object.may_pun = may_pun(use);
  }
  if (object.storage == nullptr) return;
  std::uint64_t multiples = object.origin;
  for (std::size_t other = kFirstArgument; other < objects_.size(); ++other) {
    const ScreenedObject& neighbour = objects_[other];
    if (neighbour.storage != object.storage) continue;
    multiples |= tables_.uses[other].cell_size;
    if (neighbour.image != nullptr) multiples |= neighbour.image->geometry().element_size;
    if (neighbour.written != nullptr && object.kind == Kind::written) object.written = neighbour.written;
    if (!overlap(object, neighbour)) continue;
    use.read_types |= tables_.uses[other].read_types;
    use.written_types |= tables_.uses[other].written_types;
  }
  object.cell_shift = std::countr_zero(multiples);
  object.may_pun = may_pun(use);
  if (kinds_.has(FindingKind::uninitialized)) object.states = kernel::states_unless_written(*object.storage);
  if (object.kind == Kind::written && object.written == nullptr)
    object.written = &written_.emplace_back(*object.storage, object.cell_shift, written_.size());
}

}  // namespace refcl::check::screen
