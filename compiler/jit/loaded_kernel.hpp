// A kernel's machine code, and the loop that takes work-groups through it.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "compiler/abi/region.hpp"
#include "compiler/coverage/probe_flags.hpp"
#include "compiler/executable.hpp"
#include "compiler/jit/loaded_object.hpp"

namespace refcl::compiler::jit {

class LoadedKernel final : public KernelCode {
 public:
  // `flags` takes the coverage of the probes, if there are any, and must outlive the kernel.
  LoadedKernel(std::unique_ptr<LoadedObject> object, const abi::KernelLayout& layout,
               std::optional<abi::check::Tables> check_tables, std::vector<abi::coverage::Probe> probes,
               const coverage::ProbeFlags* flags);

  std::size_t scratch_size(const abi::Launch& launch) const noexcept override;
  void run(const abi::Launch& launch, const abi::GroupRange& range) const noexcept override;
  const abi::check::Tables* check_tables() const noexcept override { return check_tables_ ? &*check_tables_ : nullptr; }

  // Whether it has run for about as long as better code would take to generate.
  bool is_hot() const;
  bool may_lose_to_scalar() const { return layout_.may_lose_to_scalar; }
  abi::LongSide long_side() const { return layout_.long_side; }

 private:
  void run_groups(const abi::Launch& launch, const abi::GroupRange& range) const noexcept;

  std::unique_ptr<LoadedObject> object_;
  abi::RegionFunction* const* regions_;
  abi::KernelLayout layout_;
  std::optional<abi::check::Tables> check_tables_;
  std::vector<abi::coverage::Probe> probes_;
  const coverage::ProbeFlags* flags_;
  mutable std::atomic<std::int64_t> nanoseconds_ = 0;
};

}  // namespace refcl::compiler::jit
