// The block reads and writes of cl_intel_subgroups and of its forms for char, short and long.
// frontend/intel_declarations.cpp declares them for programs.
#include "compiler/builtins/families.h"
#include "compiler/builtins/intrinsics.h"

// Where an element of `size` bytes is in an image, by byte and row, or null if it is outside and `clamps` is 0.
// A row that is shorter than an element has none. The checker leaves this call alone, and checks what uses its result.
global uchar* __refcl_block_address(const global struct refcl_image* image, int x, int y, int size, int clamps) {
  const long last_x = (long)image->width * image->layout.size - size;
  const long inside_x = clamp((long)x, 0L, max(last_x, 0L));
  const int inside_y = clamp(y, 0, image->height - 1);
  if (last_x < 0 || (!clamps && (inside_x != x || inside_y != y))) return 0;
  return image->pixels + inside_y * image->row_pitch + inside_x;
}

#define IN_IMAGE(T, i, clamps)                  \
  (global Unaligned_##T*)__refcl_block_address( \
      __refcl_image(image), (uint)at.x + get_sub_group_local_id() * sizeof(T), (uint)at.y + i, sizeof(T), clamps)
#define IN_BUFFER(i) p[get_sub_group_local_id() + i * get_max_sub_group_size()]

// Each work-item moves only its own elements. They wait for each other so that the checker can tell who is missing.
#define FOR_COMPONENTS(COUNT)   \
  __refcl_sub_group_barrier(0); \
  _Pragma("unroll") for (uint i = 0; i < COUNT; ++i)

// A vector of one component lets scalars share the code.
#define READ(N, COUNT, T, SUFFIX, PARAMETERS, element)            \
  BUILTIN T##N intel_sub_group_block_read##SUFFIX##N PARAMETERS { \
    T __attribute__((ext_vector_type(COUNT))) data;               \
    FOR_COMPONENTS(COUNT) data[i] = element;                      \
    return BITS_AS(T, N, data);                                   \
  }
#define WRITE(N, COUNT, T, SUFFIX, PARAMETERS, store)              \
  BUILTIN void intel_sub_group_block_write##SUFFIX##N PARAMETERS { \
    typedef T __attribute__((ext_vector_type(COUNT))) Components;  \
    const Components data = __builtin_astype(value, Components);   \
    FOR_COMPONENTS(COUNT) store;                                   \
  }

#define IMAGE_ACCESSES(T, ...)                                                                  \
  typedef T Unaligned_##T __attribute__((aligned(1)));                                          \
  HELPER T load_element(const global Unaligned_##T* address) { return address ? *address : 0; } \
  HELPER void store_element(global Unaligned_##T* address, T element) {                         \
    if (address) *address = element;                                                            \
  }
FOR_UNSIGNED_TYPES(IMAGE_ACCESSES, )

#define IMAGE_READ(N, COUNT, T, SUFFIX, ACCESS) \
  READ(N, COUNT, T, SUFFIX, (ACCESS image2d_t image, int2 at), load_element(IN_IMAGE(T, i, 1)))
#define IMAGE_WRITE(N, COUNT, T, SUFFIX, ACCESS)                            \
  WRITE(N, COUNT, T, SUFFIX, (ACCESS image2d_t image, int2 at, T##N value), \
        store_element(IN_IMAGE(T, i, 0), (T)data[i]))
#define BLOCKS(N, COUNT, T, SUFFIX)                                              \
  READ(N, COUNT, T, SUFFIX, (const global T* p), IN_BUFFER(i))                   \
  WRITE(N, COUNT, T, SUFFIX, (global T * p, T##N value), IN_BUFFER(i) = data[i]) \
  IMAGE_READ(N, COUNT, T, SUFFIX, read_only)                                     \
  IMAGE_READ(N, COUNT, T, SUFFIX, read_write)                                    \
  IMAGE_WRITE(N, COUNT, T, SUFFIX, write_only)                                   \
  IMAGE_WRITE(N, COUNT, T, SUFFIX, read_write)
#define BLOCKS_UP_TO_8(T, SUFFIX) \
  BLOCKS(, 1, T, SUFFIX) BLOCKS(2, 2, T, SUFFIX) BLOCKS(4, 4, T, SUFFIX) BLOCKS(8, 8, T, SUFFIX)

BLOCKS_UP_TO_8(uint, )
BLOCKS_UP_TO_8(uchar, _uc)
BLOCKS_UP_TO_8(ushort, _us)
BLOCKS_UP_TO_8(uint, _ui)
BLOCKS_UP_TO_8(ulong, _ul)
BLOCKS(16, 16, uchar, _uc)
BLOCKS(16, 16, ushort, _us)
BLOCKS(16, 16, ulong, _ul)
