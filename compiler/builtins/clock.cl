// The functions of cl_khr_kernel_clock. The processor's time-stamp counter serves every scope.
#include "compiler/builtins/families.h"

#define CLOCK(SCOPE)                                                              \
  BUILTIN ulong clock_read_##SCOPE(void) { return __builtin_readcyclecounter(); } \
  BUILTIN uint2 clock_read_hilo_##SCOPE(void) { return BITS_AS(uint, 2, (ulong)__builtin_readcyclecounter()); }
CLOCK(device)
CLOCK(work_group)
CLOCK(sub_group)
