// Notices a launch's releases and acquires on fine-grained SVM and on its program's variables, through which it can
// synchronize with the host and with other commands while it runs.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "runtime/check/footprint/byte_set.hpp"
#include "runtime/check/kernel/access_history.hpp"
#include "runtime/core/commands/kernel_command.hpp"

namespace refcl::check {

class SvmOrderListener {
 public:
  // Before the launch's first such release, on a thread that runs it.
  virtual void releasing() = 0;
  // At the end of a launch that has made such an acquire.
  virtual void acquired() = 0;

 protected:
  ~SvmOrderListener() = default;
};

namespace kernel {

// Thread-safe.
class SvmOrder {
 public:
  // The listener may be null. A launch whose atomics are not tracked gets the benefit of the doubt.
  SvmOrder(const KernelCommand& command, const abi::check::Tables& tables, bool tracks_atomics,
           SvmOrderListener* listener);

  // Of the device's scope or wider.
  void release(std::uint64_t address);
  void acquire(std::uint64_t address);

  // A relaxed read and a fence make an acquire too.
  void relaxed_read(std::uint64_t address);
  void acquire_fence() {
    if (!has_fence_) has_fence_ = true;
  }

  // Once all groups have run: the bytes of the storage whose every use has been released.
  ByteSet released_bytes(const Storage& storage, AccessHistory* history, const LaunchOrder* order,
                         const RecordFormat& format) const;
  void finish() const;

 private:
  bool is_shared(std::uint64_t address) const;

  void note_release();

  const KernelCommand& command_;
  SvmOrderListener* const listener_;
  const bool may_meet_others_;
  std::vector<std::pair<const Storage*, bool>> named_;  // what the launch names, and whether that is shared
  std::once_flag first_release_;
  std::atomic<bool> has_released_ = false;
  std::atomic<bool> has_acquired_ = false;
  std::atomic<bool> has_read_ = false;
  std::atomic<bool> has_fence_ = false;
};

}  // namespace kernel
}  // namespace refcl::check
