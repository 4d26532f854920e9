// Findings about two arguments of a launch that name the same memory. They are located at the kernel's declaration.
#pragma once

#include "runtime/check/kernel/checked_launch.hpp"

namespace refcl::check::kernel {

// One image with two access qualifiers (API specification, clSetKernelArg).
void report_shared_images(const CheckedLaunch& launch, FindingSink& sink);

// An image and the buffer that it was made from, if the launch writes one and reads the other (API specification,
// "Image Descriptor").
void report_images_beside_their_buffers(const CheckedLaunch& launch, const Footprint& footprint, FindingSink& sink);

// Bytes that are written and are accessed through two arguments, of which one is `restrict` (C99, 6.7.3.1).
// `arguments` has the index of the argument for each of the footprint's first entries. Returns whether there are any.
bool report_restrict_overlaps(const CheckedLaunch& launch, const Footprint& footprint,
                              std::span<const std::size_t> arguments, FindingSink& sink);

}  // namespace refcl::check::kernel
