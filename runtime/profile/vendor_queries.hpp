// The vendors' extensions that only describe a card. A profile has one only if it lists it, so they are not in
// support/extensions.cpp, whose rows `cpu` has.
#pragma once

#include <CL/cl_ext.h>

#include <span>
#include <string_view>

// NVIDIA's driver answers these, but Khronos's headers do not name them.
#ifndef CL_DEVICE_PCI_BUS_ID_NV
#define CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV 0x4007
#define CL_DEVICE_PCI_BUS_ID_NV 0x4008
#define CL_DEVICE_PCI_SLOT_ID_NV 0x4009
#define CL_DEVICE_PCI_DOMAIN_ID_NV 0x400A
#endif
// Likewise AMD's.
#ifndef CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD
#define CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD 0x404D
#define CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_AMD 0x404E
#endif

namespace refcl {

struct VendorQuery {
  enum class Answer {
    stored_32_bit,
    stored_64_bit,
    stored_text,
    computed,  // it must agree with the rest of the device, so icd/api/vendor_info.cpp works it out
  };

  std::string_view name;
  cl_device_info query;
  std::string_view extension;
  Answer answer;
};

std::span<const VendorQuery> vendor_query_table();

// Null if there is none.
const VendorQuery* find_vendor_query(cl_device_info query);

std::span<const std::string_view> vendor_extensions();

}  // namespace refcl
