// `refcl replay --time`: how long each kernel took, by the driver's own profiling.
#pragma once

#include <CL/cl.h>

#include <map>
#include <string>
#include <vector>

namespace refcl::oracle {

class KernelTimes {
 public:
  // The event is complete, and of a queue that profiles. Throws trace::Obstacle.
  void add(const std::string& kernel, cl_event launch);

  // With the costliest kernel first.
  std::string table() const;

 private:
  std::map<std::string, std::vector<cl_ulong>> nanoseconds_;
};

}  // namespace refcl::oracle
