#include "runtime/check/kernel/svm_order.hpp"

#include <algorithm>

namespace refcl::check::kernel {

SvmOrder::SvmOrder(const KernelCommand& command, bool tracks_atomics, SvmOrderListener* listener)
    : listener_(listener) {
  if (listener == nullptr) return;
  for (const Effect& effect : command.effects()) {
    const Storage* storage = effect.operand.storage();
    if ((svm_flags_of(*storage) & CL_MEM_SVM_ATOMICS) != 0) allocations_.push_back(storage);
  }
  if (tracks_atomics || allocations_.empty()) return;
  release(reinterpret_cast<std::uintptr_t>(allocations_.front()->data()));
  has_acquired_ = true;
}

bool SvmOrder::is_shared(std::uint64_t address) const {
  return std::ranges::any_of(allocations_, [&](const Storage* storage) {
    return address - reinterpret_cast<std::uintptr_t>(storage->data()) < storage->size();
  });
}

// No group gets past its release until the listener has been told.
void SvmOrder::release(std::uint64_t address) {
  if (has_released_ || !is_shared(address)) return;
  std::call_once(first_release_, [&] { listener_->releasing(); });
  has_released_ = true;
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
  if (!has_released_ || (svm_flags_of(storage) & CL_MEM_SVM_FINE_GRAIN_BUFFER) == 0) return released;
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
