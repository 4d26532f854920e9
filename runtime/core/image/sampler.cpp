#include "runtime/core/image/sampler.hpp"

#include <optional>

#include "compiler/abi/image.h"

namespace refcl {
namespace {

std::optional<unsigned> addressing_bits(cl_sampler_properties mode) {
  switch (mode) {
    case CL_ADDRESS_NONE: return REFCL_SAMPLER_ADDRESS_NONE;
    case CL_ADDRESS_CLAMP_TO_EDGE: return REFCL_SAMPLER_ADDRESS_CLAMP_TO_EDGE;
    case CL_ADDRESS_CLAMP: return REFCL_SAMPLER_ADDRESS_CLAMP;
    case CL_ADDRESS_REPEAT: return REFCL_SAMPLER_ADDRESS_REPEAT;
    case CL_ADDRESS_MIRRORED_REPEAT: return REFCL_SAMPLER_ADDRESS_MIRRORED_REPEAT;
    default: return std::nullopt;
  }
}

}  // namespace

bool SamplerModes::set(cl_sampler_properties name, cl_sampler_properties value) {
  if (name == CL_SAMPLER_NORMALIZED_COORDS && (value == CL_TRUE || value == CL_FALSE)) {
    normalized = value == CL_TRUE;
  } else if (name == CL_SAMPLER_ADDRESSING_MODE && addressing_bits(value)) {
    addressing = static_cast<cl_addressing_mode>(value);
  } else if (name == CL_SAMPLER_FILTER_MODE && (value == CL_FILTER_NEAREST || value == CL_FILTER_LINEAR)) {
    filter = static_cast<cl_filter_mode>(value);
  } else {
    return false;
  }
  return true;
}

std::uint64_t SamplerModes::bits() const {
  return *addressing_bits(addressing) | (normalized ? REFCL_SAMPLER_NORMALIZED : 0U) |
         (filter == CL_FILTER_LINEAR ? REFCL_SAMPLER_FILTER_LINEAR : REFCL_SAMPLER_FILTER_NEAREST);
}

}  // namespace refcl
