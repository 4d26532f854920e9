// The forms of one kernel's code, and which of them a launch gets.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "compiler/jit/loaded_kernel.hpp"
#include "compiler/module.hpp"
#include "compiler/specialization.hpp"

namespace refcl::compiler::jit {

class Variants {
 public:
  using Make = llvm::function_ref<std::unique_ptr<LoadedKernel>()>;

  // These two take no lock.
  Specialization choose(const Device& device, const Kernel& kernel, const abi::Launch& launch) const;
  const LoadedKernel* find(const Specialization& specialization) const;

  // While one thread makes the code, others wait; after a failure the next tries again.
  const LoadedKernel& find_or_make(const Specialization& specialization, Make make);

 private:
  struct Variant {
    Specialization specialization;
    std::unique_ptr<LoadedKernel> code;
    std::unique_ptr<Variant> older;
    unsigned fixed_sizes;  // how many, of this and the older ones, have a local size
  };

  std::mutex mutex_;
  std::unique_ptr<Variant> owner_;
  std::atomic<const Variant*> newest_ = nullptr;
};

}  // namespace refcl::compiler::jit
