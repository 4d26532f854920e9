// Converts between channels and colours (OpenCL C, "Conversion Rules").
#pragma once

#include "compiler/builtins/image/pixel.h"

// The range of each channel's integer.
HELPER int4 lowest(Image image) { return as_int4(-components(image->layout.sign)); }
HELPER int4 highest(Image image) { return as_int4(components(image->layout.mask) - components(image->layout.sign)); }

HELPER int4 is_absent(Image image) { return components(image->layout.mask) == 0; }

HELPER uint4 decode_integer(Image image, uint4 channels) { return is_absent(image) ? (uint4)(0, 0, 0, 1) : channels; }

HELPER float4 decode_float(Image image, uint4 channels) {
  const uint encoding = image->layout.encoding;
  float4 color;
  if (encoding == REFCL_CHANNEL_PLAIN) {
    color = as_float4(channels);
  } else if (encoding == REFCL_CHANNEL_HALF) {
    color = __builtin_convertvector(as_half4(__builtin_convertvector(channels, ushort4)), float4);
  } else {
    color = __builtin_convertvector(as_int4(channels), float4) / __builtin_convertvector(highest(image), float4);
    color = color > -1.0f ? color : -1.0f;
    if (encoding == REFCL_CHANNEL_SRGB) {
      const global float* linear = image->srgb->linear;
      color.xyz = (float3)(linear[channels.x], linear[channels.y], linear[channels.z]);
    }
  }
  return is_absent(image) ? (float4)(0.0f, 0.0f, 0.0f, 1.0f) : color;
}

// A binary search, which rounds correctly and takes NaN to 0.
static __attribute__((noinline)) uint3 encode_srgb(Image image, float3 color) {
  const global float* threshold = image->srgb->threshold;
  uint3 code = 0;
#pragma nounroll
  for (uint step = 128; step != 0; step /= 2) {
    const uint3 trial = code + step;
    code = color >= (float3)(threshold[trial.x], threshold[trial.y], threshold[trial.z]) ? trial : code;
  }
  return code;
}

HELPER uint4 encode(Image image, float4 color) {
  const uint encoding = image->layout.encoding;
  if (encoding == REFCL_CHANNEL_PLAIN) return as_uint4(color);
  if (encoding == REFCL_CHANNEL_HALF) {
    return __builtin_convertvector(as_ushort4(__builtin_convertvector(color, half4)), uint4);
  }

  const float4 low = __builtin_convertvector(lowest(image), float4);
  const float4 high = __builtin_convertvector(highest(image), float4);
  float4 scaled = color * high;
  scaled = scaled == scaled ? scaled : 0.0f;
  scaled = scaled > low ? scaled : low;
  scaled = scaled < high ? scaled : high;
  uint4 channels = as_uint4(__builtin_convertvector(__builtin_elementwise_roundeven(scaled), int4));
  if (encoding == REFCL_CHANNEL_SRGB) channels.xyz = encode_srgb(image, color.xyz);
  return channels;
}

HELPER uint4 encode(Image image, half4 color) { return encode(image, __builtin_convertvector(color, float4)); }

HELPER uint4 encode(Image image, float depth) { return encode(image, (float4)depth); }

HELPER uint4 encode(Image image, int4 color) {
  return as_uint4(__builtin_elementwise_min(__builtin_elementwise_max(color, lowest(image)), highest(image)));
}

HELPER uint4 encode(Image image, uint4 color) {
  return __builtin_elementwise_min(color, components(image->layout.mask));
}
