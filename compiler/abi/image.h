// Images and samplers as kernels see them. Both C++ and the built-in library's OpenCL C include this.
#pragma once

#ifdef __OPENCL_C_VERSION__
#define REFCL_GLOBAL global
#else
#define REFCL_GLOBAL
#endif

// What the bits of a channel mean.
enum refcl_channel_encoding {
  REFCL_CHANNEL_PLAIN,  // an integer, or a float
  REFCL_CHANNEL_HALF,
  REFCL_CHANNEL_NORMALIZED,
  REFCL_CHANNEL_SRGB,  // alpha is normalized
};

// An image format as data, so that one short piece of code serves all formats. A pixel is a little-endian number,
// and each array says where red, green, blue and alpha are in it. A pixel of 16 bytes is always in RGBA order.
struct refcl_pixel_layout {
  unsigned int shift[4];       // the channel's lowest bit
  unsigned int mask[4];        // a one for each of its bits; 0 if the format lacks the component
  unsigned int write_mask[4];  // likewise, but 0 for the copies of an intensity or a luminance
  unsigned int sign[4];        // its highest bit if it is signed, else 0
  unsigned int size;           // bytes: 1, 2, 4, 8 or 16
  unsigned int encoding;       // refcl_channel_encoding
};

// The sRGB curve, by 8-bit code.
struct refcl_srgb_curve {
  float linear[256];
  float threshold[256];  // the least linear value that is written as this code or a higher one
};

// No dimension is larger, whatever a profile says, so that kernels can work with coordinates as ints.
enum { REFCL_MAX_IMAGE_EXTENT = 1 << 30 };

struct refcl_image {
  REFCL_GLOBAL unsigned char* pixels;
  unsigned long row_pitch;    // bytes from one row to the next; `unsigned long` has 64 bits in both languages
  unsigned long slice_pitch;  // bytes from one slice or array layer to the next
  int width;
  int height;         // 1 where the image has no such dimension
  int slices;         // the depth or the array size; likewise
  int channel_order;  // cl_channel_order
  int channel_type;   // cl_channel_type
  struct refcl_pixel_layout layout;
  const REFCL_GLOBAL struct refcl_srgb_curve* srgb;  // set with REFCL_CHANNEL_SRGB
};

#undef REFCL_GLOBAL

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
