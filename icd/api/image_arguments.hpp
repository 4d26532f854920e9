// Images and samplers as the arguments of kernels.
#pragma once

#include "compiler/module.hpp"
#include "runtime/base/error.hpp"
#include "runtime/core/memory.hpp"

namespace refcl::api {

// An image of the context, of the argument's type, whose flags allow the argument's access.
inline Ref<Memory> resolve_image_argument(const Context& /*context*/, const compiler::Argument& /*argument*/,
                                          cl_mem /*handle*/) {
  fail(CL_INVALID_MEM_OBJECT, "the device has no images");
}

// The refcl_sampler_bits of a sampler of the context.
inline std::uint64_t resolve_sampler_argument(const Context& /*context*/, cl_sampler /*handle*/) {
  fail(CL_INVALID_SAMPLER, "the device has no images");
}

}  // namespace refcl::api
