#include "runtime/exec/run_kernel.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <new>

#include "compiler/abi/permutation.hpp"
#include "runtime/exec/kernel_output.hpp"
#include "runtime/exec/thread.hpp"
#include "runtime/storage/storage.hpp"
#include "support/clock.hpp"
#include "support/error.hpp"
#include "support/processor.hpp"

namespace refcl {
namespace {

// The storage that each thread keeps until it ends. Not a thread_local: one with a destructor takes the dynamic
// loader's lock at its first use, and an application that launches from a library's constructor holds that lock.
class KeptStorage {
 public:
  KeptStorage() noexcept : has_key_(pthread_key_create(&key_, drop) == 0) {}

  Storage* get() const noexcept { return has_key_ ? static_cast<Storage*>(pthread_getspecific(key_)) : nullptr; }

  void replace(const Ref<Storage>& storage) const noexcept {
    Storage* old = get();
    if (!has_key_ || pthread_setspecific(key_, storage.get()) != 0) return;
    storage->add_reference();
    if (old != nullptr) drop(old);
  }

 private:
  static void drop(void* storage) { static_cast<Storage*>(storage)->drop_reference(); }

  pthread_key_t key_ = {};
  const bool has_key_;
};

// A thread keeps scratch of ordinary size from one launch to the next, and gives larger storage back.
Ref<Storage> scratch_of(std::size_t size) noexcept {
  constexpr std::size_t kLeast = std::size_t{64} << 10;
  constexpr std::size_t kMostKept = std::size_t{32} << 20;
  static const KeptStorage kept;
  if (Storage* known = kept.get(); known != nullptr && known->size() >= size) return Ref(known);
  try {
    if (size > kMostKept) return Storage::allocate(size, abi::kAlignment);
    Ref<Storage> fresh = Storage::allocate(std::bit_ceil(std::max(size, kLeast)), abi::kAlignment);
    if (fresh) kept.replace(fresh);
    return fresh;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

std::uint64_t groups_of(const abi::Launch& launch) {
  return launch.group_count[0] * launch.group_count[1] * launch.group_count[2];
}

constinit thread_local RunningGroup running;

class GroupLoop final : public Loop {
 public:
  GroupLoop(const compiler::KernelCode& code, const abi::Launch& launch)
      : code_(code), launch_(launch), scratch_size_(code.scratch_size(launch)) {}

  void run(std::uint64_t begin, std::uint64_t end) noexcept override {
    const Ref<Storage> scratch = scratch_of(scratch_size_);
    if (!scratch) {
      starved_ = true;
      return;
    }
    KernelOutput::Writer writer(output_, begin);
    const StandardFloatingPoint mode;
    running.launch = &launch_;
    const auto run_groups = [&](std::uint64_t first, std::uint64_t last) {
      code_.run(launch_, {.first_group = first,
                          .end_group = last,
                          .scratch = scratch->data(),
                          .output = &writer,
                          .running = &running.group});
    };
    if (launch_.order_seed == 0) return run_groups(begin, end);
    const abi::Permutation order(end - begin, launch_.order_seed);
    for (std::uint64_t i = 0; i < end - begin; ++i) run_groups(begin + order[i], begin + order[i] + 1);
  }

  void require_all_ran() const {
    if (output_.has_failed_assertion()) throw FailedAssertion();
    require(!starved_, CL_OUT_OF_RESOURCES, "a work-group needs {} bytes of local and private memory", scratch_size_);
  }

 private:
  const compiler::KernelCode& code_;
  const abi::Launch& launch_;
  const std::size_t scratch_size_;
  KernelOutput output_;
  std::atomic<bool> starved_ = false;
};

// How long a kernel's work-items took when they were last timed. It is only a guess, so kernels may share an entry.
class LastTiming {
 public:
  LastTiming(const compiler::KernelCode& code, const abi::Launch& launch)
      : nanoseconds_per_item_(entries_[reinterpret_cast<std::uintptr_t>(&code) % entries_.size()].value),
        items_in_group_(static_cast<float>(launch.local_size[0] * launch.local_size[1] * launch.local_size[2])) {}

  void note(std::uint64_t groups, std::uint64_t nanoseconds) {
    nanoseconds_per_item_.store(static_cast<float>(nanoseconds + 1) / items_in(groups), std::memory_order_relaxed);
  }

  // 0 if there is no timing yet.
  float nanoseconds_for(std::uint64_t groups) const {
    return nanoseconds_per_item_.load(std::memory_order_relaxed) * items_in(groups);
  }

 private:
  struct alignas(64) Entry {
    std::atomic<float> value;  // 0 if there is no timing yet
  };
  static inline std::array<Entry, 251> entries_;

  float items_in(std::uint64_t groups) const { return items_in_group_ * static_cast<float>(groups); }

  std::atomic<float>& nanoseconds_per_item_;
  const float items_in_group_;
};

// Handing out a piece takes a good part of a microsecond. Each thread still gets several, in case the guess is wrong.
std::uint64_t groups_in_a_piece(std::uint64_t groups, float nanoseconds, unsigned threads) {
  constexpr float kNanosecondsInAPiece = 4000;
  constexpr float kFewestForAThread = 4;
  if (nanoseconds == 0) return 1;
  const float pieces = std::max(nanoseconds / kNanosecondsInAPiece, kFewestForAThread * static_cast<float>(threads));
  return std::max<std::uint64_t>(1, static_cast<std::uint64_t>(static_cast<float>(groups) / pieces));
}

}  // namespace

void run_kernel(Workers& workers, const compiler::KernelCode& code, const abi::Launch& launch) {
  if (groups_of(launch) == 1) return run_kernel_alone(code, launch);
  GroupLoop loop(code, launch);
  workers.parallel_for(groups_of(launch), loop);
  loop.require_all_ran();
}

void run_serial_or_parallel(Workers& workers, unsigned threads, const compiler::KernelCode& code,
                            const abi::Launch& launch) {
  constexpr std::uint64_t kLeastSharedNanoseconds = 15'000;
  const std::uint64_t groups = groups_of(launch);
  if (groups == 1) return run_kernel_alone(code, launch);
  LastTiming timing(code, launch);
  GroupLoop loop(code, launch);

  // The groups may differ in their work, so only the time that has passed can show that the guess was wrong.
  std::uint64_t done = 0;
  std::uint64_t alone = 0;
  const float guess = timing.nanoseconds_for(groups);
  if (guess > 0 && guess < kLeastSharedNanoseconds) {
    const std::uint64_t start = now_nanoseconds();
    while (done < groups && alone < kLeastSharedNanoseconds) {
      const std::uint64_t end = std::min(groups, 4 * done + 1);
      loop.run(std::exchange(done, end), end);
      alone = now_nanoseconds() - start;
    }
  }
  // The sum of the pieces leaves out the cost of sharing.
  std::atomic<std::uint64_t> shared = 0;
  if (done < groups) {
    const std::uint64_t grain = done == 0 ? groups_in_a_piece(groups, guess, threads) : 1;
    LoopOf rest([&](std::uint64_t begin, std::uint64_t end) {
      const std::uint64_t start = now_nanoseconds();
      loop.run(done + begin * grain, std::min(done + end * grain, groups));
      shared.fetch_add(now_nanoseconds() - start, std::memory_order_relaxed);
    });
    workers.parallel_for((groups - done - 1) / grain + 1, rest);
  }
  timing.note(groups, alone + shared);
  loop.require_all_ran();
}

void run_kernel_alone(const compiler::KernelCode& code, const abi::Launch& launch) {
  GroupLoop loop(code, launch);
  loop.run(0, groups_of(launch));
  loop.require_all_ran();
}

const RunningGroup& running_group() noexcept { return running; }

// Twice what the kernel may take, for what lies between here and there.
bool can_run_kernels() noexcept { return stack_left() >= 2 * abi::kStackSize; }

}  // namespace refcl
