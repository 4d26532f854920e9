#include "support/extensions.hpp"

#include <CL/cl_ext.h>

#include <algorithm>

#include "support/immortal.hpp"
#include "support/spirv_environment.hpp"

namespace refcl {
namespace {

constexpr cl_version k1_0_0 = CL_MAKE_VERSION(1, 0, 0);
constexpr std::string_view kImages = "__opencl_c_images";
constexpr std::string_view kIlProgram = "cl_khr_il_program";
constexpr std::string_view kSubGroups = "__opencl_c_subgroups";
constexpr std::string_view kPackedDotProduct = "__opencl_c_integer_dot_product_input_4x8bit_packed";

// In alphabetical order, which is how devices list them.
std::vector<Extension> make_table() {
  return {
      {.name = kBufferAddressExtension,
       .version = CL_MAKE_VERSION(1, 0, 2),
       .functions = {"clSetKernelArgDevicePointerEXT"}},
      {.name = "cl_ext_float_atomics",
       .version = k1_0_0,
       .options = {"__opencl_c_ext_fp16_global_atomic_add", "__opencl_c_ext_fp16_global_atomic_load_store",
                   "__opencl_c_ext_fp16_global_atomic_min_max", "__opencl_c_ext_fp16_local_atomic_add",
                   "__opencl_c_ext_fp16_local_atomic_load_store", "__opencl_c_ext_fp16_local_atomic_min_max",
                   "__opencl_c_ext_fp32_global_atomic_add", "__opencl_c_ext_fp32_global_atomic_min_max",
                   "__opencl_c_ext_fp32_local_atomic_add", "__opencl_c_ext_fp32_local_atomic_min_max",
                   "__opencl_c_ext_fp64_global_atomic_add", "__opencl_c_ext_fp64_global_atomic_min_max",
                   "__opencl_c_ext_fp64_local_atomic_add", "__opencl_c_ext_fp64_local_atomic_min_max"},
       .queries = {kSingleAtomicCapabilities, kDoubleAtomicCapabilities, kHalfAtomicCapabilities}},
      {.name = "cl_intel_required_subgroup_size",
       .version = k1_0_0,
       .needs = {kSubGroups},
       .queries = {CL_DEVICE_SUB_GROUP_SIZES_INTEL}},
      {.name = "cl_intel_subgroups",
       .version = k1_0_0,
       .needs = {kSubGroups},
       .functions = {"clGetKernelSubGroupInfoKHR"}},
      {.name = "cl_intel_subgroups_char", .version = k1_0_0, .needs = {"cl_intel_subgroups"}},
      {.name = "cl_intel_subgroups_long", .version = k1_0_0, .needs = {"cl_intel_subgroups"}},
      {.name = "cl_intel_subgroups_short", .version = k1_0_0, .needs = {"cl_intel_subgroups"}},
      {.name = kUsmExtension,
       .version = CL_MAKE_VERSION(1, 1, 0),
       .queries = {CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL,
                   CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
                   CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
                   CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL},
       .functions = {"clDeviceMemAllocINTEL", "clEnqueueMemAdviseINTEL", "clEnqueueMemFillINTEL",
                     "clEnqueueMemcpyINTEL", "clEnqueueMigrateMemINTEL", "clGetMemAllocInfoINTEL",
                     "clHostMemAllocINTEL", "clMemBlockingFreeINTEL", "clMemFreeINTEL", "clSetKernelArgMemPointerINTEL",
                     "clSharedMemAllocINTEL"}},
      {.name = "cl_khr_3d_image_writes",
       .version = k1_0_0,
       .needs = {kImages},
       .feature = "__opencl_c_3d_image_writes"},
      {.name = "cl_khr_byte_addressable_store", .version = k1_0_0},
      {.name = "cl_khr_create_command_queue",
       .version = k1_0_0,
       .functions = {"clCreateCommandQueueWithPropertiesKHR"}},
      {.name = "cl_khr_depth_images", .version = k1_0_0, .needs = {kImages}},
      {.name = "cl_khr_device_uuid",
       .version = k1_0_0,
       .queries = {CL_DEVICE_UUID_KHR, CL_DRIVER_UUID_KHR, CL_DEVICE_LUID_VALID_KHR, CL_DEVICE_LUID_KHR,
                   CL_DEVICE_NODE_MASK_KHR}},
      {.name = "cl_khr_expect_assume", .version = k1_0_0, .needs = {kIlProgram}},
      {.name = "cl_khr_extended_bit_ops", .version = k1_0_0},
      {.name = "cl_khr_extended_versioning",
       .version = k1_0_0,
       .queries = {CL_PLATFORM_NUMERIC_VERSION_KHR, CL_PLATFORM_EXTENSIONS_WITH_VERSION_KHR,
                   CL_DEVICE_NUMERIC_VERSION_KHR, CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR,
                   CL_DEVICE_EXTENSIONS_WITH_VERSION_KHR, CL_DEVICE_ILS_WITH_VERSION_KHR,
                   CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION_KHR},
       .is_core = true},
      {.name = "cl_khr_fp16", .version = k1_0_0},
      {.name = "cl_khr_fp64", .version = k1_0_0, .feature = "__opencl_c_fp64"},
      {.name = "cl_khr_global_int32_base_atomics", .version = k1_0_0},
      {.name = "cl_khr_global_int32_extended_atomics", .version = k1_0_0},
      {.name = "cl_khr_icd", .version = k1_0_0, .functions = {"clIcdGetPlatformIDsKHR"}},
      {.name = kIlProgram,
       .version = k1_0_0,
       .queries = {CL_DEVICE_IL_VERSION_KHR, CL_PROGRAM_IL_KHR},
       .is_core = true,
       .functions = {"clCreateProgramWithILKHR"}},
      {.name = "cl_khr_image2d_from_buffer", .version = k1_0_0, .needs = {kImages}},
      {.name = "cl_khr_int64_base_atomics", .version = k1_0_0},
      {.name = "cl_khr_int64_extended_atomics", .version = k1_0_0},
      {.name = "cl_khr_integer_dot_product",
       .version = CL_MAKE_VERSION(2, 0, 0),
       .needs = {kPackedDotProduct},
       .options = {kPackedDotProduct, "__opencl_c_integer_dot_product_input_4x8bit"},
       .queries = {CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR,
                   CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR,
                   CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR}},
      {.name = "cl_khr_kernel_clock",
       .version = k1_0_0,
       .options = {"__opencl_c_kernel_clock_scope_device", "__opencl_c_kernel_clock_scope_sub_group",
                   "__opencl_c_kernel_clock_scope_work_group"},
       .queries = {kKernelClockCapabilities}},
      {.name = "cl_khr_local_int32_base_atomics", .version = k1_0_0},
      {.name = "cl_khr_local_int32_extended_atomics", .version = k1_0_0},
      {.name = "cl_khr_spirv_linkonce_odr", .version = k1_0_0, .needs = {kIlProgram}},
      {.name = "cl_khr_spirv_no_integer_wrap_decoration", .version = k1_0_0, .needs = {kIlProgram}},
      {.name = "cl_khr_spirv_queries",
       .version = k1_0_0,
       .needs = {kIlProgram},
       .queries = {kSpirvInstructionSets, kSpirvExtensions, kSpirvCapabilities}},
      {.name = "cl_khr_srgb_image_writes", .version = k1_0_0, .needs = {kImages}},
      {.name = "cl_khr_subgroup_ballot", .version = k1_0_0, .needs = {kSubGroups}},
      {.name = "cl_khr_subgroup_clustered_reduce", .version = k1_0_0, .needs = {kSubGroups}},
      {.name = "cl_khr_subgroup_extended_types", .version = k1_0_0, .needs = {kSubGroups}},
      {.name = "cl_khr_subgroup_non_uniform_arithmetic", .version = k1_0_0, .needs = {kSubGroups}},
      {.name = "cl_khr_subgroup_non_uniform_vote", .version = k1_0_0, .needs = {kSubGroups}},
      {.name = "cl_khr_subgroup_rotate", .version = k1_0_0, .needs = {kSubGroups}},
      {.name = "cl_khr_subgroup_shuffle", .version = k1_0_0, .needs = {kSubGroups}},
      {.name = "cl_khr_subgroup_shuffle_relative", .version = k1_0_0, .needs = {kSubGroups}},
      {.name = "cl_khr_subgroups",
       .version = k1_0_0,
       .needs = {kSubGroups},
       .functions = {"clGetKernelSubGroupInfoKHR"}},
      {.name = "cl_khr_suggested_local_work_size",
       .version = k1_0_0,
       .functions = {"clGetKernelSuggestedLocalWorkSizeKHR"}},
  };
}

}  // namespace

std::span<const Extension> extension_table() {
  static const Immortal<std::vector<Extension>> table(make_table());
  return *table;
}

const Extension* find_extension(std::string_view name) {
  const auto found = std::ranges::find(extension_table(), name, &Extension::name);
  return found != extension_table().end() ? &*found : nullptr;
}

}  // namespace refcl
