// Applies a sampler to a position (OpenCL C, "Addressing and Filter Modes"). The first `dimensions` components of a
// position are spatial; the others select a layer, whatever the sampler says.
#pragma once

#include "compiler/builtins/image/color.h"

HELPER int3 is_spatial(int dimensions) { return (int3)(0, 1, 2) < dimensions; }

// Converts whole numbers. NaN, and what is too large for an int, land outside any image, with room for a neighbour.
HELPER int3 to_index(float3 whole) {
  const float limit = REFCL_MAX_IMAGE_EXTENT;
  whole = whole > -limit ? whole : -limit;
  whole = whole < limit ? whole : limit;
  return __builtin_convertvector(whole, int3);
}

HELPER int3 clamp_to_edge(Image image, int3 at) {
  return __builtin_elementwise_min(__builtin_elementwise_max(at, (int3)0), extent(image) - 1);
}

// The specification's (u, v, w).
HELPER float3 unnormalize(Image image, uint sampler, float3 at) {
  if (!(sampler & REFCL_SAMPLER_NORMALIZED)) return at;
  const uint mode = sampler & REFCL_SAMPLER_ADDRESS_MASK;
  if (mode == REFCL_SAMPLER_ADDRESS_REPEAT) {
    at -= __builtin_elementwise_floor(at);
  } else if (mode == REFCL_SAMPLER_ADDRESS_MIRRORED_REPEAT) {
    at = __builtin_elementwise_abs(at - 2.0f * __builtin_elementwise_roundeven(0.5f * at));
  }
  return at * __builtin_convertvector(extent(image), float3);
}

HELPER bool clamps(uint sampler) {
  const uint mode = sampler & REFCL_SAMPLER_ADDRESS_MASK;
  return mode == REFCL_SAMPLER_ADDRESS_CLAMP_TO_EDGE || mode == REFCL_SAMPLER_ADDRESS_MIRRORED_REPEAT;
}

// The specification's address_mode. What it leaves outside the image reads as the border.
HELPER int3 address(Image image, uint sampler, int3 at, int dimensions) {
  const int3 clamped = clamp_to_edge(image, at);
  if (clamps(sampler)) return clamped;
  if ((sampler & REFCL_SAMPLER_ADDRESS_MASK) == REFCL_SAMPLER_ADDRESS_REPEAT) {
    const int3 size = extent(image);
    at += at < 0 ? size : (at < size ? 0 : -size);
  }
  return is_spatial(dimensions) ? at : clamped;
}

// Spatial components come from `whole`, and the layer from `at`.
HELPER int3 with_layer(float3 whole, float3 at, int dimensions) {
  return to_index(is_spatial(dimensions) ? whole : __builtin_elementwise_roundeven(at));
}

HELPER uint4 nearest(Image image, uint sampler, int3 at, int dimensions) {
  return load_channels(image, address(image, sampler, at, dimensions), clamps(sampler));
}

HELPER uint4 nearest(Image image, uint sampler, float3 at, int dimensions) {
  const float3 whole = __builtin_elementwise_floor(unnormalize(image, sampler, at));
  return nearest(image, sampler, with_layer(whole, at, dimensions), dimensions);
}

// The weighted sum of 2, 4 or 8 pixels, in the specification's order.
HELPER float4 filter_linear(Image image, uint sampler, float3 at, int dimensions) {
  const float3 centered = unnormalize(image, sampler, at) - 0.5f;
  const float3 whole = __builtin_elementwise_floor(centered);
  const int3 first = with_layer(whole, at, dimensions);
  const int3 low = address(image, sampler, first, dimensions);
  const int3 high = address(image, sampler, first + 1, dimensions);
  // An infinite or NaN coordinate has no fraction.
  const float3 fraction = centered - whole;
  const float3 high_weight = (is_spatial(dimensions) & (fraction == fraction)) ? fraction : 0.0f;
  const float3 low_weight = 1.0f - high_weight;

  float4 sum = -0.0f;
  for (int corner = 0; corner < 1 << dimensions; ++corner) {
    const int3 is_high = ((int3)(1, 2, 4) & corner) != 0;
    const float3 weight = is_high ? high_weight : low_weight;
    const uint4 channels = load_channels(image, is_high ? high : low, clamps(sampler));
    sum = __builtin_elementwise_fma((float4)(weight.x * weight.y * weight.z), linear_values(image, channels), sum);
  }
  return to_color(image, sum);
}

// The specification defines linear filtering for floating-point coordinates and colours only.
HELPER float4 sample_float(Image image, uint sampler, int3 at, int dimensions) {
  return decode_float(image, nearest(image, sampler, at, dimensions));
}

HELPER float4 sample_float(Image image, uint sampler, float3 at, int dimensions) {
  if (sampler & REFCL_SAMPLER_FILTER_LINEAR) return filter_linear(image, sampler, at, dimensions);
  return decode_float(image, nearest(image, sampler, at, dimensions));
}

#define DEFINE_SAMPLE_INTEGER(T)                                                    \
  HELPER uint4 sample_integer(Image image, uint sampler, T##3 at, int dimensions) { \
    return decode_integer(image, nearest(image, sampler, at, dimensions));          \
  }
DEFINE_SAMPLE_INTEGER(int)
DEFINE_SAMPLE_INTEGER(float)
#undef DEFINE_SAMPLE_INTEGER
