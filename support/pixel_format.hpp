// What an image format of the core specification means for the bytes of a pixel.
#pragma once

#include <CL/cl.h>

namespace refcl {

// Whether all channels share one integer.
bool is_packed(cl_channel_type type);

// The bytes of a channel, or of a packed pixel. Both are 0 where the core specification does not give the size.
unsigned channel_size(cl_channel_type type);
unsigned pixel_size(const cl_image_format& format);

// The same channels without the sRGB curve. Any other order stays as it is.
cl_channel_order without_srgb(cl_channel_order order);

inline bool is_srgb(const cl_image_format& format) {
  return without_srgb(format.image_channel_order) != format.image_channel_order;
}

}  // namespace refcl
