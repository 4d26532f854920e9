// Miscellaneous vector functions (OpenCL C 3.0, 6.15.13): N elements chosen from vectors of M.
#include "compiler/builtins/families.h"

// The elements that the indices in `mask` name. Spelt out, not a loop, so that constant masks fold to one instruction.
#define PICK_2(x, mask) x[mask.s0], x[mask.s1]
#define PICK_4(x, mask) PICK_2(x, mask.lo), PICK_2(x, mask.hi)
#define PICK_8(x, mask) PICK_4(x, mask.lo), PICK_4(x, mask.hi)
#define PICK_16(x, mask) PICK_8(x, mask.lo), PICK_8(x, mask.hi)

#define SHUFFLES_BY(N, T, M, U)                                         \
  BUILTIN T##N shuffle(T##M x, JOIN(U, N) mask) {                       \
    mask &= (U)(M - 1);                                                 \
    return (T##N)(PICK_##N(x, mask));                                   \
  }                                                                     \
  BUILTIN T##N shuffle2(T##M x, T##M y, JOIN(U, N) mask) {              \
    return (mask & (U)M) != (U)0 ? shuffle(y, mask) : shuffle(x, mask); \
  }
#define SHUFFLES(N, T, M) SHUFFLES_BY(N, T, M, UNSIGNED(T))
FOR_EACH_FORM(FOR_ALL_TYPES, FOR_POWERS_OF_TWO, SHUFFLES, 2)
FOR_EACH_FORM(FOR_ALL_TYPES, FOR_POWERS_OF_TWO, SHUFFLES, 4)
FOR_EACH_FORM(FOR_ALL_TYPES, FOR_POWERS_OF_TWO, SHUFFLES, 8)
FOR_EACH_FORM(FOR_ALL_TYPES, FOR_POWERS_OF_TWO, SHUFFLES, 16)
