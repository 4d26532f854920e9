// A context's shared virtual memory, found by address.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "runtime/core/svm/second_copy.hpp"
#include "runtime/storage/storage.hpp"
#include "support/guarded.hpp"

namespace refcl {

// The attachment that makes a storage an SVM allocation.
struct SvmDetails {
  cl_svm_mem_flags flags = 0;
  MappingList mappings;
  std::optional<SecondCopy> second_copy;

  bool is_fine_grained() const { return (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0; }
};

inline SvmDetails* svm_details_of(const Storage& storage) { return storage.attachments().find<SvmDetails>(); }

// As given to clSVMAlloc; 0 for other storage.
inline cl_svm_mem_flags svm_flags_of(const Storage& storage) {
  const SvmDetails* details = svm_details_of(storage);
  return details != nullptr ? details->flags : 0;
}

inline SecondCopy* second_copy_of(const Storage& storage) {
  SvmDetails* details = svm_details_of(storage);
  return details != nullptr && details->second_copy ? &*details->second_copy : nullptr;
}

class SvmAllocations {
 public:
  void add(const Ref<Storage>& storage) {
    if (second_copy_of(*storage) != nullptr) has_second_copies_ = true;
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

  bool has_second_copies() const { return has_second_copies_; }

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
};

}  // namespace refcl
