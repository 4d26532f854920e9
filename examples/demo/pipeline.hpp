// The filter on an OpenCL device, as a graph of commands on two queues:
//
//   queue 1   upload --+-- dim ---------------+-- compose -- download
//               ^      |                      |
//   queue 2     |      +-- outline -- blur ---+
//               |
//   host      paints the input, then completes a user event
#pragma once

#include <CL/opencl.hpp>
#include <future>
#include <string>
#include <vector>

#include "examples/demo/picture.hpp"

namespace demo {

// When a command ran, on the device's clock, in nanoseconds.
struct Interval {
  cl_ulong start;
  cl_ulong end;
};

struct Stage {
  std::string name;
  int queue;
  std::future<Interval> interval;  // from the command's completion callback
};

struct Run {
  Picture input = Picture(kWidth * kHeight);
  Picture output = Picture(kWidth * kHeight);
  std::vector<Stage> stages;
};

Run filter_on_device(const cl::Device& device);

}  // namespace demo
