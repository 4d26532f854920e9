// Converts a fill colour to a pixel, with the same result as a kernel's write (OpenCL C, "Conversion Rules").
#pragma once

#include <CL/cl.h>

#include <array>
#include <cstddef>

#include "compiler/abi/image.h"

namespace refcl {

// Large enough for any format; a smaller pixel is at the start.
using Pixel = std::array<std::byte, 16>;

// `color` is as clEnqueueFillImage takes it: one float for a depth, else four floats, ints or uints.
Pixel encode_color(const cl_image_format& format, const void* color);

const refcl_srgb_curve& srgb_curve();

}  // namespace refcl
