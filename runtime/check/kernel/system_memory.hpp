// The application's own memory, as one launch reaches it through system SVM.
//
// No call has told the driver of these objects. A block of glibc's main heap has its size before it, so its bounds are
// known but for the allocator's rounding. Anything else is taken to end where its pages do.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "runtime/storage/storage.hpp"

namespace refcl::check::kernel {

// Not thread-safe.
class SystemMemory {
 public:
  // The block that holds the address or ends at it. Null if the application has no memory there.
  Ref<Storage> find(std::uint64_t address);

 private:
  struct Span {
    std::uint64_t begin;
    std::uint64_t end;
  };

  struct Pages {
    Span span;
    bool is_readable;
    bool is_heap;
  };

  static std::vector<Pages> read_pages();
  const Pages* pages_at(std::uint64_t address);
  std::optional<Span> bounds_at(std::uint64_t address);
  std::optional<Span> bounds_in_heap(std::uint64_t address, Span heap);

  std::vector<Pages> pages_;
  std::optional<std::vector<std::uint64_t>> chunks_;  // where those of the heap start; empty if that is not known
  std::map<std::pair<std::uint64_t, std::uint64_t>, Ref<Storage>> blocks_;
};

}  // namespace refcl::check::kernel
