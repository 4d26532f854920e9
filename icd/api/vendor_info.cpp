#include "icd/api/vendor_info.hpp"

#include <array>

namespace refcl::api {
namespace {

// AMD's cl_device_topology_amd, which Khronos's headers do not have.
struct Topology {
  cl_uint type = 1;  // PCI Express
  std::array<cl_uchar, 17> unused = {};
  cl_uchar bus = 0;
  cl_uchar device = 0;
  cl_uchar function = 0;
};

void answer_computed(const Reply& reply, const Device& device, cl_device_info name) {
  const Profile& profile = device.profile();
  const auto bus = static_cast<cl_uchar>(device.index() + 1);  // applications tell cards apart by it
  const size_t free_kibibytes = device.free_memory() / 1024;
  switch (name) {
    case CL_DEVICE_WARP_SIZE_NV:
    case CL_DEVICE_WAVEFRONT_WIDTH_AMD: return reply.with<cl_uint>(profile.sub_group_size);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD:
    case CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD: return reply.with<size_t>(profile.max_work_group_size);
    case CL_DEVICE_GLOBAL_FREE_MEMORY_AMD:  // in all, and in the largest block
      return reply.with<std::array<size_t, 2>>({free_kibibytes, free_kibibytes});
    case CL_DEVICE_TOPOLOGY_AMD: return reply.with<Topology>({.bus = bus});
    case CL_DEVICE_PCI_BUS_ID_NV: return reply.with<cl_uint>(bus);
    case CL_DEVICE_PCI_SLOT_ID_NV:
    case CL_DEVICE_PCI_DOMAIN_ID_NV:
    case CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD:
    case CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_AMD: return reply.with<cl_uint>(0);
    case CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD: return reply.with<cl_bool>(CL_FALSE);
    case CL_DEVICE_PROFILING_TIMER_OFFSET_AMD: return reply.with<cl_ulong>(0);  // as ROCm answers
    default: unknown_query(name);
  }
}

}  // namespace

void answer_vendor_query(const Reply& reply, const Device& device, const VendorQuery& row) {
  using enum VendorQuery::Answer;
  const Profile& profile = device.profile();
  if (!profile.has_extension(row.extension)) unknown_query(row.query);
  if (row.answer == computed) return answer_computed(reply, device, row.query);
  const auto stored = profile.vendor_queries.find(row.query);
  require(stored != profile.vendor_queries.end(), CL_INVALID_VALUE, "the profile's vendor_queries has no {}", row.name);
  if (row.answer == stored_text) return reply.with_text(std::get<std::string>(stored->second));
  const std::uint64_t value = std::get<std::uint64_t>(stored->second);
  return row.answer == stored_32_bit ? reply.with<cl_uint>(static_cast<cl_uint>(value)) : reply.with<cl_ulong>(value);
}

}  // namespace refcl::api
