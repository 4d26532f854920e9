// The table of image types, and how each one's coordinates name a pixel.
#pragma once

#include "compiler/builtins/families.h"
#include "compiler/builtins/intrinsics.h"

typedef const global struct refcl_image* Image;

// F(IMAGE, N, DIMENSIONS, ...): coordinates have N components, of which DIMENSIONS are spatial. In an array, the next
// one is the layer.
// clang-format off
#define FOR_SAMPLED_COLOR_IMAGES(F, ...)      \
  F(image1d_t,              , 1, __VA_ARGS__) \
  F(image1d_array_t,       2, 1, __VA_ARGS__) \
  F(image2d_t,             2, 2, __VA_ARGS__) \
  F(image2d_array_t,       4, 2, __VA_ARGS__) \
  F(image3d_t,             4, 3, __VA_ARGS__)
#define FOR_COLOR_IMAGES(F, ...)              \
  FOR_SAMPLED_COLOR_IMAGES(F, __VA_ARGS__)    \
  F(image1d_buffer_t,       , 1, __VA_ARGS__)
#define FOR_DEPTH_IMAGES(F, ...)              \
  F(image2d_depth_t,       2, 2, __VA_ARGS__) \
  F(image2d_array_depth_t, 4, 2, __VA_ARGS__)
// clang-format on

// Any image's coordinates as (column, row, slice or layer).
#define DEFINE_POSITION(T)                                                                       \
  HELPER T##3 position(T coord, UNUSED_PARAMETER int dimensions) { return (T##3)(coord, 0, 0); } \
  HELPER T##3 position(T##2 coord, int dimensions) {                                             \
    return dimensions == 1 ? (T##3)(coord.x, 0, coord.y) : (T##3)(coord.x, coord.y, 0);          \
  }                                                                                              \
  HELPER T##3 position(T##4 coord, UNUSED_PARAMETER int dimensions) { return coord.xyz; }
DEFINE_POSITION(int)
DEFINE_POSITION(float)
#undef DEFINE_POSITION

HELPER int3 extent(Image image) { return (int3)(image->width, image->height, image->slices); }
