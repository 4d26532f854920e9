#include "runtime/profile/vendor_queries.hpp"

#include <algorithm>
#include <array>

namespace refcl {
namespace {

constexpr std::string_view kAmd = "cl_amd_device_attribute_query";
constexpr std::string_view kIntel = "cl_intel_device_attribute_query";
constexpr std::string_view kNvidia = "cl_nv_device_attribute_query";

// A profile's build_options has the options of the last but one, and Clang has the pragma of the last.
constexpr auto kExtensions =
    std::to_array<std::string_view>({kAmd, kIntel, kNvidia, "cl_nv_compiler_options", "cl_nv_pragma_unroll"});

#define QUERY(name, extension, answer) \
  VendorQuery { "CL_DEVICE_" #name, CL_DEVICE_##name, extension, VendorQuery::Answer::answer }
constexpr std::array kQueries{
    QUERY(COMPUTE_CAPABILITY_MAJOR_NV, kNvidia, stored_32_bit),
    QUERY(COMPUTE_CAPABILITY_MINOR_NV, kNvidia, stored_32_bit),
    QUERY(REGISTERS_PER_BLOCK_NV, kNvidia, stored_32_bit),
    QUERY(GPU_OVERLAP_NV, kNvidia, stored_32_bit),
    QUERY(KERNEL_EXEC_TIMEOUT_NV, kNvidia, stored_32_bit),
    QUERY(INTEGRATED_MEMORY_NV, kNvidia, stored_32_bit),
    QUERY(ATTRIBUTE_ASYNC_ENGINE_COUNT_NV, kNvidia, stored_32_bit),
    QUERY(WARP_SIZE_NV, kNvidia, computed),
    QUERY(PCI_BUS_ID_NV, kNvidia, computed),
    QUERY(PCI_SLOT_ID_NV, kNvidia, computed),
    QUERY(PCI_DOMAIN_ID_NV, kNvidia, computed),
    QUERY(BOARD_NAME_AMD, kAmd, stored_text),
    QUERY(PCIE_ID_AMD, kAmd, stored_32_bit),
    QUERY(GFXIP_MAJOR_AMD, kAmd, stored_32_bit),
    QUERY(GFXIP_MINOR_AMD, kAmd, stored_32_bit),
    QUERY(SIMD_PER_COMPUTE_UNIT_AMD, kAmd, stored_32_bit),
    QUERY(SIMD_WIDTH_AMD, kAmd, stored_32_bit),
    QUERY(SIMD_INSTRUCTION_WIDTH_AMD, kAmd, stored_32_bit),
    QUERY(GLOBAL_MEM_CHANNELS_AMD, kAmd, stored_32_bit),
    QUERY(GLOBAL_MEM_CHANNEL_BANKS_AMD, kAmd, stored_32_bit),
    QUERY(GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD, kAmd, stored_32_bit),
    QUERY(LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD, kAmd, stored_32_bit),
    QUERY(LOCAL_MEM_BANKS_AMD, kAmd, stored_32_bit),
    QUERY(AVAILABLE_ASYNC_QUEUES_AMD, kAmd, stored_32_bit),
    QUERY(PREFERRED_CONSTANT_BUFFER_SIZE_AMD, kAmd, stored_64_bit),
    QUERY(WAVEFRONT_WIDTH_AMD, kAmd, computed),
    QUERY(PREFERRED_WORK_GROUP_SIZE_AMD, kAmd, computed),
    QUERY(MAX_WORK_GROUP_SIZE_AMD, kAmd, computed),
    QUERY(GLOBAL_FREE_MEMORY_AMD, kAmd, computed),
    QUERY(TOPOLOGY_AMD, kAmd, computed),
    QUERY(PROFILING_TIMER_OFFSET_AMD, kAmd, computed),
    QUERY(THREAD_TRACE_SUPPORTED_AMD, kAmd, computed),
    QUERY(MAX_REAL_TIME_COMPUTE_QUEUES_AMD, kAmd, computed),
    QUERY(MAX_REAL_TIME_COMPUTE_UNITS_AMD, kAmd, computed),
    QUERY(IP_VERSION_INTEL, kIntel, stored_32_bit),
    QUERY(ID_INTEL, kIntel, stored_32_bit),
    QUERY(NUM_SLICES_INTEL, kIntel, stored_32_bit),
    QUERY(NUM_SUB_SLICES_PER_SLICE_INTEL, kIntel, stored_32_bit),
    QUERY(NUM_EUS_PER_SUB_SLICE_INTEL, kIntel, stored_32_bit),
    QUERY(NUM_THREADS_PER_EU_INTEL, kIntel, stored_32_bit),
    QUERY(FEATURE_CAPABILITIES_INTEL, kIntel, stored_64_bit),
};
#undef QUERY

}  // namespace

std::span<const VendorQuery> vendor_query_table() { return kQueries; }

const VendorQuery* find_vendor_query(cl_device_info query) {
  const auto* found = std::ranges::find(kQueries, query, &VendorQuery::query);
  return found != kQueries.end() ? found : nullptr;
}

std::span<const std::string_view> vendor_extensions() { return kExtensions; }

}  // namespace refcl
