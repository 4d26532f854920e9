// Waiting without a system call, for what is likely to come sooner than a sleeping thread could be woken.
#pragma once

#include <cstdint>

#include "support/clock.hpp"
#include "support/processor.hpp"

namespace refcl {

// About what going to sleep and waking up costs.
inline constexpr std::uint64_t kSpinNanoseconds = 20'000;

// Returns when the condition holds or now_nanoseconds() has reached the deadline. It does not yield: on a busy machine
// that would cost a whole time slice.
template <class Condition>
void spin_until(std::uint64_t deadline, Condition&& condition) {
  while (!condition() && now_nanoseconds() < deadline) relax();
}

}  // namespace refcl
