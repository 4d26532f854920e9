// Moves a pixel's channels between memory and a vector in RGBA order. These are the only accesses to an image's
// storage, and none goes outside it.
#pragma once

#include "compiler/builtins/image/types.h"

// The application may have aligned an image's storage for one channel only.
#define STORAGE __attribute__((aligned(1)))
typedef ushort STORAGE Pixel2;
typedef uint STORAGE Pixel4;
typedef uint2 STORAGE Pixel8;
typedef uint4 STORAGE Pixel16;
#undef STORAGE

HELPER uint4 components(const global uint* values) { return (uint4)(values[0], values[1], values[2], values[3]); }

HELPER bool contains(Image image, int3 at) {
  return ((uint)at.x < (uint)image->width) & ((uint)at.y < (uint)image->height) & ((uint)at.z < (uint)image->slices);
}

HELPER global uchar* pixel_address(Image image, int3 at) {
  return image->pixels + (uint)at.z * image->slice_pitch + (uint)at.y * image->row_pitch +
         (uint)at.x * (ulong)image->layout.size;
}

// Signed channels are extended to 32 bits.
HELPER uint4 load_channels_inside(Image image, int3 at) {
  const global uchar* pixel = pixel_address(image, at);
  const uint size = image->layout.size;
  if (size == 16) return *(const global Pixel16*)pixel;

  const uint4 shift = components(image->layout.shift);
  uint4 words;
  if (size == 4) {
    words = *(const global Pixel4*)pixel;
  } else if (size == 8) {
    const uint2 halves = *(const global Pixel8*)pixel;
    words = shift < 32 ? halves.xxxx : halves.yyyy;
  } else {
    words = (uint)(size == 2 ? *(const global Pixel2*)pixel : *pixel);
  }
  const uint4 sign = components(image->layout.sign);
  return (((words >> shift) & components(image->layout.mask)) ^ sign) - sign;  // shifts count modulo 32
}

// A pixel outside the image is all zero bits, which is the border colour of every supported format.
HELPER uint4 load_channels(Image image, int3 at, bool is_clamped) {
  return is_clamped || contains(image, at) ? load_channels_inside(image, at) : 0;
}

HELPER uint merge(uint4 fields) { return fields.x | fields.y | fields.z | fields.w; }

// A write outside the image is dropped.
HELPER void store_channels(Image image, int3 at, uint4 channels) {
  if (!contains(image, at)) return;
  global uchar* pixel = pixel_address(image, at);
  const uint size = image->layout.size;
  if (size == 16) {
    *(global Pixel16*)pixel = channels;
    return;
  }

  const uint4 shift = components(image->layout.shift);
  const uint4 fields = (channels & components(image->layout.write_mask)) << shift;
  if (size == 8) {
    const uint4 low = shift < 32 ? fields : 0;
    *(global Pixel8*)pixel = (uint2)(merge(low), merge(fields ^ low));
    return;
  }
  const uint word = merge(fields);
  if (size == 4) {
    *(global Pixel4*)pixel = word;
  } else if (size == 2) {
    *(global Pixel2*)pixel = (ushort)word;
  } else {
    *pixel = (uchar)word;
  }
}
