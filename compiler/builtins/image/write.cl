// The image write functions.
#include "compiler/builtins/image/color.h"

#define WRITE(IMAGE, COORD, DIMENSIONS, NAME, COLOR)                          \
  BUILTIN void NAME(IMAGE handle, COORD coord, COLOR color) {                 \
    Image image = __refcl_image(handle);                                      \
    store_channels(image, position(coord, DIMENSIONS), encode(image, color)); \
  }
#define WRITES(IMAGE, N, DIMENSIONS, ...)                  \
  WRITE(write_only IMAGE, int##N, DIMENSIONS, __VA_ARGS__) \
  WRITE(read_write IMAGE, int##N, DIMENSIONS, __VA_ARGS__)

FOR_COLOR_IMAGES(WRITES, write_imagef, float4)
FOR_COLOR_IMAGES(WRITES, write_imageh, half4)
FOR_COLOR_IMAGES(WRITES, write_imagei, int4)
FOR_COLOR_IMAGES(WRITES, write_imageui, uint4)
FOR_DEPTH_IMAGES(WRITES, write_imagef, float)
