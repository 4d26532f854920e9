// Async copies between global and local memory, and prefetch (OpenCL C 3.0, 6.15.11).
//
// The group's first work-item makes the whole copy at once. An event therefore holds nothing, and waiting for any
// means waiting for that work-item. Elements are copied as bytes, because a 3-component vector counts as four.
#include "compiler/builtins/families.h"
#include "compiler/builtins/intrinsics.h"

// The stride applies to the global side.
#define COPIES(T, TO, FROM, TO_INDEX, FROM_INDEX)                                                          \
  BUILTIN event_t async_work_group_copy(TO T* dst, const FROM T* src, size_t count, event_t event) {       \
    if (get_local_linear_id() == 0) __builtin_memcpy(dst, src, count * sizeof(T));                         \
    return event;                                                                                          \
  }                                                                                                        \
  BUILTIN event_t async_work_group_strided_copy(TO T* dst, const FROM T* src, size_t count, size_t stride, \
                                                event_t event) {                                           \
    if (get_local_linear_id() != 0) return event;                                                          \
    for (size_t i = 0; i < count; ++i) __builtin_memcpy(&dst[TO_INDEX], &src[FROM_INDEX], sizeof(T));      \
    return event;                                                                                          \
  }

// A prefetch is a hint, and the processor's own prefetcher already follows runs of consecutive elements.
#define TRANSFERS(N, T)                        \
  COPIES(T##N, local, global, i, (i * stride)) \
  COPIES(T##N, global, local, (i * stride), i) \
  BUILTIN void prefetch(UNUSED_PARAMETER const global T##N* p, UNUSED_PARAMETER size_t count) {}
FOR_EACH_FORM(FOR_ALL_TYPES, FOR_ALL_SIZES, TRANSFERS)

BUILTIN void wait_group_events(UNUSED_PARAMETER int count, UNUSED_PARAMETER generic event_t* events) {
  __refcl_work_group_barrier(0);
}
BUILTIN void wait_group_events(UNUSED_PARAMETER int count, UNUSED_PARAMETER private event_t* events) {
  __refcl_work_group_barrier(0);
}
