// Notices when the application frees a block of the heap that a command uses. free() often leaves a block's bytes as
// they were, so comparing them is not enough.
//
// The process's calls of free and realloc pass through a test on their way to the C library, which changes nothing
// about them. That is done only if the allocator is glibc's own.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "runtime/check/report/call_stack.hpp"

namespace refcl::check {

class FreeWatch {
 public:
  // Watches the block that holds the address, if one does.
  explicit FreeWatch(const void* address);
  ~FreeWatch();
  FreeWatch(const FreeWatch&) = delete;
  FreeWatch& operator=(const FreeWatch&) = delete;

  // Where the block was freed, if it has been since the last call.
  std::optional<CallStack> take_free();

 private:
  class Registry;

  Registry& registry_;
  std::multimap<std::uintptr_t, FreeWatch*>::iterator entry_;
  std::optional<CallStack> freed_at_;
};

}  // namespace refcl::check
