// The order in which a work-group's work-items go through the kernel's regions.
#pragma once

#include "compiler/abi/region.hpp"

namespace refcl::compiler::jit {

struct GroupScheduler {
  // Takes the group that `group` now describes from the kernel's entry until all its work-items have returned.
  void run() const;

  abi::RegionFunction* const* regions;
  const abi::KernelLayout& layout;
  const refcl_group& group;
  const std::byte* arguments;
  std::byte* uniforms;
  std::byte* saved;
  std::uint64_t order_seed;  // as in abi::Launch
};

}  // namespace refcl::compiler::jit
