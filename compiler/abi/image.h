// Images and samplers as kernels see them. Both C++ and the built-in library's OpenCL C include this.
#pragma once

// `unsigned long` has 64 bits in both languages.
struct refcl_image {
  unsigned long address;      // of pixel (0, 0, 0)
  unsigned long row_pitch;    // bytes from one row to the next
  unsigned long slice_pitch;  // bytes from one slice or array layer to the next
  int width;
  int height;         // 1 where the image has no such dimension
  int depth;          // likewise
  int array_size;     // likewise
  int channel_order;  // cl_channel_order
  int channel_type;   // cl_channel_type
  int pixel_size;     // bytes
};

// A sampler has the bits that OpenCL C's CLK_ constants have in Clang.
enum refcl_sampler_bits {
  REFCL_SAMPLER_NORMALIZED = 0x01,
  REFCL_SAMPLER_ADDRESS_MASK = 0x0e,
  REFCL_SAMPLER_ADDRESS_NONE = 0x00,
  REFCL_SAMPLER_ADDRESS_CLAMP_TO_EDGE = 0x02,
  REFCL_SAMPLER_ADDRESS_CLAMP = 0x04,
  REFCL_SAMPLER_ADDRESS_REPEAT = 0x06,
  REFCL_SAMPLER_ADDRESS_MIRRORED_REPEAT = 0x08,
  REFCL_SAMPLER_FILTER_NEAREST = 0x10,
  REFCL_SAMPLER_FILTER_LINEAR = 0x20,
};
