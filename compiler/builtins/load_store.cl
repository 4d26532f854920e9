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

// In the aligned forms, three halves take the room of four. Their types tell the checker what alignment they need.
typedef half2 first_of_half3 __attribute__((aligned(sizeof(half4))));
#define ALIGNED_LOAD(N, SPACE) \
  HELPER half##N load_aligned(size_t offset, const SPACE half##N* p) { return p[offset]; }
#define ALIGNED_LOADS(SPACE, ...)                                                                     \
  FOR_POWERS_OF_TWO(ALIGNED_LOAD, SPACE)                                                              \
  HELPER half3 load_aligned(size_t offset, const SPACE half3* p) {                                    \
    return (half3)(*(const SPACE first_of_half3*)(p + offset), ((const SPACE half*)(p + offset))[2]); \
  }
FOR_READABLE_SPACES(ALIGNED_LOADS, )
#define ALIGNED_STORE(N, SPACE) \
  HELPER void store_aligned(half##N data, size_t offset, SPACE half##N* p) { p[offset] = data; }
#define ALIGNED_STORES(SPACE, ...)                                       \
  FOR_POWERS_OF_TWO(ALIGNED_STORE, SPACE)                                \
  HELPER void store_aligned(half3 data, size_t offset, SPACE half3* p) { \
    *(SPACE first_of_half3*)(p + offset) = data.xy;                      \
    ((SPACE half*)(p + offset))[2] = data.z;                             \
  }
FOR_WRITABLE_SPACES(ALIGNED_STORES, )

#define VLOAD_HALF(N, SPACE)                                                 \
  BUILTIN float##N vload_half##N(size_t offset, const SPACE half* p) {       \
    return CAST_TO(float, N, vload##N(offset, p));                           \
  }                                                                          \
  BUILTIN float##N vloada_half##N(size_t offset, const SPACE half* p) {      \
    return CAST_TO(float, N, load_aligned(offset, (const SPACE half##N*)p)); \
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
    store_aligned(convert_half##N##MODE(data), offset, (SPACE half##N*)p);      \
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
