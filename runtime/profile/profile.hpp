// A device described as data.
#pragma once

#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace refcl {

inline constexpr std::uint64_t kMaxWorkGroupSize = 1024;
inline constexpr std::uint64_t kMaxSubGroupSize = 128;
inline constexpr std::uint64_t kMaxVectorWidth = 64;

inline std::size_t sub_groups_in(std::size_t work_items, std::size_t sub_group_size) {
  return work_items / sub_group_size + (work_items % sub_group_size != 0 ? 1 : 0);
}

using VendorAnswer = std::variant<std::uint64_t, std::string>;

struct VectorWidths {
  unsigned chars, shorts, ints, longs, halves, floats, doubles;
};

// The kinds of unified shared memory, in the order of their CL_DEVICE_..._MEM_CAPABILITIES_INTEL queries.
enum UsmSupport : std::size_t { kHostUsm, kDeviceUsm, kSingleDeviceSharedUsm, kCrossDeviceSharedUsm, kSystemUsm };

// Each field has the meaning and unit of the CL_DEVICE_ query of its name.
struct Profile {
  cl_device_type type = 0;
  unsigned version = 300;  // as __OPENCL_VERSION__
  std::string name;
  std::string vendor;
  std::string platform_name;
  std::string platform_vendor;
  // Whole version strings. Where one is empty, refcl gives its own.
  std::string platform_version;
  std::string device_version;
  std::string opencl_c_version;
  std::string driver_version;
  VectorWidths preferred_vector_widths = {};
  VectorWidths native_vector_widths = {};
  std::array<std::size_t, 3> max_work_item_sizes = {};
  unsigned sub_group_size = 0;
  std::vector<unsigned> other_sub_group_sizes;  // that such a device might have; the random schedule tries them
  bool lock_step = false;                       // the work-items of a sub-group advance together, as a warp's do
  bool flushes_denormals = false;               // of `float`
  bool host_unified_memory = true;
  bool non_uniform_work_group_support = true;
  bool out_of_order_queues = true;
  bool native_kernels = true;
  bool fits_to_host = true;  // see fit_to_host; a profile that gives its own global_mem_size does not
  cl_device_svm_capabilities svm_capabilities = 0;
  std::array<cl_bitfield, kSystemUsm + 1> usm_capabilities = {};  // by UsmSupport
  std::vector<unsigned> opencl_c_all_versions;                    // as __OPENCL_C_VERSION__
  std::vector<std::string> extensions;
  std::vector<std::string> opencl_c_features;
  std::optional<std::vector<cl_image_format>> image_formats;  // if not all that refcl has
  std::map<std::string, std::string> macros;                  // predefined in every program
  std::vector<std::string> build_options;                 // accepted and ignored; as compiler::Device::ignored_options
  std::map<cl_device_info, VendorAnswer> vendor_queries;  // those of vendor_queries.hpp that are stored

  // The fields of limit_table().
  std::uint64_t vendor_id = 0;
  std::uint64_t max_compute_units = 0;  // 0 stands for the number of threads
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
  bool has_system_svm() const { return (svm_capabilities & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0; }
  unsigned default_opencl_c_version() const;  // the highest 1.x, or 0
  cl_command_queue_properties queue_properties() const {
    return CL_QUEUE_PROFILING_ENABLE | (out_of_order_queues ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
  }
  std::size_t base_alignment() const { return mem_base_addr_align / 8; }  // in bytes
  std::size_t max_sub_groups() const {
    return has_feature("__opencl_c_subgroups") ? sub_groups_in(max_work_group_size, sub_group_size) : 0;
  }
};

// The number in a version string that starts with `what` ("OpenCL" or "OpenCL C"), as __OPENCL_VERSION__; else 0.
unsigned version_in(std::string_view text, std::string_view what);

// A number that a profile's key gives and a device query returns.
struct Limit {
  std::string_view key;
  cl_device_info query;
  bool is_32_bit;
  std::uint64_t Profile::* field;
  std::uint64_t least;
  std::uint64_t most;
};

std::span<const Limit> limit_table();

// Takes away what cannot be had without something that the profile lacks, such as image limits without images.
void make_consistent(Profile& profile);

// Applications size their work by the memory that a device reports, so it reports at most half of the host's.
void fit_to_host(Profile& profile, std::uint64_t host_memory);

}  // namespace refcl
