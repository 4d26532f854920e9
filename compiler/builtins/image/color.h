// Converts between channels and colours (OpenCL C, "Conversion Rules").
#pragma once

#include "compiler/builtins/ieee.h"
#include "compiler/builtins/image/pixel.h"

// The range of each channel's integer.
HELPER int4 lowest(Image image) { return as_int4(-components(image->layout.sign)); }
HELPER int4 highest(Image image) { return as_int4(components(image->layout.mask) - components(image->layout.sign)); }

HELPER int4 is_absent(Image image) { return components(image->layout.mask) == 0; }

HELPER uint4 decode_integer(Image image, uint4 channels) { return is_absent(image) ? (uint4)(0, 0, 0, 1) : channels; }

// Decoding has two steps, and a filter works between them. This one gives what is proportional to the colour.
HELPER float4 linear_values(Image image, uint4 channels) {
  const uint encoding = image->layout.encoding;
  if (encoding == REFCL_CHANNEL_PLAIN) return as_float4(channels);
  if (encoding == REFCL_CHANNEL_HALF) return CAST_TO(float, 4, as_half4(CAST_TO(ushort, 4, channels)));
  float4 values = CAST_TO(float, 4, __builtin_elementwise_max(as_int4(channels), -highest(image)));
  if (encoding == REFCL_CHANNEL_SRGB) {
    const global float* linear = image->srgb->linear;
    values.xyz = (float3)(linear[channels.x], linear[channels.y], linear[channels.z]);
  }
  return values;
}

// With the reciprocal in two parts, this is the correctly rounded quotient for every value of every channel.
HELPER float4 divide(float4 values, float4 divisor) {
  const float4 reciprocal = 1 / divisor;
  const float4 rest = __builtin_elementwise_fma(-reciprocal, divisor, (float4)1) * reciprocal;
  return __builtin_elementwise_fma(values, reciprocal, values * rest);
}

HELPER float4 to_color(Image image, float4 values) {
  const uint encoding = image->layout.encoding;
  if (encoding == REFCL_CHANNEL_NORMALIZED || encoding == REFCL_CHANNEL_SRGB) {
    const float4 normalized = divide(values, CAST_TO(float, 4, highest(image)));
    values = encoding == REFCL_CHANNEL_SRGB ? (float4)(values.xyz, normalized.w) : normalized;
  }
  return is_absent(image) ? (float4)(0.0f, 0.0f, 0.0f, 1.0f) : values;
}

HELPER float4 decode_float(Image image, uint4 channels) { return to_color(image, linear_values(image, channels)); }

// A binary search, which rounds correctly and takes NaN to 0.
HELPER uint3 encode_srgb(Image image, float3 color) {
  const global float* threshold = image->srgb->threshold;
  uint3 code = 0;
#pragma nounroll
  for (uint step = 128; step != 0; step /= 2) {
    const uint3 trial = code + step;
    code = color >= (float3)(threshold[trial.x], threshold[trial.y], threshold[trial.z]) ? trial : code;
  }
  return code;
}

// Of each result, only as many low bits count as its channel has.
HELPER uint4 encode(Image image, float4 color) {
  const uint encoding = image->layout.encoding;
  if (encoding == REFCL_CHANNEL_PLAIN) return as_uint4(color);
  if (encoding == REFCL_CHANNEL_HALF) return CAST_TO(uint, 4, as_ushort4(CAST_TO(half, 4, color)));

  const float4 low = CAST_TO(float, 4, lowest(image));
  const float4 high = CAST_TO(float, 4, highest(image));
  float4 scaled = color * high;
  scaled = ((low < 0) & (scaled != scaled)) ? 0.0f : scaled;  // otherwise the next step makes 0 of a NaN
  scaled = scaled > low ? scaled : low;
  scaled = scaled < high ? scaled : high;
  uint4 channels = as_uint4(scaled + ROUNDER(float));
  if (encoding == REFCL_CHANNEL_SRGB) channels.xyz = encode_srgb(image, color.xyz);
  return channels;
}

HELPER uint4 encode(Image image, half4 color) { return encode(image, CAST_TO(float, 4, color)); }

HELPER uint4 encode(Image image, float depth) { return encode(image, (float4)depth); }

HELPER uint4 encode(Image image, int4 color) {
  return as_uint4(__builtin_elementwise_min(__builtin_elementwise_max(color, lowest(image)), highest(image)));
}

HELPER uint4 encode(Image image, uint4 color) {
  return __builtin_elementwise_min(color, components(image->layout.mask));
}
