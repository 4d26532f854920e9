// The image formats that refcl can store and sample, and where their channels lie in a pixel.
#pragma once

#include <CL/cl.h>

#include <span>

#include "compiler/abi/image.h"
#include "support/pixel_format.hpp"

namespace refcl {

// Whether the specification allows the pair, on any device.
bool is_valid(const cl_image_format& format);

bool is_implemented(const cl_image_format& format);

bool same_format(const cl_image_format& a, const cl_image_format& b);

// Whether an image of format `view` may share the pixels of one of format `parent`.
bool can_view(const cl_image_format& view, const cl_image_format& parent);

std::span<const cl_image_format> implemented_image_formats();

// `format` is an implemented one.
refcl_pixel_layout pixel_layout(const cl_image_format& format);

}  // namespace refcl
