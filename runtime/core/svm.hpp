// A context's shared virtual memory, found by address.
#pragma once

#include <CL/cl.h>

#include <functional>
#include <map>

#include "runtime/base/guarded.hpp"
#include "runtime/base/storage.hpp"

namespace refcl {

struct SvmFlags {
  explicit SvmFlags(cl_svm_mem_flags flags) : flags(flags) {}
  const cl_svm_mem_flags flags;
};

// As given to clSVMAlloc; 0 for other storage.
inline cl_svm_mem_flags svm_flags_of(const Storage& storage) {
  const SvmFlags* attached = storage.attachments().find<SvmFlags>();
  return attached != nullptr ? attached->flags : 0;
}

class SvmAllocations {
 public:
  void add(const Ref<Storage>& storage, cl_svm_mem_flags flags) {
    storage->attachments().get<SvmFlags>(flags);
    by_address_.with_lock([&](Map& map) { map.emplace(storage->data(), storage); });
  }

  // False if no allocation starts there. Commands that use the allocation keep its storage until they end.
  bool remove(const void* start) {
    return !by_address_.with_lock([&](Map& map) { return map.extract(start); }).empty();
  }

  // The allocation that holds the address or ends at it, or null.
  Ref<Storage> find(const void* address) const {
    return by_address_.with_lock([&](const Map& map) -> Ref<Storage> {
      const auto below = map.lower_bound(address);
      return below != map.end() && below->second->contains(address, 0) ? below->second : nullptr;
    });
  }

 private:
  using Map = std::map<const void*, Ref<Storage>, std::greater<>>;
  Guarded<Map> by_address_;
};

}  // namespace refcl
