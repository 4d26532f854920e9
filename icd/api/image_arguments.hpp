// Images and samplers as the arguments of kernels.
#pragma once

#include "icd/api/handles.hpp"
#include "runtime/core/image.hpp"
#include "runtime/core/sampler.hpp"

namespace refcl::api {

// An image of the context, of the argument's type, whose flags allow the argument's access.
inline Ref<Memory> resolve_image_argument(const Context& context, const compiler::Argument& argument, cl_mem handle) {
  Ref<Image> image = resolve_in<Image>(context, handle);
  image->require_suits(argument);
  return image;
}

// The refcl_sampler_bits of a sampler of the context.
inline std::uint64_t resolve_sampler_argument(const Context& context, cl_sampler handle) {
  return resolve_in<Sampler>(context, handle)->modes().bits();
}

}  // namespace refcl::api
