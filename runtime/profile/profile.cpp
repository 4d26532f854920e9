#include "runtime/profile/profile.hpp"

#include <algorithm>
#include <cctype>
#include <limits>

#include "compiler/abi/image.h"
#include "runtime/profile/vendor_queries.hpp"
#include "support/extensions.hpp"

namespace refcl {
namespace {

constexpr std::uint64_t kMebibyte = 1 << 20;
constexpr std::uint64_t kAnyCount = std::numeric_limits<cl_uint>::max();
constexpr std::uint64_t kAnySize = std::uint64_t{1} << 47;

#define LIMIT(key, query, Type, least, most) \
  Limit { #key, CL_DEVICE_##query, sizeof(Type) == 4, &Profile::key, least, most }
constexpr std::array kLimits{
    LIMIT(vendor_id, VENDOR_ID, cl_uint, 0, kAnyCount),
    LIMIT(max_compute_units, MAX_COMPUTE_UNITS, cl_uint, 0, kAnyCount),
    LIMIT(max_clock_frequency, MAX_CLOCK_FREQUENCY, cl_uint, 0, kAnyCount),
    LIMIT(max_work_group_size, MAX_WORK_GROUP_SIZE, size_t, 1, kMaxWorkGroupSize),
    LIMIT(global_mem_size, GLOBAL_MEM_SIZE, cl_ulong, 1, kAnySize),
    LIMIT(max_mem_alloc_size, MAX_MEM_ALLOC_SIZE, cl_ulong, 1, kAnySize),
    LIMIT(global_mem_cache_size, GLOBAL_MEM_CACHE_SIZE, cl_ulong, 0, kAnySize),
    LIMIT(global_mem_cacheline_size, GLOBAL_MEM_CACHELINE_SIZE, cl_uint, 0, kAnyCount),
    LIMIT(mem_base_addr_align, MEM_BASE_ADDR_ALIGN, cl_uint, 1024, kMebibyte),
    LIMIT(local_mem_size, LOCAL_MEM_SIZE, cl_ulong, 0, 64 * kMebibyte),
    LIMIT(max_constant_buffer_size, MAX_CONSTANT_BUFFER_SIZE, cl_ulong, 0, kAnySize),
    LIMIT(max_constant_args, MAX_CONSTANT_ARGS, cl_uint, 0, kAnyCount),
    LIMIT(max_global_variable_size, MAX_GLOBAL_VARIABLE_SIZE, size_t, 0, kAnySize),
    LIMIT(max_parameter_size, MAX_PARAMETER_SIZE, size_t, 0, kAnySize),
    LIMIT(printf_buffer_size, PRINTF_BUFFER_SIZE, size_t, 0, kAnySize),
    LIMIT(max_read_image_args, MAX_READ_IMAGE_ARGS, cl_uint, 0, kAnyCount),
    LIMIT(max_write_image_args, MAX_WRITE_IMAGE_ARGS, cl_uint, 0, kAnyCount),
    LIMIT(max_read_write_image_args, MAX_READ_WRITE_IMAGE_ARGS, cl_uint, 0, kAnyCount),
    LIMIT(max_samplers, MAX_SAMPLERS, cl_uint, 0, kAnyCount),
    LIMIT(image2d_max_width, IMAGE2D_MAX_WIDTH, size_t, 0, REFCL_MAX_IMAGE_EXTENT),
    LIMIT(image2d_max_height, IMAGE2D_MAX_HEIGHT, size_t, 0, REFCL_MAX_IMAGE_EXTENT),
    LIMIT(image3d_max_width, IMAGE3D_MAX_WIDTH, size_t, 0, REFCL_MAX_IMAGE_EXTENT),
    LIMIT(image3d_max_height, IMAGE3D_MAX_HEIGHT, size_t, 0, REFCL_MAX_IMAGE_EXTENT),
    LIMIT(image3d_max_depth, IMAGE3D_MAX_DEPTH, size_t, 0, REFCL_MAX_IMAGE_EXTENT),
    LIMIT(image_max_array_size, IMAGE_MAX_ARRAY_SIZE, size_t, 0, REFCL_MAX_IMAGE_EXTENT),
    LIMIT(image_max_buffer_size, IMAGE_MAX_BUFFER_SIZE, size_t, 0, REFCL_MAX_IMAGE_EXTENT),
    LIMIT(image_pitch_alignment, IMAGE_PITCH_ALIGNMENT, cl_uint, 0, kMebibyte),
    LIMIT(image_base_address_alignment, IMAGE_BASE_ADDRESS_ALIGNMENT, cl_uint, 0, kMebibyte),
};
#undef LIMIT

bool mentions(std::string_view name, std::string_view word) { return name.find(word) != std::string_view::npos; }

void drop_images(Profile& profile) {
  const auto is_about_images = [](std::string_view name) {
    return mentions(name, "image") || mentions(name, "sampler");
  };
  std::erase_if(profile.opencl_c_features, is_about_images);
  for (const Limit& limit : kLimits) {
    if (is_about_images(limit.key)) profile.*limit.field = 0;
  }
}

// Returns whether any had to go, which others may need in their turn.
bool drop_unusable_extensions(Profile& profile) {
  const auto has = [&](std::string_view name) { return profile.has_extension(name) || profile.has_feature(name); };
  std::size_t dropped = 0;
  for (const Extension& extension : extension_table()) {
    const bool has_both_names = has(extension.name) && (extension.feature.empty() || has(extension.feature));
    const bool has_an_option = extension.options.empty() || std::ranges::any_of(extension.options, has);
    if (has_both_names && has_an_option && std::ranges::all_of(extension.needs, has)) continue;
    dropped +=
        std::erase(profile.extensions, extension.name) + std::erase(profile.opencl_c_features, extension.feature);
    for (const std::string_view option : extension.options) dropped += std::erase(profile.opencl_c_features, option);
  }
  return dropped != 0;
}

void drop_what_came_after_1_2(Profile& profile) {
  std::erase_if(profile.opencl_c_all_versions, [](unsigned version) { return version > 120; });
  std::erase_if(profile.opencl_c_features, [](std::string_view name) {
    return name != "__opencl_c_images" && name != "__opencl_c_3d_image_writes" && !name.ends_with("64");
  });
  profile.svm_capabilities = 0;
  profile.usm_capabilities = {};
  profile.non_uniform_work_group_support = false;
}

// The extensions that it has taken in need sub-groups and SPIR-V in their turn.
bool has_all_of_3_1(const Profile& profile) {
  constexpr std::array kExtensions = {
      "cl_khr_device_uuid",      "cl_khr_extended_bit_ops",          "cl_khr_integer_dot_product",
      "cl_khr_spirv_queries",    "cl_khr_subgroup_extended_types",   "cl_khr_subgroup_rotate",
      "cl_khr_subgroup_shuffle", "cl_khr_subgroup_shuffle_relative", "cl_khr_suggested_local_work_size"};
  return std::ranges::count(profile.opencl_c_all_versions, 310) != 0 &&
         std::ranges::all_of(kExtensions, [&](const char* name) { return profile.has_extension(name); });
}

void settle_shared_memory(Profile& profile) {
  if ((profile.svm_capabilities & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) == 0)
    profile.svm_capabilities &= ~(CL_DEVICE_SVM_ATOMICS | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
  if ((profile.svm_capabilities & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) == 0) profile.svm_capabilities = 0;
  if (!profile.has_system_svm()) profile.usm_capabilities[kSystemUsm] = 0;
  // Device allocations are the one kind that the extension requires.
  if (profile.usm_capabilities[kDeviceUsm] == 0) std::erase(profile.extensions, kUsmExtension);
  if (!profile.has_extension(kUsmExtension)) profile.usm_capabilities = {};
  if (profile.version < 300) std::erase(profile.extensions, kBufferAddressExtension);
}

}  // namespace

bool Profile::has_extension(std::string_view extension) const { return std::ranges::count(extensions, extension) != 0; }

bool Profile::has_feature(std::string_view feature) const {
  return std::ranges::count(opencl_c_features, feature) != 0;
}

unsigned Profile::default_opencl_c_version() const {
  unsigned highest = 0;
  for (const unsigned language : opencl_c_all_versions)
    highest = language < 200 ? std::max(highest, language) : highest;
  return highest;
}

unsigned version_in(std::string_view text, std::string_view what) {
  if (!text.starts_with(what)) return 0;
  const std::string_view number = text.substr(what.size(), 5);
  const auto is_digit = [](unsigned char letter) { return std::isdigit(letter) != 0; };
  if (number.size() < 4 || number[0] != ' ' || !is_digit(number[1]) || number[2] != '.' || !is_digit(number[3]))
    return 0;
  return number.size() == 4 || number[4] == ' ' ? (number[1] - '0') * 100 + (number[3] - '0') * 10 : 0;
}

std::span<const Limit> limit_table() { return kLimits; }

void make_consistent(Profile& profile) {
  if (profile.version < 200) drop_what_came_after_1_2(profile);
  std::erase_if(profile.vendor_queries,
                [&](const auto& answer) { return !profile.has_extension(find_vendor_query(answer.first)->extension); });
  if (!profile.has_feature("__opencl_c_images")) drop_images(profile);
  while (drop_unusable_extensions(profile)) {
  }
  std::erase_if(profile.opencl_c_features, [&](std::string_view name) {
    return (mentions(name, "_fp16_") && !profile.has_extension("cl_khr_fp16")) ||
           (mentions(name, "_fp64_") && !profile.has_extension("cl_khr_fp64"));
  });
  if (profile.max_sub_groups() == 0) std::erase(profile.opencl_c_features, "__opencl_c_kernel_clock_scope_sub_group");
  if (!profile.has_extension("cl_khr_icd")) profile.extensions.emplace_back("cl_khr_icd");
  if (!profile.has_feature("__opencl_c_int64")) profile.opencl_c_features.emplace_back("__opencl_c_int64");
  if (!profile.has_feature("__opencl_c_read_write_images")) profile.max_read_write_image_args = 0;
  if (!profile.has_feature("__opencl_c_program_scope_global_variables")) profile.max_global_variable_size = 0;
  for (std::uint64_t* alignment : {&profile.image_pitch_alignment, &profile.image_base_address_alignment}) {
    *alignment = profile.has_extension("cl_khr_image2d_from_buffer") ? std::max<std::uint64_t>(*alignment, 1) : 0;
  }
  settle_shared_memory(profile);
  if (profile.version == 310 && !has_all_of_3_1(profile)) profile.version = 300;
  std::erase_if(profile.opencl_c_all_versions,
                [&](unsigned language) { return language >= 300 && language > profile.version; });
  // OpenCL C 2.0 has no optional features.
  for (const std::string_view feature :
       {"generic_address_space", "program_scope_global_variables", "atomic_order_seq_cst", "atomic_scope_device",
        "work_group_collective_functions"}) {
    if (!profile.has_feature("__opencl_c_" + std::string(feature))) std::erase(profile.opencl_c_all_versions, 200);
  }
  for (std::size_t& size : profile.max_work_item_sizes) size = std::min(size, profile.max_work_group_size);
  profile.max_mem_alloc_size = std::min(profile.max_mem_alloc_size, profile.global_mem_size);
}

void fit_to_host(Profile& profile, std::uint64_t host_memory) {
  constexpr std::uint64_t kLeastAllocation = 32 * kMebibyte;  // the specification's minimum
  const std::uint64_t half = std::max(host_memory / 2 / kMebibyte * kMebibyte, kLeastAllocation);
  if (!profile.fits_to_host || half >= profile.global_mem_size) return;
  profile.global_mem_size = half;
  profile.max_mem_alloc_size = std::min(profile.max_mem_alloc_size, std::max(half / 2, kLeastAllocation));
  profile.max_constant_buffer_size = std::min(profile.max_constant_buffer_size, profile.max_mem_alloc_size);
}

}  // namespace refcl
