#include "runtime/exec/run_kernel.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <new>

#include "compiler/abi/permutation.hpp"
#include "runtime/base/error.hpp"
#include "runtime/base/processor.hpp"
#include "runtime/base/storage.hpp"
#include "runtime/exec/kernel_output.hpp"

namespace refcl {
namespace {

// A thread keeps scratch of ordinary size from one launch to the next, and gives larger storage back.
Ref<Storage> scratch_of(std::size_t size) noexcept {
  constexpr std::size_t kLeast = std::size_t{64} << 10;
  constexpr std::size_t kMostKept = std::size_t{32} << 20;
  // A thread_local with a destructor takes the dynamic loader's lock at its first use. An application that launches
  // from a library's constructor holds that lock while it waits. Workers never end, so nothing is lost.
  thread_local Storage* kept = nullptr;
  try {
    if (size > kMostKept) return Storage::allocate(size, abi::kAlignment);
    if (kept == nullptr || kept->size() < size) {
      const auto outgrown = Ref<Storage>::adopt(std::exchange(kept, nullptr));
      kept = Storage::allocate(std::bit_ceil(std::max(size, kLeast)), abi::kAlignment).leak();
    }
    return Ref(kept);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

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
    if (launch_.order_seed == 0) return code_.run(launch_, {begin, end, scratch->data(), &writer});
    const abi::Permutation order(end - begin, launch_.order_seed);
    for (std::uint64_t i = 0; i < end - begin; ++i) {
      code_.run(launch_, {begin + order[i], begin + order[i] + 1, scratch->data(), &writer});
    }
  }

  void require_all_ran() const {
    require(!starved_, CL_OUT_OF_RESOURCES, "a work-group needs {} bytes of local and private memory", scratch_size_);
  }

 private:
  const compiler::KernelCode& code_;
  const abi::Launch& launch_;
  const std::size_t scratch_size_;
  KernelOutput output_;
  std::atomic<bool> starved_ = false;
};

}  // namespace

void run_kernel(Workers& workers, const compiler::KernelCode& code, const abi::Launch& launch) {
  const std::uint64_t groups = launch.group_count[0] * launch.group_count[1] * launch.group_count[2];
  GroupLoop loop(code, launch);
  if (groups == 1) {
    loop.run(0, 1);
  } else {
    workers.parallel_for(groups, loop);
  }
  loop.require_all_ran();
}

}  // namespace refcl
