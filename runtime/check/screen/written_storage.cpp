#include "runtime/check/screen/written_storage.hpp"

#include <bit>
#include <cstring>
#include <thread>
#include <utility>

#include "support/guarded.hpp"

namespace refcl::check::screen {
namespace {

// It stays with the storage between launches, because new pages cost more than the copy.
struct SpareBackup {
  Ref<Storage> bytes = nullptr;
};

Ref<Storage> take_backup(const Storage& storage) {
  Ref<Storage> backup = storage.attachments().get<Guarded<SpareBackup>>().with_lock(
      [](SpareBackup& spare) { return std::exchange(spare.bytes, nullptr); });
  if (!backup) backup = Storage::allocate(storage.size(), alignof(Line));
  if (!backup) throw std::bad_alloc();
  return backup;
}

}  // namespace

WrittenStorage::WrittenStorage(Ref<Storage> storage, unsigned cell_shift, std::uint16_t number)
    : storage_(std::move(storage)),
      cell_shift_(cell_shift),
      first_key_(std::uint64_t{number} << 48),
      uses_((storage_->size() >> cell_shift) / kLineSize + 1),
      savings_(storage_->size() / kBlockSize + 1),
      backup_(take_backup(*storage_)) {}

WrittenStorage::~WrittenStorage() {
  storage_->attachments().find<Guarded<SpareBackup>>()->with_lock(
      [&](SpareBackup& spare) { std::swap(spare.bytes, backup_); });
}

Uses WrittenStorage::claim(std::uint64_t line, const Uses& uses, const Uses& earlier) {
  std::atomic<std::uint64_t>& word = uses_[line];
  for (std::uint64_t old = word.load(std::memory_order_relaxed);;) {
    Uses shared;
    shared.shared = uses.any() & ~earlier.any() & std::bit_cast<Uses>(old).any();
    const std::uint64_t all = old | std::bit_cast<std::uint64_t>(uses) | std::bit_cast<std::uint64_t>(shared);
    if (all == old || word.compare_exchange_weak(old, all, std::memory_order_relaxed)) return std::bit_cast<Uses>(all);
  }
}

// No group writes to the block until the first has copied it.
void WrittenStorage::save_block(std::size_t block) {
  std::atomic<Saving>& saving = savings_[block];
  if (Saving state = Saving::not_begun;
      saving.compare_exchange_strong(state, Saving::begun, std::memory_order_acquire)) {
    const std::size_t start = block * kBlockSize;
    std::memcpy(backup_->data() + start, storage_->data() + start, std::min(kBlockSize, storage_->size() - start));
    saving.store(Saving::done, std::memory_order_release);
  }
  while (saving.load(std::memory_order_acquire) != Saving::done) std::this_thread::yield();
}

void WrittenStorage::restore(const ByteSet& bytes) const {
  bytes.for_each_run([&](std::size_t begin, std::size_t end) {
    std::memcpy(storage_->data() + begin, backup_->data() + begin, end - begin);
  });
}

}  // namespace refcl::check::screen
