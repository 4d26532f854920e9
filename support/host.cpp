#include "support/host.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

namespace refcl {
namespace {

template <class T>
void tighten(std::optional<T>& limit, T value) {
  limit = std::min(limit.value_or(value), value);
}

// "No limit" is written as `max` or -1, so it is no positive number.
std::optional<std::uint64_t> next_limit(std::istream& file) {
  std::int64_t value = 0;
  if (file >> value && value > 0) return value;
  return std::nullopt;
}

void read_quota(std::istream& quota_file, std::istream& period_file, CgroupLimits& limits) {
  const auto quota = next_limit(quota_file);
  const auto period = next_limit(period_file);
  if (quota && period) tighten(limits.cpus, static_cast<unsigned>((*quota + *period - 1) / *period));
}

void read_folder(const std::string& folder, CgroupLimits& limits) {
  std::ifstream both(folder + "/cpu.max");
  read_quota(both, both, limits);
  std::ifstream quota(folder + "/cpu.cfs_quota_us");
  std::ifstream period(folder + "/cpu.cfs_period_us");
  read_quota(quota, period, limits);
  for (const char* name : {"/memory.max", "/memory.limit_in_bytes"}) {
    std::ifstream file(folder + name);
    if (const auto bytes = next_limit(file)) tighten(limits.memory, *bytes);
  }
}

unsigned cpus_by_affinity() {
  cpu_set_t set;
  if (sched_getaffinity(0, sizeof set, &set) == 0) return static_cast<unsigned>(CPU_COUNT(&set));
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

CgroupLimits read_cgroup_limits(const std::string& root) {
  CgroupLimits limits;
  std::ifstream groups(root + "/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path)) {
    if (!controllers.empty() && controllers != "memory" && controllers.find("cpu") == std::string::npos) continue;
    // A container sees its own group at the mount point, whatever the path says, so the walk ends there.
    std::string mount = root + "/sys/fs/cgroup/";
    mount += controllers;
    for (std::size_t end = path.size(); end != std::string::npos; end = path.rfind('/')) {
      path.resize(end);
      read_folder(mount + path, limits);
    }
  }
  return limits;
}

HostShare host_share() {
  CgroupLimits limits = read_cgroup_limits();
  tighten(limits.cpus, cpus_by_affinity());
  tighten(limits.memory, static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
  return {*limits.cpus, *limits.memory};
}

}  // namespace refcl
