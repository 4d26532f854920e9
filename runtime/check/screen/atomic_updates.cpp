#include "runtime/check/screen/atomic_updates.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "runtime/check/kernel/access_record.hpp"

namespace refcl::check::screen {

// Those that may update one storage.
struct AtomicUpdates::Launches {
  std::mutex mutex;
  std::condition_variable opened;
  unsigned count = 0;
  std::atomic<bool>* screen_is_stopped = nullptr;  // of the one that keeps the others out
};

bool has_atomics(const KernelCommand& command) {
  return std::ranges::any_of(command.code()->check_tables()->sites, kernel::is_atomic, &abi::check::Site::operation);
}

AtomicUpdates::AtomicUpdates(const KernelCommand& command) {
  if (!has_atomics(command)) return;
  for (const KernelCommand::Target& target : command.targets()) {
    const Ref<Memory>& memory = target.memory;
    if (!memory) continue;
    Launches* launches = &memory->storage().attachments().get<Launches>();
    if (std::ranges::count(joined_, launches) == 0) joined_.push_back(launches);
  }
  kept_.reserve(joined_.size());
  for (Launches* launches : joined_) {
    std::unique_lock lock(launches->mutex);
    ++launches->count;
    if (launches->screen_is_stopped != nullptr) *launches->screen_is_stopped = true;
    launches->opened.wait(lock, [&] { return launches->screen_is_stopped == nullptr; });
  }
}

AtomicUpdates::~AtomicUpdates() {
  for (Launches* launches : joined_) {
    const std::scoped_lock lock(launches->mutex);
    --launches->count;
  }
}

bool AtomicUpdates::keep_out_others(const Storage& storage, std::atomic<bool>& is_stopped) {
  auto* launches = storage.attachments().find<Launches>();
  if (std::ranges::count(joined_, launches) == 0 || std::ranges::count(kept_, launches) != 0) return true;
  const std::scoped_lock lock(launches->mutex);
  if (launches->count != 1) return false;
  launches->screen_is_stopped = &is_stopped;
  kept_.push_back(launches);
  return true;
}

void AtomicUpdates::let_in_others() {
  for (Launches* launches : kept_) {
    const std::scoped_lock lock(launches->mutex);
    launches->screen_is_stopped = nullptr;
    launches->opened.notify_all();
  }
  kept_.clear();
}

}  // namespace refcl::check::screen
