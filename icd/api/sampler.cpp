// Entry points for samplers.
#include "runtime/core/image/sampler.hpp"

#include "icd/api/handles.hpp"
#include "icd/api/properties.hpp"
#include "icd/api/reply.hpp"
#include "runtime/core/image/device_support.hpp"

using namespace refcl;
using namespace refcl::api;

cl_sampler clCreateSampler(cl_context handle, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    const Ref<Context> context = resolve<Context>(handle);
    require_image_support(*context);
    SamplerModes modes;
    require(modes.set(CL_SAMPLER_NORMALIZED_COORDS, normalized), CL_INVALID_VALUE,
            "normalized_coords is {}, neither CL_TRUE nor CL_FALSE", normalized);
    require(modes.set(CL_SAMPLER_ADDRESSING_MODE, addressing), CL_INVALID_VALUE, "{:#x} is no addressing mode",
            addressing);
    require(modes.set(CL_SAMPLER_FILTER_MODE, filter), CL_INVALID_VALUE, "{:#x} is no filter mode", filter);
    return publish(make_ref<Sampler>(context, modes));
  });
}

cl_sampler clCreateSamplerWithProperties(cl_context handle, const cl_sampler_properties* list, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    const Ref<Context> context = resolve<Context>(handle);
    require_image_support(*context);
    SamplerModes modes;
    auto properties = read_properties(list, CL_INVALID_VALUE, std::bind_front(&SamplerModes::set, &modes));
    return publish(make_ref<Sampler>(context, modes, std::move(properties)));
  });
}

cl_int clRetainSampler(cl_sampler handle) { return retain(__func__, handle, Kind::sampler); }
cl_int clReleaseSampler(cl_sampler handle) { return release(__func__, handle, Kind::sampler); }

cl_int clGetSamplerInfo(cl_sampler handle, cl_sampler_info name, size_t size, void* value, size_t* size_ret) {
  return call(__func__, [&] {
    const Ref<Sampler> sampler = resolve<Sampler>(handle);
    const Reply reply(name, size, value, size_ret);
    switch (name) {
      case CL_SAMPLER_REFERENCE_COUNT: return reply.with<cl_uint>(sampler->reference_count());
      case CL_SAMPLER_CONTEXT: return reply.with_handle<cl_context>(&sampler->context());
      case CL_SAMPLER_NORMALIZED_COORDS: return reply.with<cl_bool>(sampler->modes().normalized);
      case CL_SAMPLER_ADDRESSING_MODE: return reply.with<cl_addressing_mode>(sampler->modes().addressing);
      case CL_SAMPLER_FILTER_MODE: return reply.with<cl_filter_mode>(sampler->modes().filter);
      case CL_SAMPLER_PROPERTIES: return reply.with_list<cl_sampler_properties>(sampler->properties());
      default: unknown_query(name);
    }
  });
}
