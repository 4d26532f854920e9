// How much of the machine this process may use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace refcl {

struct CgroupLimits {
  std::optional<unsigned> cpus;
  std::optional<std::uint64_t> memory;
};

// The tightest limits on the way from the process's cgroups to their roots, in version 1 or 2. `root` stands for /.
CgroupLimits read_cgroup_limits(const std::string& root = "");

struct HostShare {
  unsigned cpus;
  std::uint64_t memory;
};

// The CPUs that affinity and the cgroup's quota allow, and the memory that the machine and the cgroup allow.
HostShare host_share();

}  // namespace refcl
