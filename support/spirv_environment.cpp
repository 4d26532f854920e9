// The OpenCL SPIR-V Environment Specification, "Required Capabilities" and "OpenCL Extensions".
#include "support/spirv_environment.hpp"

#include <algorithm>
#include <spirv/unified1/spirv.hpp11>

namespace refcl {
namespace {

using enum spv::Capability;

template <class Item>
struct Row {
  Item item;
  std::string_view needs = {};  // an item with several rows needs what one of them does
  SpirvSupport support = SpirvSupport::whole;
};

constexpr std::string_view kImages = "__opencl_c_images";
constexpr std::string_view kSubGroups = "__opencl_c_subgroups";
constexpr std::string_view kGroupFunctions = "__opencl_c_work_group_collective_functions";
constexpr auto kGlobalVariableDecorations = static_cast<spv::Capability>(6146);
constexpr auto kCacheControls = static_cast<spv::Capability>(6441);  // newer than Debian's headers

constexpr Row<const char*> kInstructionSets[] = {
    {"OpenCL.std"},
    {"OpenCL.DebugInfo.100"},
    {"NonSemantic.Shader.DebugInfo.100"},
    {"NonSemantic.Shader.DebugInfo.200"},
    {"SPIRV.debug", {}, SpirvSupport::partial},
};

// Those with a second, partial row are used by DPC++ whatever the device lists.
constexpr Row<const char*> kExtensions[] = {
    {"SPV_EXT_optnone"},
    {"SPV_EXT_relaxed_printf_string_address_space"},
    {"SPV_EXT_shader_atomic_float16_add", "__opencl_c_ext_fp16_global_atomic_add"},
    {"SPV_EXT_shader_atomic_float_add", "cl_ext_float_atomics"},
    {"SPV_EXT_shader_atomic_float_min_max", "cl_ext_float_atomics"},
    {"SPV_INTEL_arbitrary_precision_integers", {}, SpirvSupport::partial},
    {"SPV_INTEL_cache_controls", {}, SpirvSupport::partial},
    {"SPV_INTEL_fp_fast_math_mode"},
    {"SPV_INTEL_global_variable_decorations", {}, SpirvSupport::partial},
    {"SPV_INTEL_long_composites"},
    {"SPV_INTEL_memory_access_aliasing"},
    {"SPV_INTEL_optnone"},
    {"SPV_INTEL_subgroups", "cl_intel_subgroups"},
    {"SPV_INTEL_subgroups", kSubGroups, SpirvSupport::partial},
    {"SPV_INTEL_unstructured_loop_controls"},
    {"SPV_KHR_bit_instructions", "cl_khr_extended_bit_ops"},
    {"SPV_KHR_bit_instructions", {}, SpirvSupport::partial},
    {"SPV_KHR_expect_assume", "cl_khr_expect_assume"},
    {"SPV_KHR_expect_assume", {}, SpirvSupport::partial},
    {"SPV_KHR_integer_dot_product", "cl_khr_integer_dot_product"},
    {"SPV_KHR_linkonce_odr", "cl_khr_spirv_linkonce_odr"},
    {"SPV_KHR_linkonce_odr", {}, SpirvSupport::partial},
    {"SPV_KHR_no_integer_wrap_decoration", "cl_khr_spirv_no_integer_wrap_decoration"},
    {"SPV_KHR_non_semantic_info"},
    {"SPV_KHR_shader_clock", "cl_khr_kernel_clock"},
    {"SPV_KHR_subgroup_rotate", "cl_khr_subgroup_rotate"},
    {"SPV_KHR_uniform_group_instructions", kGroupFunctions},
};

constexpr Row<spv::Capability> kCapabilities[] = {
    {Addresses},
    {Linkage},
    {Kernel},
    {Vector16},
    {Float16Buffer},
    {Float16, "cl_khr_fp16"},
    {Float64, "cl_khr_fp64"},
    {Int8},
    {Int16},
    {Int64},
    {Int64Atomics, "cl_khr_int64_base_atomics"},
    {GenericPointer, "__opencl_c_generic_address_space"},
    {ImageBasic, kImages},
    {LiteralSampler, kImages},
    {Sampled1D, kImages},
    {Image1D, kImages},
    {SampledBuffer, kImages},
    {ImageBuffer, kImages},
    {ImageReadWrite, "__opencl_c_read_write_images"},
    {Groups, kSubGroups},
    {Groups, kGroupFunctions},
    {SubgroupDispatch, kSubGroups},
    {GroupNonUniform, kSubGroups},
    {GroupNonUniformVote, "cl_khr_subgroup_non_uniform_vote"},
    {GroupNonUniformArithmetic, "cl_khr_subgroup_non_uniform_arithmetic"},
    {GroupNonUniformBallot, "cl_khr_subgroup_ballot"},
    {GroupNonUniformShuffle, "cl_khr_subgroup_shuffle"},
    {GroupNonUniformShuffleRelative, "cl_khr_subgroup_shuffle_relative"},
    {GroupNonUniformClustered, "cl_khr_subgroup_clustered_reduce"},
    {GroupNonUniformRotateKHR, "cl_khr_subgroup_rotate"},
    {GroupUniformArithmeticKHR, kGroupFunctions},
    {SubgroupShuffleINTEL, "cl_intel_subgroups"},
    {SubgroupShuffleINTEL, kSubGroups, SpirvSupport::partial},
    {SubgroupBufferBlockIOINTEL, "cl_intel_subgroups"},
    {SubgroupBufferBlockIOINTEL, kSubGroups, SpirvSupport::partial},
    {SubgroupImageBlockIOINTEL, "cl_intel_subgroups"},
    {AtomicFloat16AddEXT, "__opencl_c_ext_fp16_global_atomic_add"},
    {AtomicFloat32AddEXT, "__opencl_c_ext_fp32_global_atomic_add"},
    {AtomicFloat64AddEXT, "__opencl_c_ext_fp64_global_atomic_add"},
    {AtomicFloat16MinMaxEXT, "__opencl_c_ext_fp16_global_atomic_min_max"},
    {AtomicFloat32MinMaxEXT, "__opencl_c_ext_fp32_global_atomic_min_max"},
    {AtomicFloat64MinMaxEXT, "__opencl_c_ext_fp64_global_atomic_min_max"},
    {BitInstructions, "cl_khr_extended_bit_ops"},
    {BitInstructions, {}, SpirvSupport::partial},
    {DotProductKHR, "cl_khr_integer_dot_product"},
    {DotProductInput4x8BitKHR, "__opencl_c_integer_dot_product_input_4x8bit"},
    {DotProductInput4x8BitPackedKHR, "cl_khr_integer_dot_product"},
    {ShaderClockKHR, "cl_khr_kernel_clock"},
    {ExpectAssumeKHR, "cl_khr_expect_assume"},
    {ExpectAssumeKHR, {}, SpirvSupport::partial},
    {FPFastMathModeINTEL},
    {LongConstantCompositeINTEL},
    {MemoryAccessAliasingINTEL},
    {OptNoneINTEL},
    {UnstructuredLoopControlsINTEL},
    {ArbitraryPrecisionIntegersINTEL, {}, SpirvSupport::partial},
    {kGlobalVariableDecorations, {}, SpirvSupport::partial},
    {kCacheControls, {}, SpirvSupport::partial},
};

}  // namespace

SpirvEnvironment spirv_environment(const std::function<bool(std::string_view)>& has, SpirvSupport support) {
  const auto collect = [&]<class Item>(const auto& rows, std::vector<Item>& items) {
    for (const auto& row : rows) {
      if (row.support <= support && (row.needs.empty() || has(row.needs))) items.push_back(static_cast<Item>(row.item));
    }
    items.erase(std::ranges::unique(items).begin(), items.end());
  };
  SpirvEnvironment environment;
  collect(kInstructionSets, environment.instruction_sets);
  collect(kExtensions, environment.extensions);
  collect(kCapabilities, environment.capabilities);
  return environment;
}

}  // namespace refcl
