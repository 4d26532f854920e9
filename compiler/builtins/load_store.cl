// Vector data load and store functions (OpenCL C 3.0, 6.15.7).
#include "compiler/builtins/families.h"

// vloadn and vstoren ask only for the alignment of an element.
#define DECLARE_PACKED(N, T) typedef T##N packed_##T##N __attribute__((aligned(sizeof(T))));
FOR_EACH_FORM(FOR_ALL_TYPES, FOR_POWERS_OF_TWO, DECLARE_PACKED)

#define VLOAD(N, T, SPACE) \
  BUILTIN T##N vload##N(size_t offset, const SPACE T* p) { return ((const SPACE packed_##T##N*)p)[offset]; }
#define VSTORE(N, T, SPACE) \
  BUILTIN void vstore##N(T##N data, size_t offset, SPACE T* p) { ((SPACE packed_##T##N*)p)[offset] = data; }

// A 3-component vector is as large as four elements, so it goes one element at a time: the fourth must not be touched.
#define VLOAD3(T, SPACE)                                 \
  BUILTIN T##3 vload3(size_t offset, const SPACE T* p) { \
    p += 3 * offset;                                     \
    return (T##3)(p[0], p[1], p[2]);                     \
  }
#define VSTORE3(T, SPACE)                                      \
  BUILTIN void vstore3(T##3 data, size_t offset, SPACE T* p) { \
    p += 3 * offset;                                           \
    p[0] = data.x;                                             \
    p[1] = data.y;                                             \
    p[2] = data.z;                                             \
  }

#define VLOADS(SPACE, ...) FOR_EACH_FORM(FOR_ALL_TYPES, FOR_POWERS_OF_TWO, VLOAD, SPACE) FOR_ALL_TYPES(VLOAD3, SPACE)
#define VSTORES(SPACE, ...) FOR_EACH_FORM(FOR_ALL_TYPES, FOR_POWERS_OF_TWO, VSTORE, SPACE) FOR_ALL_TYPES(VSTORE3, SPACE)
FOR_READABLE_SPACES(VLOADS, )
FOR_WRITABLE_SPACES(VSTORES, )

// The aligned forms differ from the others only in that three halves take the room of four.
#define ALIGNED_SIZE(N) (N == 3 ? 4 : N)

#define VLOAD_HALF(N, SPACE)                                            \
  BUILTIN float##N vload_half##N(size_t offset, const SPACE half* p) {  \
    return CAST_TO(float, N, vload##N(offset, p));                      \
  }                                                                     \
  BUILTIN float##N vloada_half##N(size_t offset, const SPACE half* p) { \
    return vload_half##N(0, p + offset * ALIGNED_SIZE(N));              \
  }
#define VLOAD_HALVES(SPACE, ...)                                                     \
  BUILTIN float vload_half(size_t offset, const SPACE half* p) { return p[offset]; } \
  FOR_VECTOR_SIZES(VLOAD_HALF, SPACE)
FOR_READABLE_SPACES(VLOAD_HALVES, )

#define VSTORE_HALF(N, T, MODE, SPACE)                                          \
  BUILTIN void vstore_half##N##MODE(T##N data, size_t offset, SPACE half* p) {  \
    vstore##N(convert_half##N##MODE(data), offset, p);                          \
  }                                                                             \
  BUILTIN void vstorea_half##N##MODE(T##N data, size_t offset, SPACE half* p) { \
    vstore##N(convert_half##N##MODE(data), 0, p + offset * ALIGNED_SIZE(N));    \
  }
#define VSTORE_HALVES_IN_MODE(T, MODE, SPACE)                                                                    \
  BUILTIN void vstore_half##MODE(T data, size_t offset, SPACE half* p) { p[offset] = convert_half##MODE(data); } \
  FOR_VECTOR_SIZES(VSTORE_HALF, T, MODE, SPACE)
#define VSTORE_HALVES(SPACE, T)         \
  VSTORE_HALVES_IN_MODE(T, , SPACE)     \
  VSTORE_HALVES_IN_MODE(T, _rte, SPACE) \
  VSTORE_HALVES_IN_MODE(T, _rtz, SPACE) \
  VSTORE_HALVES_IN_MODE(T, _rtp, SPACE) \
  VSTORE_HALVES_IN_MODE(T, _rtn, SPACE)
FOR_WRITABLE_SPACES(VSTORE_HALVES, float)
FOR_WRITABLE_SPACES(VSTORE_HALVES, double)
