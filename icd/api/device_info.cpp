// clGetDeviceInfo. What a profile can change comes from the profile; the rest is true of the implementation.
#include <CL/cl_ext.h>

#include <ranges>
#include <set>

#include "icd/api/handles.hpp"
#include "icd/api/vendor_info.hpp"
#include "icd/api/version_replies.hpp"
#include "support/spirv_environment.hpp"

using namespace refcl;
using namespace refcl::api;

namespace {

constexpr cl_device_fp_config kFullFloatingPoint =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;

// The same on every machine and in every run, as the extension asks of one device.
Uuid uuid_of(std::string_view text) {
  Uuid uuid = {};
  for (size_t i = 0; i < text.size(); ++i) uuid[i % uuid.size()] ^= static_cast<cl_uchar>(text[i]);
  return uuid;
}

std::vector<cl_name_version> language_versions(const Profile& profile) {
  std::vector<cl_name_version> versions;
  versions.reserve(profile.opencl_c_all_versions.size());
  for (const unsigned version : profile.opencl_c_all_versions) {
    versions.push_back(name_version("OpenCL C", packed_version(version)));
  }
  return versions;
}

std::vector<cl_name_version> il_versions(const Profile& profile) {
  std::vector<cl_name_version> versions;
  for (unsigned minor = 0; minor <= kHighestSpirvMinorVersion && profile.has_extension("cl_khr_il_program"); ++minor)
    versions.push_back(name_version("SPIR-V", CL_MAKE_VERSION(1, minor, 0)));
  return versions;
}

std::string il_version_text(const Profile& profile) {
  std::string text;
  for (const cl_name_version& il : il_versions(profile))
    text += fmt::format("{}SPIR-V_1.{}", text.empty() ? "" : " ", CL_VERSION_MINOR(il.version));
  return text;
}

SpirvEnvironment spirv_of(const Profile& profile) {
  const auto has = [&](std::string_view name) { return profile.has_extension(name) || profile.has_feature(name); };
  return spirv_environment(has, SpirvSupport::whole);
}

// OpenCL 3.0 reports the highest version that has all of 1.2, and earlier ones the highest of all.
unsigned reported_language(const Profile& profile) {
  if (!profile.opencl_c_version.empty()) return version_in(profile.opencl_c_version, "OpenCL C");
  return profile.version < 300 ? std::ranges::max(profile.opencl_c_all_versions) : profile.default_opencl_c_version();
}

cl_device_atomic_capabilities atomic_capabilities(const Profile& profile) {
  const auto with = [&](std::string_view feature, cl_bitfield bit) { return profile.has_feature(feature) ? bit : 0; };
  return CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
         with("__opencl_c_atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL) |
         with("__opencl_c_atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST) |
         with("__opencl_c_atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE) |
         with("__opencl_c_atomic_scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES);
}

// A bit for each feature of the list that the profile has, from the lowest up.
cl_bitfield feature_bits(const Profile& profile, std::string_view prefix, std::initializer_list<const char*> names) {
  cl_bitfield bits = 0;
  for (const char* name : names | std::views::reverse)
    bits = bits << 1 | (profile.has_feature(fmt::format("__opencl_c_{}_{}", prefix, name)) ? 1 : 0);
  return bits;
}

cl_bitfield float_atomic_capabilities(const Profile& profile, unsigned type_bits) {
  constexpr unsigned kLocalShift = 16;
  const auto in = [&](const char* space) {
    // Loads and stores of float and double are part of OpenCL C 2.0.
    const bool is_core = type_bits == 32 || (type_bits == 64 && profile.has_extension("cl_khr_fp64"));
    return feature_bits(profile, fmt::format("ext_fp{}_{}_atomic", type_bits, space),
                        {"load_store", "add", "min_max"}) |
           (is_core ? 1 : 0);
  };
  return in("global") | in("local") << kLocalShift;
}

// A kernel may require any size; these are the ones that such a device is known to have.
std::vector<size_t> sub_group_sizes(const Profile& profile) {
  std::set<size_t> sizes(profile.other_sub_group_sizes.begin(), profile.other_sub_group_sizes.end());
  sizes.insert(profile.sub_group_size);
  return {sizes.begin(), sizes.end()};
}

void reply_with_limit(const Reply& reply, const Profile& profile, cl_device_info name) {
  const auto limit = std::ranges::find(limit_table(), name, &Limit::query);
  if (limit == limit_table().end()) unknown_query(name);
  const std::uint64_t value = profile.*limit->field;
  return limit->is_32_bit ? reply.with<cl_uint>(static_cast<cl_uint>(value)) : reply.with<cl_ulong>(value);
}

void answer(const Reply& reply, const Device& device, cl_device_info name) {
  const Profile& profile = device.profile();
  if (const VendorQuery* row = find_vendor_query(name)) return answer_vendor_query(reply, device, *row);
  if (!has_device_query(profile, name)) unknown_query(name);
  const bool has_half = profile.has_extension("cl_khr_fp16");
  const bool has_double = profile.has_extension("cl_khr_fp64");
  switch (name) {
    // Identity.
    case CL_DEVICE_TYPE: return reply.with<cl_device_type>(profile.type);
    case CL_DEVICE_NAME: return reply.with_text(profile.name);
    case CL_DEVICE_VENDOR: return reply.with_text(profile.vendor);
    case CL_DEVICE_PLATFORM: return reply.with<cl_platform_id>(handle_of(Platform::instance()));
    case CL_DEVICE_PROFILE: return reply.with_text("FULL_PROFILE");
    case CL_DEVICE_VERSION: return reply.with_text(version_text("OpenCL", profile.version, profile.device_version));
    case CL_DEVICE_NUMERIC_VERSION: return reply.with<cl_version>(packed_version(profile.version));
    case CL_DRIVER_VERSION:
      return reply.with_text(profile.driver_version.empty() ? DRIVER_VERSION : profile.driver_version);
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return reply.with_text("v0000-01-01-00");
    case CL_DEVICE_UUID_KHR: return reply.with<Uuid>(uuid_of(fmt::format("{} {}", device.index(), profile.name)));
    case CL_DRIVER_UUID_KHR: return reply.with<Uuid>(uuid_of("refcl " DRIVER_VERSION));
    case CL_DEVICE_LUID_VALID_KHR: return reply.with<cl_bool>(CL_FALSE);
    case CL_DEVICE_LUID_KHR: return reply.with<std::array<cl_uchar, CL_LUID_SIZE_KHR>>({});
    case CL_DEVICE_NODE_MASK_KHR: return reply.with<cl_uint>(0);
    case CL_DEVICE_REFERENCE_COUNT: return reply.with<cl_uint>(1);
    case CL_DEVICE_AVAILABLE: return reply.with<cl_bool>(CL_TRUE);

    // Language.
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE: return reply.with<cl_bool>(CL_TRUE);
    case CL_DEVICE_OPENCL_C_VERSION:
      return reply.with_text(version_text("OpenCL C", reported_language(profile), profile.opencl_c_version));
    case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR:
      return reply.with<cl_version>(packed_version(reported_language(profile)));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return reply.with_list<cl_name_version>(language_versions(profile));
    case CL_DEVICE_OPENCL_C_FEATURES: return reply_with_versions(reply, profile.opencl_c_features);
    case CL_DEVICE_IL_VERSION: return reply.with_text(il_version_text(profile));
    case CL_DEVICE_ILS_WITH_VERSION: return reply.with_list<cl_name_version>(il_versions(profile));
    case kSpirvInstructionSets: return reply.with_list<const char*>(spirv_of(profile).instruction_sets);
    case kSpirvExtensions: return reply.with_list<const char*>(spirv_of(profile).extensions);
    case kSpirvCapabilities: return reply.with_list<cl_uint>(spirv_of(profile).capabilities);
    case CL_DEVICE_EXTENSIONS: return reply_with_names(reply, profile.extensions);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return reply_with_versions(reply, profile.extensions);
    case CL_DEVICE_IMAGE_SUPPORT: return reply.with<cl_bool>(profile.has_feature("__opencl_c_images"));
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
      return reply.with<cl_bool>(profile.has_feature("__opencl_c_generic_address_space"));
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
      return reply.with<cl_bool>(profile.has_feature("__opencl_c_work_group_collective_functions"));
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
      return reply.with<cl_device_atomic_capabilities>(atomic_capabilities(profile));
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
      return reply.with<cl_device_atomic_capabilities>(atomic_capabilities(profile) | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                                       CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
    case kHalfAtomicCapabilities: return reply.with<cl_bitfield>(float_atomic_capabilities(profile, 16));
    case kSingleAtomicCapabilities: return reply.with<cl_bitfield>(float_atomic_capabilities(profile, 32));
    case kDoubleAtomicCapabilities: return reply.with<cl_bitfield>(float_atomic_capabilities(profile, 64));
    case kKernelClockCapabilities:
      return reply.with<cl_bitfield>(
          feature_bits(profile, "kernel_clock_scope", {"device", "work_group", "sub_group"}));
    case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
      return reply.with<cl_bitfield>(feature_bits(profile, "integer_dot_product_input", {"4x8bit_packed", "4x8bit"}));
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
      return reply.with<cl_device_integer_dot_product_acceleration_properties_khr>({});

    // Arithmetic.
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return reply.with<cl_device_fp_config>((kFullFloatingPoint | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) &
                                             ~(profile.flushes_denormals ? CL_FP_DENORM : 0));
    case CL_DEVICE_DOUBLE_FP_CONFIG: return reply.with<cl_device_fp_config>(has_double ? kFullFloatingPoint : 0);
    case CL_DEVICE_HALF_FP_CONFIG: return reply.with<cl_device_fp_config>(has_half ? kFullFloatingPoint : 0);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR: return reply.with<cl_uint>(profile.preferred_vector_widths.chars);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT: return reply.with<cl_uint>(profile.preferred_vector_widths.shorts);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT: return reply.with<cl_uint>(profile.preferred_vector_widths.ints);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG: return reply.with<cl_uint>(profile.preferred_vector_widths.longs);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
      return reply.with<cl_uint>(has_half ? profile.preferred_vector_widths.halves : 0);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT: return reply.with<cl_uint>(profile.preferred_vector_widths.floats);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
      return reply.with<cl_uint>(has_double ? profile.preferred_vector_widths.doubles : 0);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: return reply.with<cl_uint>(profile.native_vector_widths.chars);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT: return reply.with<cl_uint>(profile.native_vector_widths.shorts);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT: return reply.with<cl_uint>(profile.native_vector_widths.ints);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG: return reply.with<cl_uint>(profile.native_vector_widths.longs);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
      return reply.with<cl_uint>(has_half ? profile.native_vector_widths.halves : 0);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return reply.with<cl_uint>(profile.native_vector_widths.floats);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
      return reply.with<cl_uint>(has_double ? profile.native_vector_widths.doubles : 0);

    // Execution.
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return reply.with<cl_uint>(3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return reply.with_list<size_t>(profile.max_work_item_sizes);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return reply.with<size_t>(profile.sub_group_size);
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: return reply.with<cl_bool>(profile.non_uniform_work_group_support);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS: return reply.with<cl_uint>(static_cast<cl_uint>(profile.max_sub_groups()));
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
      return reply.with<cl_bool>(profile.has_extension("cl_khr_subgroups"));
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL: return reply.with_list<size_t>(sub_group_sizes(profile));
    case CL_DEVICE_EXECUTION_CAPABILITIES:
      return reply.with<cl_device_exec_capabilities>(CL_EXEC_KERNEL |
                                                     (profile.native_kernels ? CL_EXEC_NATIVE_KERNEL : 0));
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES: return reply.with<cl_command_queue_properties>(profile.queue_properties());
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return reply.with<size_t>(1);
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return reply.with<cl_bool>(CL_TRUE);

    // Memory.
    case CL_DEVICE_ADDRESS_BITS: return reply.with<cl_uint>(64);
    case CL_DEVICE_ENDIAN_LITTLE: return reply.with<cl_bool>(CL_TRUE);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return reply.with<cl_bool>(profile.host_unified_memory);
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return reply.with<cl_bool>(CL_FALSE);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return reply.with<cl_uint>(sizeof(cl_long16));
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return reply.with<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
    case CL_DEVICE_LOCAL_MEM_TYPE:
      return reply.with<cl_device_local_mem_type>(profile.type == CL_DEVICE_TYPE_CPU ? CL_GLOBAL : CL_LOCAL);
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return reply.with<size_t>(profile.max_global_variable_size);
    case CL_DEVICE_SVM_CAPABILITIES: return reply.with<cl_device_svm_capabilities>(profile.svm_capabilities);
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
      return reply.with<cl_bitfield>(profile.usm_capabilities[name - CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL]);
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return reply.with<cl_uint>(0);

    // Absent, in the way that appendix H prescribes: sub-devices, built-in kernels, pipes, device-side enqueue.
    case CL_DEVICE_PARENT_DEVICE: return reply.with<cl_device_id>(nullptr);
    case CL_DEVICE_PARTITION_PROPERTIES: return reply.with<cl_device_partition_property>(0);
    case CL_DEVICE_PARTITION_TYPE: return reply.with_list<cl_device_partition_property>({});
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return reply.with<cl_device_affinity_domain>(0);
    case CL_DEVICE_BUILT_IN_KERNELS: return reply.with_text("");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return reply.with_list<cl_name_version>({});
    case CL_DEVICE_PIPE_SUPPORT: return reply.with<cl_bool>(CL_FALSE);
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES: return reply.with<cl_device_device_enqueue_capabilities>(0);
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES: return reply.with<cl_command_queue_properties>(0);
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS: return reply.with<cl_uint>(0);

    default: return reply_with_limit(reply, profile, name);
  }
}

}  // namespace

cl_int clGetDeviceInfo(cl_device_id handle, cl_device_info name, size_t size, void* value, size_t* size_ret) {
  return call(__func__, [&] { answer(Reply(name, size, value, size_ret), resolve_device(handle), name); });
}
