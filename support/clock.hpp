// The one clock behind profiling times and the host and device timers.
#pragma once

#include <chrono>
#include <cstdint>

namespace refcl {

inline std::uint64_t now_nanoseconds() noexcept {
  return static_cast<std::uint64_t>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
}

}  // namespace refcl
