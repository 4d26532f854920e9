#include "runtime/check/kernel/svm_order.hpp"

#include <algorithm>

namespace refcl::check::kernel {
namespace {

bool has_atomics(const Storage& storage) { return (svm_flags_of(storage) & CL_MEM_SVM_ATOMICS) != 0; }

bool has_global_variable(const abi::check::Tables& tables) {
  return std::ranges::count(tables.variables, abi::check::Space::global, &abi::check::Variable::space) != 0;
}

// All commands that run at the same time use the same copy of it.
bool is_coherent(const Storage& storage) {
  return (svm_flags_of(storage) & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0 ||
         storage.attachments().find<ProgramVariable>() != nullptr;
}

}  // namespace

SvmOrder::SvmOrder(const KernelCommand& command, const abi::check::Tables& tables, bool tracks_atomics,
                   SvmOrderListener* listener)
    : command_(command),
      listener_(listener),
      may_meet_others_(listener != nullptr && (command.may_meet_host() || has_global_variable(tables))) {
  if (!may_meet_others_) return;
  for (const Effect& effect : command.effects())
    named_.emplace_back(effect.operand.storage(), has_atomics(*effect.operand.storage()));
  if (tracks_atomics) return;
  note_release();
  has_acquired_ = true;
}

// What is not the driver's is system memory.
bool SvmOrder::is_shared(std::uint64_t address) const {
  if (!may_meet_others_) return false;
  if (command_.executable().is_among_variables(address)) return true;
  const auto* pointer = reinterpret_cast<const void*>(address);
  for (const auto& [storage, is_shared] : named_) {
    if (storage->contains(pointer, 1)) return is_shared;
  }
  const Ref<Storage> svm = command_.context().svm().find(pointer);
  return svm ? has_atomics(*svm) : command_.has_system_svm() && !DeviceMemory::is_in_range(pointer);
}

// No group gets past its release until the listener has been told.
void SvmOrder::note_release() {
  std::call_once(first_release_, [&] { listener_->releasing(); });
  has_released_ = true;
}

void SvmOrder::release(std::uint64_t address) {
  if (!has_released_ && is_shared(address)) note_release();
}

void SvmOrder::acquire(std::uint64_t address) {
  if (!has_acquired_ && is_shared(address)) has_acquired_ = true;
}

void SvmOrder::relaxed_read(std::uint64_t address) {
  if (!has_read_ && is_shared(address)) has_read_ = true;
}

ByteSet SvmOrder::released_bytes(const Storage& storage, AccessHistory* history, const LaunchOrder* order,
                                 const RecordFormat& format) const {
  ByteSet released;
  if (!has_released_ || !is_coherent(storage)) return released;
  released.add(0, storage.size());
  if (history == nullptr) return released;
  ByteSet held;
  history->for_each_record([&](std::size_t begin, std::size_t end, Record record) {
    if (!is_atomic(operation_of(record)) && !order->is_released(format.actor(record), format.time(record)))
      held.add(begin, end);
  });
  released.remove(held);
  return released;
}

void SvmOrder::finish() const {
  if (has_acquired_ || (has_read_ && has_fence_)) listener_->acquired();
}

}  // namespace refcl::check::kernel
