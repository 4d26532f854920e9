// Which images a device can use, by its profile.
#pragma once

#include "runtime/core/context/context.hpp"
#include "runtime/core/image/geometry.hpp"

namespace refcl {

bool supports_images(const Profile& profile);

// `flags` say what kernels may do, as for clGetSupportedImageFormats.
bool supports_format(const Profile& profile, const ImageType& type, const cl_image_format& format, cl_mem_flags flags);

bool supports_size(const Profile& profile, const ImageGeometry& geometry);

// Whether `supports(profile, arguments...)` holds for a device of the context.
template <class Predicate, class... Arguments>
bool any_device(const Context& context, Predicate supports, const Arguments&... arguments) {
  return std::ranges::any_of(
      context.devices(), [&](const Device* device) { return std::invoke(supports, device->profile(), arguments...); });
}

void require_image_support(const Context& context);

}  // namespace refcl
