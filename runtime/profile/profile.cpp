#include "runtime/profile/profile.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "built_in_profiles.hpp"

namespace refcl {
namespace {

using Json = nlohmann::json;

#define LIMIT(key, query, Type) \
  Limit { #key, CL_DEVICE_##query, sizeof(Type) == 4, &Profile::key }
constexpr std::array kLimits{
    LIMIT(vendor_id, VENDOR_ID, cl_uint),
    LIMIT(max_clock_frequency, MAX_CLOCK_FREQUENCY, cl_uint),
    LIMIT(max_work_group_size, MAX_WORK_GROUP_SIZE, size_t),
    LIMIT(global_mem_size, GLOBAL_MEM_SIZE, cl_ulong),
    LIMIT(max_mem_alloc_size, MAX_MEM_ALLOC_SIZE, cl_ulong),
    LIMIT(global_mem_cache_size, GLOBAL_MEM_CACHE_SIZE, cl_ulong),
    LIMIT(global_mem_cacheline_size, GLOBAL_MEM_CACHELINE_SIZE, cl_uint),
    LIMIT(mem_base_addr_align, MEM_BASE_ADDR_ALIGN, cl_uint),
    LIMIT(local_mem_size, LOCAL_MEM_SIZE, cl_ulong),
    LIMIT(max_constant_buffer_size, MAX_CONSTANT_BUFFER_SIZE, cl_ulong),
    LIMIT(max_constant_args, MAX_CONSTANT_ARGS, cl_uint),
    LIMIT(max_global_variable_size, MAX_GLOBAL_VARIABLE_SIZE, size_t),
    LIMIT(max_parameter_size, MAX_PARAMETER_SIZE, size_t),
    LIMIT(printf_buffer_size, PRINTF_BUFFER_SIZE, size_t),
    LIMIT(max_read_image_args, MAX_READ_IMAGE_ARGS, cl_uint),
    LIMIT(max_write_image_args, MAX_WRITE_IMAGE_ARGS, cl_uint),
    LIMIT(max_read_write_image_args, MAX_READ_WRITE_IMAGE_ARGS, cl_uint),
    LIMIT(max_samplers, MAX_SAMPLERS, cl_uint),
    LIMIT(image2d_max_width, IMAGE2D_MAX_WIDTH, size_t),
    LIMIT(image2d_max_height, IMAGE2D_MAX_HEIGHT, size_t),
    LIMIT(image3d_max_width, IMAGE3D_MAX_WIDTH, size_t),
    LIMIT(image3d_max_height, IMAGE3D_MAX_HEIGHT, size_t),
    LIMIT(image3d_max_depth, IMAGE3D_MAX_DEPTH, size_t),
    LIMIT(image_max_array_size, IMAGE_MAX_ARRAY_SIZE, size_t),
    LIMIT(image_max_buffer_size, IMAGE_MAX_BUFFER_SIZE, size_t),
    LIMIT(image_pitch_alignment, IMAGE_PITCH_ALIGNMENT, cl_uint),
    LIMIT(image_base_address_alignment, IMAGE_BASE_ADDRESS_ALIGNMENT, cl_uint),
};
#undef LIMIT

Json parse(std::string_view text) { return Json::parse(text, nullptr, true, /*ignore_comments=*/true); }

Profile from_json(const Json& json) {
  const std::map<std::string, cl_bitfield> types{{"cpu", CL_DEVICE_TYPE_CPU}, {"gpu", CL_DEVICE_TYPE_GPU}};
  const std::map<std::string, cl_bitfield> svm{{"coarse_grain_buffer", CL_DEVICE_SVM_COARSE_GRAIN_BUFFER},
                                               {"fine_grain_buffer", CL_DEVICE_SVM_FINE_GRAIN_BUFFER},
                                               {"atomics", CL_DEVICE_SVM_ATOMICS}};
  Profile profile;
  profile.type = types.at(json.at("type"));
  for (const Json& capability : json.at("svm_capabilities")) profile.svm_capabilities |= svm.at(capability);
  json.at("name").get_to(profile.name);
  json.at("vendor").get_to(profile.vendor);
  json.at("max_work_item_sizes").get_to(profile.max_work_item_sizes);
  json.at("sub_group_size").get_to(profile.sub_group_size);
  json.at("host_unified_memory").get_to(profile.host_unified_memory);
  json.at("opencl_c_all_versions").get_to(profile.opencl_c_all_versions);
  json.at("extensions").get_to(profile.extensions);
  json.at("opencl_c_features").get_to(profile.opencl_c_features);
  for (const Limit& limit : kLimits) json.at(limit.key).get_to(profile.*limit.field);
  return profile;
}

}  // namespace

bool Profile::has_extension(std::string_view extension) const { return std::ranges::count(extensions, extension) != 0; }

bool Profile::has_feature(std::string_view feature) const {
  return std::ranges::count(opencl_c_features, feature) != 0;
}

std::span<const Limit> limit_table() { return kLimits; }

Profile built_in_profile(std::string_view name) {
  Json json = parse(kCpuProfile);
  if (name == "gpu") json.update(parse(kGpuProfile));
  return from_json(json);
}

void fit_to_host(Profile& profile, std::uint64_t host_memory) {
  constexpr std::uint64_t kMebibyte = 1 << 20;
  constexpr std::uint64_t kLeastAllocation = 32 * kMebibyte;  // the specification's minimum
  const std::uint64_t half = std::max(host_memory / 2 / kMebibyte * kMebibyte, kLeastAllocation);
  if (half >= profile.global_mem_size) return;
  profile.global_mem_size = half;
  profile.max_mem_alloc_size = std::min(profile.max_mem_alloc_size, std::max(half / 4, kLeastAllocation));
}

}  // namespace refcl
