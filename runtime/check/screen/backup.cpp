#include "runtime/check/screen/backup.hpp"

#include <cstring>
#include <thread>

#include "support/immortal.hpp"

namespace refcl::check::screen {
namespace {

constexpr std::size_t kChunkSize = 32 * Backup::kBlockSize;

// Chunks are kept from one launch to the next, because new pages cost more than the copy. There are never more than
// it would take to back up all the storages that have had a backup and still exist.
struct Pool {
  std::vector<Ref<Storage>> chunks;
  std::size_t most_chunks = 0;
};

Guarded<Pool>& pool() {
  static Immortal<Guarded<Pool>> pool;
  return *pool;
}

// Attached to a storage.
class ShareOfPool {
 public:
  explicit ShareOfPool(std::size_t size) : chunks_(size / kChunkSize + 1) {
    pool().with_lock([&](Pool& pool) {
      if (pool.chunks.capacity() < pool.most_chunks + chunks_) pool.chunks.reserve(2 * (pool.most_chunks + chunks_));
      pool.most_chunks += chunks_;
    });
  }
  ShareOfPool(const ShareOfPool&) = delete;
  ShareOfPool& operator=(const ShareOfPool&) = delete;
  ~ShareOfPool() {
    pool().with_lock([&](Pool& pool) {
      pool.most_chunks -= chunks_;
      while (pool.chunks.size() > pool.most_chunks) pool.chunks.pop_back();
    });
  }

 private:
  const std::size_t chunks_;
};

Ref<Storage> take_chunk() {
  Ref<Storage> chunk = pool().with_lock([](Pool& pool) -> Ref<Storage> {
    if (pool.chunks.empty()) return nullptr;
    Ref<Storage> last = std::move(pool.chunks.back());
    pool.chunks.pop_back();
    return last;
  });
  if (!chunk) chunk = Storage::allocate(kChunkSize, 1);
  if (!chunk) throw std::bad_alloc();
  return chunk;
}

}  // namespace

Backup::Backup(const Storage& storage) : storage_(storage), copies_(storage.size() / kBlockSize + 1) {
  storage.attachments().get<ShareOfPool>(storage.size());
}

Backup::~Backup() {
  std::vector<Ref<Storage>> chunks = chunks_.with_lock([](auto& all) { return std::move(all); });
  pool().with_lock([&](Pool& pool) {
    for (Ref<Storage>& chunk : chunks) {
      if (pool.chunks.size() < pool.most_chunks) pool.chunks.push_back(std::move(chunk));
    }
  });
}

// No group writes to the block until the first has copied it.
void Backup::save_block(std::size_t block, Room& room) {
  if (room.empty()) {
    const Ref<Storage> chunk = take_chunk();
    chunks_.with_lock([&](auto& all) { all.push_back(chunk); });
    room = {chunk->data(), kChunkSize};
  }
  Copy& copy = copies_[block];
  if (std::byte* none = nullptr; copy.bytes.compare_exchange_strong(none, room.data(), std::memory_order_relaxed)) {
    const std::size_t start = block * kBlockSize;
    std::memcpy(room.data(), storage_.data() + start, std::min(kBlockSize, storage_.size() - start));
    room = room.subspan(kBlockSize);
    copy.is_complete.store(true, std::memory_order_release);
  }
  while (!copy.is_complete.load(std::memory_order_acquire)) std::this_thread::yield();
}

void Backup::restore(const ByteSet& bytes) {
  bytes.for_each_run([&](std::size_t begin, std::size_t end) {
    while (begin < end) {
      const std::size_t size = std::min(end - begin, kBlockSize - begin % kBlockSize);
      std::memcpy(storage_.data() + begin, copies_[begin / kBlockSize].bytes.load() + begin % kBlockSize, size);
      begin += size;
    }
  });
}

}  // namespace refcl::check::screen
