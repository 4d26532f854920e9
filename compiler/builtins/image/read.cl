// The image read functions, with and without a sampler.
#include "compiler/builtins/image/sampling.h"

// From the float4 or uint4 that is sampled to the function's result.
#define TO_float4(color) (color)
#define TO_float(color) (color).x
#define TO_half4(color) __builtin_convertvector(color, half4)
#define TO_int4(color) as_int4(color)
#define TO_uint4(color) (color)

#define SAMPLED_READ(IMAGE, COORD, DIMENSIONS, NAME, RESULT, KIND)                                                    \
  BUILTIN RESULT NAME(read_only IMAGE image, sampler_t sampler, COORD coord) {                                        \
    return TO_##RESULT(                                                                                               \
        sample_##KIND(__refcl_image(image), __refcl_sampler_bits(sampler), position(coord, DIMENSIONS), DIMENSIONS)); \
  }
#define SAMPLED_READS(IMAGE, N, DIMENSIONS, ...)       \
  SAMPLED_READ(IMAGE, int##N, DIMENSIONS, __VA_ARGS__) \
  SAMPLED_READ(IMAGE, float##N, DIMENSIONS, __VA_ARGS__)

#define SAMPLERLESS_READ(IMAGE, COORD, DIMENSIONS, NAME, RESULT, KIND)                                  \
  BUILTIN RESULT NAME(IMAGE handle, COORD coord) {                                                      \
    Image image = __refcl_image(handle);                                                                \
    return TO_##RESULT(decode_##KIND(image, load_channels(image, position(coord, DIMENSIONS), false))); \
  }
#define SAMPLERLESS_READS(IMAGE, N, DIMENSIONS, ...)                 \
  SAMPLERLESS_READ(read_only IMAGE, int##N, DIMENSIONS, __VA_ARGS__) \
  SAMPLERLESS_READ(read_write IMAGE, int##N, DIMENSIONS, __VA_ARGS__)

#define COLOR_READS(...)                               \
  FOR_SAMPLED_COLOR_IMAGES(SAMPLED_READS, __VA_ARGS__) \
  FOR_COLOR_IMAGES(SAMPLERLESS_READS, __VA_ARGS__)

COLOR_READS(read_imagef, float4, float)
COLOR_READS(read_imageh, half4, float)
COLOR_READS(read_imagei, int4, integer)
COLOR_READS(read_imageui, uint4, integer)
FOR_DEPTH_IMAGES(SAMPLED_READS, read_imagef, float, float)
FOR_DEPTH_IMAGES(SAMPLERLESS_READS, read_imagef, float, float)
