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

}  // namespace refcl
