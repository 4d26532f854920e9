// A sampler: how kernels address and filter an image.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/core/context/context.hpp"

namespace refcl {

struct SamplerModes {
  bool normalized = true;
  cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
  cl_filter_mode filter = CL_FILTER_NEAREST;

  // Sets one property. False if the name or the value is not valid.
  bool set(cl_sampler_properties name, cl_sampler_properties value);

  // As refcl_sampler_bits.
  std::uint64_t bits() const;
};

class Sampler final : public Object {
 public:
  static constexpr Kind kKind = Kind::sampler;

  Sampler(Ref<Context> context, const SamplerModes& modes, std::vector<cl_sampler_properties> properties = {})
      : Object(kKind), context_(std::move(context)), modes_(modes), properties_(std::move(properties)) {}

  Context& context() const { return *context_; }
  const SamplerModes& modes() const { return modes_; }
  const std::vector<cl_sampler_properties>& properties() const { return properties_; }

 private:
  const Ref<Context> context_;
  const SamplerModes modes_;
  const std::vector<cl_sampler_properties> properties_;
};

}  // namespace refcl
