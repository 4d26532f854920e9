// The forms of one kernel's code, and which of them a launch gets.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "compiler/jit/autotuned_kernel.hpp"
#include "compiler/jit/loaded_kernel.hpp"
#include "compiler/module.hpp"
#include "compiler/specialization.hpp"

namespace refcl::compiler::jit {

class Variants {
 public:
  using Make = llvm::function_ref<std::unique_ptr<LoadedKernel>(const Specialization&)>;

  // Takes no lock. Nothing if code has to be made first. It is called once for each launch.
  std::optional<LaunchCode> find(const Device& device, const Kernel& kernel, const abi::Launch& launch) const;

  // While one thread makes code, others wait; after a failure the next tries again.
  LaunchCode find_or_make(const Device& device, const Kernel& kernel, const abi::Launch& launch, Make make);

 private:
  struct Variant {
    LaunchCode for_launch(const Variant* screened) const;

    Specialization specialization;
    std::unique_ptr<LoadedKernel> code;
    std::unique_ptr<LoadedKernel> scalar_code;  // for the same launches, to time against `code`
    std::unique_ptr<AutotunedKernel> autotuned;
    std::atomic<bool> is_autotuned = false;  // publishes the two above
    std::unique_ptr<Variant> older;
    unsigned number = 0;  // how many are older
  };

  Specialization choose(const Device& device, const Kernel& kernel, const abi::Launch& launch) const;
  std::optional<Specialization> choose_screened(const Device& device, const Kernel& kernel,
                                                const abi::Launch& launch) const;
  Specialization fastest(const Device& device, const Kernel& kernel, const abi::Launch& launch) const;
  bool is_much_used(unsigned factor) const;
  bool is_worth_effort(const Device& device, const Kernel& kernel, const abi::Launch& launch, unsigned factor) const;
  bool needs_autotuning(const LoadedKernel& code, const Device& device, const Kernel& kernel,
                        const abi::Launch& launch) const;
  Variant* variant_for(const Specialization& specialization) const;
  Variant& find_or_add(const Specialization& specialization, Make make);

  std::mutex mutex_;
  std::unique_ptr<Variant> owner_;
  std::atomic<Variant*> newest_ = nullptr;
  mutable std::atomic<std::uint64_t> work_ = 0;  // of the launches so far, as `counted_work_in` has it
};

}  // namespace refcl::compiler::jit
