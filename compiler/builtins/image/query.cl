// The image query functions.
#include "compiler/builtins/image/types.h"

// VALUE is an expression in `image`.
#define QUERY_WITH_ACCESS(IMAGE, RESULT, NAME, VALUE) \
  BUILTIN RESULT NAME(IMAGE handle) {                 \
    Image image = __refcl_image(handle);              \
    return VALUE;                                     \
  }
#define QUERY(IMAGE, ...)                          \
  QUERY_WITH_ACCESS(read_only IMAGE, __VA_ARGS__)  \
  QUERY_WITH_ACCESS(write_only IMAGE, __VA_ARGS__) \
  QUERY_WITH_ACCESS(read_write IMAGE, __VA_ARGS__)

#define QUERIES_1D(IMAGE)                                             \
  QUERY(IMAGE, int, get_image_channel_order, image->channel_order)    \
  QUERY(IMAGE, int, get_image_channel_data_type, image->channel_type) \
  QUERY(IMAGE, int, get_image_width, image->width)
#define QUERIES_2D(IMAGE)                            \
  QUERIES_1D(IMAGE)                                  \
  QUERY(IMAGE, int, get_image_height, image->height) \
  QUERY(IMAGE, int2, get_image_dim, extent(image).xy)
#define QUERIES_3D(IMAGE)                            \
  QUERIES_1D(IMAGE)                                  \
  QUERY(IMAGE, int, get_image_height, image->height) \
  QUERY(IMAGE, int, get_image_depth, image->slices)  \
  QUERY(IMAGE, int4, get_image_dim, (int4)(extent(image), 0))
#define QUERIES(IMAGE, N, DIMENSIONS, ...) QUERIES_##DIMENSIONS##D(IMAGE)

FOR_COLOR_IMAGES(QUERIES, )
FOR_DEPTH_IMAGES(QUERIES, )
QUERY(image1d_array_t, size_t, get_image_array_size, image->slices)
QUERY(image2d_array_t, size_t, get_image_array_size, image->slices)
QUERY(image2d_array_depth_t, size_t, get_image_array_size, image->slices)
