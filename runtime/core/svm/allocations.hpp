// A context's shared virtual memory and unified shared memory, found by address.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "runtime/core/svm/second_copy.hpp"
#include "runtime/core/svm/svm_kind.hpp"
#include "runtime/storage/protected_memory.hpp"
#include "runtime/storage/storage.hpp"
#include "support/guarded.hpp"

namespace refcl {

class Device;

// The attachment that makes a storage an SVM or USM allocation.
struct SvmDetails {
  SvmKind kind = SvmKind::buffer;
  cl_svm_mem_flags flags = 0;  // USM that the host can reach counts as fine-grained, with atomics
  Device* device = nullptr;    // that USM was allocated for, if any
  cl_bitfield usm_flags = 0;
  MappingList mappings;
  std::optional<SecondCopy> second_copy;

  bool is_fine_grained() const { return (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0; }
  bool needs_mapping() const { return kind == SvmKind::buffer && !is_fine_grained(); }
};

inline SvmDetails* svm_details_of(const Storage& storage) { return storage.attachments().find<SvmDetails>(); }

// As given to clSVMAlloc; 0 for other storage.
inline cl_svm_mem_flags svm_flags_of(const Storage& storage) {
  const SvmDetails* details = svm_details_of(storage);
  return details != nullptr ? details->flags : 0;
}

inline bool is_usm(const Storage& storage) {
  const SvmDetails* details = svm_details_of(storage);
  return details != nullptr && is_usm(details->kind);
}

inline bool is_system_memory(const Storage& storage) {
  const SvmDetails* details = svm_details_of(storage);
  return details != nullptr && details->kind == SvmKind::system;
}

inline bool is_protected(const Storage& storage) { return storage.attachments().find<ProtectedMemory>() != nullptr; }

inline SecondCopy* second_copy_of(const Storage& storage) {
  SvmDetails* details = svm_details_of(storage);
  return details != nullptr && details->second_copy ? &*details->second_copy : nullptr;
}

class SvmAllocations {
 public:
  void add(const Ref<Storage>& storage) {
    if (second_copy_of(*storage) != nullptr) has_second_copies_ = true;
    if (is_usm(*storage)) has_usm_ = true;
    if (is_protected(*storage)) has_protected_memory_ = true;
    is_used_ = true;
    by_address_.with_lock([&](Map& map) { map.emplace(storage->data(), storage); });
  }

  // Commands that use the allocation keep its storage until they end.
  void remove(const void* start) {
    by_address_.with_lock([&](Map& map) { return map.extract(start); });
  }

  // The allocation that holds the address or ends at it, or null.
  Ref<Storage> find(const void* address) const {
    if (!is_used_) return nullptr;
    return by_address_.with_lock([&](const Map& map) -> Ref<Storage> {
      const auto below = map.lower_bound(address);
      return below != map.end() && below->second->contains(address, 0) ? below->second : nullptr;
    });
  }

  // The allocation that a kernel's pointer is for. One for indices from 1 lies just before its allocation.
  Ref<Storage> find_for_kernel(const void* address) const {
    if (!is_used_) return nullptr;
    return by_address_.with_lock([&](const Map& map) -> Ref<Storage> {
      const auto below = map.lower_bound(address);
      if (below != map.end() && below->second->is_near(address)) return below->second;
      return below != map.begin() && std::prev(below)->second->is_near(address) ? std::prev(below)->second : nullptr;
    });
  }

  // Once true, these stay so.
  bool has_second_copies() const { return has_second_copies_; }
  bool has_usm() const { return has_usm_; }
  bool has_protected_memory() const { return has_protected_memory_; }

  void list_those_with_second_copies(std::vector<Ref<Storage>>& list) const {
    by_address_.with_lock([&](const Map& map) {
      for (const auto& [address, storage] : map) {
        if (second_copy_of(*storage) != nullptr) list.push_back(storage);
      }
    });
  }

 private:
  using Map = std::map<const void*, Ref<Storage>, std::greater<>>;
  Guarded<Map> by_address_;
  std::atomic<bool> is_used_ = false;
  std::atomic<bool> has_second_copies_ = false;
  std::atomic<bool> has_usm_ = false;
  std::atomic<bool> has_protected_memory_ = false;
};

}  // namespace refcl
