// What a generated program may use and rely on.
#pragma once

#include <algorithm>
#include <string_view>

#include "oracle/trace/model.hpp"

namespace refcl::fuzz {

struct Target {
  // For refcl's own tests: all features and no limits, and programs that rely on its one result for each operation.
  static Target of_refcl() { return {.is_portable = false}; }

  // An extension, or a feature of OpenCL C such as __opencl_c_images.
  bool offers(std::string_view name) const { return !is_portable || std::ranges::count(features, name) != 0; }
  bool has_c2_functions() const { return language != "CL1.2"; }

  bool is_portable = true;  // programs rely on nothing that the specification leaves open
  bool is_bounded = false;  // no loop waits for another work-item

  trace::Device device = {};
  bool is_gpu = false;
  std::string obstacle = {};  // why its kernels cannot be judged, if they cannot
  std::string language = "CL3.0";
  std::vector<std::string> features = {};
  bool is_full_profile = true;
  bool has_wide_addresses = true;
  bool has_non_uniform_groups = true;
  bool has_out_of_order_queues = true;
  bool has_native_kernels = true;

  std::uint64_t max_group_size = UINT64_MAX;
  trace::Sizes max_item_sizes = {UINT64_MAX, UINT64_MAX, UINT64_MAX};
  std::uint64_t local_bytes = UINT64_MAX;
  std::uint64_t constant_bytes = UINT64_MAX;
  std::uint64_t constant_arguments = UINT64_MAX;
  std::uint64_t parameter_bytes = UINT64_MAX;

  REFCL_TRACE_FIELDS(device, is_gpu, obstacle, language, features, is_full_profile, has_wide_addresses,
                     has_non_uniform_groups, has_out_of_order_queues, has_native_kernels, max_group_size,
                     max_item_sizes, local_bytes, constant_bytes, constant_arguments, parameter_bytes)
};

}  // namespace refcl::fuzz
