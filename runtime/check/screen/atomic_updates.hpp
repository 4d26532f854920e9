// Launches may use one buffer atomically at the same time. Taking back a screened launch would then take back the
// others' updates too, or what they have seen, so it must have such a buffer to itself. A launch that comes later stops
// it.
#pragma once

#include <atomic>
#include <vector>

#include "runtime/core/commands/kernel_command.hpp"

namespace refcl::check::screen {

// Whether the command's kernel, which is instrumented, has any atomic access.
bool has_atomics(const KernelCommand& command);

// Lasts as long as a checked launch, screened or not.
class AtomicUpdates {
 public:
  // Waits until no screened launch has any of the buffers that the command may use atomically.
  explicit AtomicUpdates(const KernelCommand& command);
  AtomicUpdates(const AtomicUpdates&) = delete;
  AtomicUpdates& operator=(const AtomicUpdates&) = delete;
  ~AtomicUpdates();

  // Returns false if another launch may use the storage atomically. Else the next to come sets the flag, and waits.
  bool keep_out_others(const Storage& storage, std::atomic<bool>& is_stopped);
  void let_in_others();

 private:
  struct Launches;

  std::vector<Launches*> joined_;
  std::vector<Launches*> kept_;
};

}  // namespace refcl::check::screen
