// A device described as data.
#pragma once

#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace refcl {

// Each field has the meaning and unit of the CL_DEVICE_ query of its name.
struct Profile {
  cl_device_type type = 0;
  std::string name;
  std::string vendor;
  std::array<std::size_t, 3> max_work_item_sizes = {};
  unsigned sub_group_size = 0;
  bool host_unified_memory = true;
  cl_device_svm_capabilities svm_capabilities = 0;
  std::vector<unsigned> opencl_c_all_versions;  // as __OPENCL_C_VERSION__
  std::vector<std::string> extensions;
  std::vector<std::string> opencl_c_features;

  // The fields of limit_table().
  std::uint64_t vendor_id = 0;
  std::uint64_t max_clock_frequency = 0;
  std::uint64_t max_work_group_size = 0;
  std::uint64_t global_mem_size = 0;
  std::uint64_t max_mem_alloc_size = 0;
  std::uint64_t global_mem_cache_size = 0;
  std::uint64_t global_mem_cacheline_size = 0;
  std::uint64_t mem_base_addr_align = 0;
  std::uint64_t local_mem_size = 0;
  std::uint64_t max_constant_buffer_size = 0;
  std::uint64_t max_constant_args = 0;
  std::uint64_t max_global_variable_size = 0;
  std::uint64_t max_parameter_size = 0;
  std::uint64_t printf_buffer_size = 0;
  std::uint64_t max_read_image_args = 0;
  std::uint64_t max_write_image_args = 0;
  std::uint64_t max_read_write_image_args = 0;
  std::uint64_t max_samplers = 0;
  std::uint64_t image2d_max_width = 0;
  std::uint64_t image2d_max_height = 0;
  std::uint64_t image3d_max_width = 0;
  std::uint64_t image3d_max_height = 0;
  std::uint64_t image3d_max_depth = 0;
  std::uint64_t image_max_array_size = 0;
  std::uint64_t image_max_buffer_size = 0;
  std::uint64_t image_pitch_alignment = 0;
  std::uint64_t image_base_address_alignment = 0;

  bool has_extension(std::string_view extension) const;
  bool has_feature(std::string_view feature) const;
  std::size_t base_alignment() const { return mem_base_addr_align / 8; }  // in bytes
  std::size_t sub_groups_in(std::size_t work_items) const { return (work_items + sub_group_size - 1) / sub_group_size; }
  std::size_t max_sub_groups() const {
    return has_feature("__opencl_c_subgroups") ? sub_groups_in(max_work_group_size) : 0;
  }
};

// A number that a profile's key gives and a device query returns.
struct Limit {
  std::string_view key;
  cl_device_info query;
  bool is_32_bit;
  std::uint64_t Profile::* field;
};

std::span<const Limit> limit_table();

// `cpu` or `gpu`.
Profile built_in_profile(std::string_view name);

// Applications size their work by the memory that a device reports, so it reports at most half of the host's.
void fit_to_host(Profile& profile, std::uint64_t host_memory);

}  // namespace refcl
