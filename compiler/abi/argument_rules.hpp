// What the specification asks of single arguments of the synchronizing built-ins.
#pragma once

#include <cstdint>

namespace refcl::abi::check {

enum class Rule : std::uint32_t {
  // The argument names a work-item of the group, or of the sub-group.
  local_id_x,
  local_id_y,
  local_id_z,
  sub_group_local_id,

  cluster_size,
  stride,
  barrier_flags,
  fence_flags,
  load_order,
  store_order,
  atomic_object,  // its address, which must not be in private memory
};

// Whether the value is right in any launch. Only the launch can tell for an address, or a local id other than 0.
constexpr bool always_obeys(Rule rule, std::uint64_t value) {
  constexpr std::uint64_t kAllFences = 7;
  constexpr std::uint64_t kRelaxed = 0;
  constexpr std::uint64_t kAcquire = 2;
  constexpr std::uint64_t kRelease = 3;
  constexpr std::uint64_t kSequential = 5;
  switch (rule) {
    case Rule::cluster_size: return value == 1;
    case Rule::stride: return value != 0;
    case Rule::barrier_flags: return value <= kAllFences;
    case Rule::fence_flags: return value != 0 && value <= kAllFences;
    case Rule::load_order: return value == kRelaxed || value == kAcquire || value == kSequential;
    case Rule::store_order: return value == kRelaxed || value == kRelease || value == kSequential;
    default: return value == 0;
  }
}

}  // namespace refcl::abi::check
