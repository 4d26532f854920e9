#include "runtime/object/object.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <new>
#include <thread>

#include "support/immortal.hpp"

namespace refcl {
namespace {

// One byte, for sections of a few instructions.
class SpinLock {
 public:
  void lock() noexcept {
    while (held_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() noexcept { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

std::atomic<const void*> dispatch_table = nullptr;
std::atomic<std::uint16_t> fork_depth = 0;

}  // namespace

struct Slot {
  const void* dispatch = dispatch_table.load();  // cl_khr_icd: first in every handle
  // While it is free, and under the lock of whatever holds it then:
  Slot* next_in_batch = nullptr;
  Slot* next_batch = nullptr;  // of the first in a batch
  std::uint64_t freed_at = 0;  // likewise: the last serial number by then
  const std::uint16_t depth = fork_depth.load();
  SpinLock lock;  // guards the rest
  bool handed_out = false;
  cl_uint references = 0;
  Object* object = nullptr;
};

namespace {

// Each thread takes its slots from one of many shards and returns them there. Only whole batches travel between a
// shard and the table, so threads that make events at the same time seldom meet.
constexpr std::size_t kShards = 64;
constexpr std::size_t kBatch = 64;

class HandleTable {
 public:
  struct Allocation {
    Slot* slot;
    std::uint64_t serial;
  };

  Allocation allocate() {
    Shard& shard = own_shard();
    const std::scoped_lock lock(shard.lock);
    if (shard.stock == nullptr) restock(shard);
    return {std::exchange(shard.stock, shard.stock->next_in_batch), ++shard.last_serial};
  }

  void free(Slot* slot) noexcept {
    Shard& shard = own_shard();
    const std::scoped_lock lock(shard.lock);
    slot->next_in_batch = std::exchange(shard.returned, slot);
    if (++shard.returned_count < kBatch) return;
    shard.returned_count = 0;
    quarantine(std::exchange(shard.returned, nullptr));
  }

  Slot* slot_at(const void* address) const noexcept {
    for (const Chunk& chunk : chunks_) {
      const std::size_t used = chunk.used.load(std::memory_order_acquire);
      if (used == 0) break;
      const auto offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(chunk.slots);
      if (offset % sizeof(Slot) == 0 && offset / sizeof(Slot) < used) return chunk.slots + offset / sizeof(Slot);
    }
    return nullptr;
  }

  void lock_for_fork() noexcept {
    for (Shard& shard : shards_) shard.lock.lock();
    mutex_.lock();
  }

  void unlock_after_fork(bool in_child) noexcept {
    if (in_child) {
      ++fork_depth;
      oldest_free_ = nullptr;
    }
    mutex_.unlock();
    for (Shard& shard : shards_) {
      if (in_child) shard.forget_slots();
      shard.lock.unlock();
    }
  }

 private:
  struct alignas(64) Shard {
    SpinLock lock;
    Slot* stock = nullptr;
    std::uint64_t last_serial = 0;
    Slot* returned = nullptr;
    std::size_t returned_count = 0;

    void forget_slots() {
      stock = returned = nullptr;
      returned_count = 0;
    }
  };

  // Each chunk is four times the one before, so that a look-up has few to search.
  struct Chunk {
    Slot* slots = nullptr;
    std::atomic<std::size_t> used = 0;
  };

  Shard& own_shard() noexcept {
    thread_local const std::size_t index = threads_seen_++ % kShards;
    return shards_[index];
  }

  void restock(Shard& shard) {
    // Serial numbers are counted when a shard gets them, which is before their objects are made.
    constexpr std::uint64_t kWait = kHandleQuarantine + kShards * kBatch;
    const std::scoped_lock lock(mutex_);
    if (oldest_free_ != nullptr && last_serial_ - oldest_free_->freed_at >= kWait) {
      shard.stock = std::exchange(oldest_free_, oldest_free_->next_batch);
    } else {
      shard.stock = fresh_batch();
    }
    shard.last_serial = std::exchange(last_serial_, last_serial_ + kBatch);
  }

  void quarantine(Slot* batch) noexcept {
    const std::scoped_lock lock(mutex_);
    batch->next_batch = nullptr;
    batch->freed_at = last_serial_;
    (oldest_free_ == nullptr ? oldest_free_ : newest_free_->next_batch) = batch;
    newest_free_ = batch;
  }

  std::size_t capacity() const { return std::size_t{1024} << (2 * current_); }

  Slot* fresh_batch() {
    if (chunks_[current_].used == capacity()) ++current_;
    Chunk& chunk = chunks_.at(current_);
    if (chunk.slots == nullptr) chunk.slots = std::allocator<Slot>().allocate(capacity());
    Slot* batch = chunk.slots + chunk.used;
    std::uninitialized_default_construct_n(batch, kBatch);
    for (std::size_t i = 1; i < kBatch; ++i) batch[i - 1].next_in_batch = batch + i;
    chunk.used.fetch_add(kBatch, std::memory_order_release);
    return batch;
  }

  std::array<Shard, kShards> shards_;
  std::atomic<std::size_t> threads_seen_ = 0;
  std::mutex mutex_;  // guards the rest, and is taken inside a shard's
  std::array<Chunk, 16> chunks_;
  std::size_t current_ = 0;
  Slot* oldest_free_ = nullptr;
  Slot* newest_free_ = nullptr;
  std::uint64_t last_serial_ = 0;
};

HandleTable& table() {
  static Immortal<HandleTable> instance;
  return *instance;
}

}  // namespace

std::string_view name_of(Kind kind) {
  constexpr std::array<std::string_view, 9> kNames = {
      "platform", "device", "context", "command-queue", "memory object", "sampler", "program", "kernel", "event"};
  return kNames[static_cast<std::size_t>(kind)];
}

Object::~Object() {
  if (slot_ == nullptr) return;
  {
    const std::scoped_lock lock(slot_->lock);
    slot_->object = nullptr;
    slot_->handed_out = false;
  }
  table().free(slot_);
}

void Object::reserve_handle() {
  if (slot_ != nullptr) return;
  const HandleTable::Allocation allocation = table().allocate();
  slot_ = allocation.slot;
  serial_ = allocation.serial;
  const std::scoped_lock lock(slot_->lock);
  slot_->object = this;
}

void* Object::publish() {
  reserve_handle();
  retain();
  return slot_;
}

void* Object::hand_out() noexcept {
  const std::scoped_lock lock(slot_->lock);
  slot_->handed_out = true;
  return slot_;
}

void Object::retain() noexcept {
  const std::scoped_lock lock(slot_->lock);
  if (slot_->references++ == 0) add_reference();
}

cl_uint Object::release() noexcept {
  {
    const std::scoped_lock lock(slot_->lock);
    if (slot_->references == 0) return 0;
    if (--slot_->references != 0) return slot_->references + 1;
  }
  drop_reference();
  return 1;
}

bool Object::is_held() const noexcept {
  const std::scoped_lock lock(slot_->lock);
  return slot_->references != 0;
}

cl_uint Object::reference_count() const noexcept {
  const std::scoped_lock lock(slot_->lock);
  return std::max(slot_->references, 1U);  // an object that answers is held by someone
}

Lookup Lookup::find(const void* handle, Kind kind) noexcept {
  if (handle == nullptr) return {Outcome::null};
  Slot* slot = table().slot_at(handle);
  if (slot == nullptr) return {Outcome::foreign};
  if (slot->depth != fork_depth.load(std::memory_order_relaxed)) return {Outcome::inherited};
  const std::scoped_lock lock(slot->lock);
  if (slot->references == 0 && !slot->handed_out) return {Outcome::stale};
  if (slot->object->kind_ != kind) return {Outcome::wrong_kind};
  if (!slot->object->try_add_reference()) return {Outcome::stale};
  return {Outcome::found, Ref<Object>::adopt(slot->object)};
}

void set_dispatch_table(const void* table) noexcept { dispatch_table = table; }

void lock_handles_for_fork() noexcept { table().lock_for_fork(); }
void unlock_handles_after_fork(bool in_child) noexcept { table().unlock_after_fork(in_child); }

}  // namespace refcl
