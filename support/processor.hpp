// What the runtime needs that is specific to x86-64.
#pragma once

#include <xmmintrin.h>

namespace refcl {

// Rounds to nearest, keeps denormals and masks traps on this thread, until the scope ends.
class StandardFloatingPoint {
 public:
  StandardFloatingPoint() noexcept { _mm_setcsr(kStandardMode); }
  ~StandardFloatingPoint() { _mm_setcsr(saved_); }
  StandardFloatingPoint(const StandardFloatingPoint&) = delete;
  StandardFloatingPoint& operator=(const StandardFloatingPoint&) = delete;

 private:
  static constexpr unsigned kStandardMode = 0x1f80;
  unsigned saved_ = _mm_getcsr();
};

// One turn of a spin loop.
inline void relax() noexcept { _mm_pause(); }

// The highest N for which this processor runs x86-64-vN.
inline unsigned x86_level() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4")) return 4;
  if (__builtin_cpu_supports("x86-64-v3")) return 3;
  return __builtin_cpu_supports("x86-64-v2") ? 2 : 1;
}

}  // namespace refcl
