// The operations that the built-in library stands on. They have no definition: the passes replace them.
#pragma once

#include "compiler/abi/group.h"
#include "compiler/abi/image.h"

__attribute__((const)) constant struct refcl_group* __refcl_group(void);
__attribute__((const)) size_t __refcl_local_id_x(void);
__attribute__((const)) size_t __refcl_local_id_y(void);
__attribute__((const)) size_t __refcl_local_id_z(void);
__attribute__((const)) size_t __refcl_local_linear_id(void);
__attribute__((const)) uint __refcl_sub_group_size(void);

// Every work-item of the work-group, or of the sub-group, arrives before any goes on. `fences` are the
// CLK_..._MEM_FENCE flags that the program asked for; the library's own waits pass 0.
__attribute__((convergent)) void __refcl_work_group_barrier(uint fences);
__attribute__((convergent)) void __refcl_sub_group_barrier(uint fences);

// Storage for collective functions: a slot of `size` bytes for each work-item of the group, by local linear id.
// The size is 2, 4 or 8, and each has storage of its own.
__attribute__((const)) local void* __refcl_exchange_slots(size_t size);

uint __refcl_sampler_bits(sampler_t sampler);

#define REFCL_DECLARE_IMAGE(type)                                                                \
  __attribute__((overloadable)) const global struct refcl_image* __refcl_image(read_only type);  \
  __attribute__((overloadable)) const global struct refcl_image* __refcl_image(write_only type); \
  __attribute__((overloadable)) const global struct refcl_image* __refcl_image(read_write type);
REFCL_DECLARE_IMAGE(image1d_t)
REFCL_DECLARE_IMAGE(image1d_buffer_t)
REFCL_DECLARE_IMAGE(image1d_array_t)
REFCL_DECLARE_IMAGE(image2d_t)
REFCL_DECLARE_IMAGE(image2d_array_t)
REFCL_DECLARE_IMAGE(image2d_depth_t)
REFCL_DECLARE_IMAGE(image2d_array_depth_t)
REFCL_DECLARE_IMAGE(image3d_t)
#undef REFCL_DECLARE_IMAGE
