// refcl-demo: an ordinary OpenCL application. It filters a picture, shows when each command ran, checks the
// result against the host's, and saves it.
#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string_view>

#include "examples/demo/pipeline.hpp"
#include "examples/demo/reference.hpp"

namespace demo {
namespace {

constexpr const char* kUsage = R"(usage: refcl-demo [OUTPUT.png]
Filters a picture on refcl, checks it and saves it, by default as refcl-demo.png.

Example:
  refcl run -- refcl-demo glow.png
)";

cl::Device find_refcl() {
  cl_uint count = 0;
  std::vector<cl::Platform> platforms;
  if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count > 0) cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    if (platform.getInfo<CL_PLATFORM_NAME>() != "refcl") continue;
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    if (!devices.empty()) return devices.front();
  }
  throw std::runtime_error("the OpenCL loader offers no refcl device; try: refcl run -- refcl-demo");
}

void print_timeline(std::vector<Stage>& stages) {
  constexpr cl_ulong kColumns = 40;
  std::vector<Interval> intervals(stages.size());
  std::ranges::transform(stages, intervals.begin(), [](Stage& stage) { return stage.interval.get(); });
  const cl_ulong origin = intervals.front().start;
  const cl_ulong length = intervals.back().end - origin + 1;

  std::printf("\n  queue  command   start ms  took ms\n");
  for (size_t i = 0; i < stages.size(); ++i) {
    const auto [start, end] = intervals[i];
    const cl_ulong first = (start - origin) * kColumns / length;
    const cl_ulong last = (end - origin) * kColumns / length;
    const std::string bar = std::string(first, ' ') + std::string(last - first + 1, '#');
    std::printf("  %5d  %-8s  %8.2f  %7.2f  %s\n", stages[i].queue, stages[i].name.c_str(),
                static_cast<double>(start - origin) / 1e6, static_cast<double>(end - start) / 1e6, bar.c_str());
  }
}

void check(const Run& run) {
  const auto wrong = std::ranges::mismatch(run.output, filter_on_host(run.input)).in1;
  if (wrong != run.output.end()) {
    const auto index = wrong - run.output.begin();
    throw std::runtime_error("pixel (" + std::to_string(index % kWidth) + ", " + std::to_string(index / kWidth) +
                             ") differs from the host's result");
  }
  std::printf("\nAll %zu pixels match the host's result.\n", run.output.size());
}

void run_demo(const char* path) {
  const cl::Device device = find_refcl();
  std::printf("Filtering a %d x %d picture on %s (%s)\n", kWidth, kHeight, device.getInfo<CL_DEVICE_NAME>().c_str(),
              device.getInfo<CL_DEVICE_VERSION>().c_str());
  Run run = filter_on_device(device);
  print_timeline(run.stages);
  check(run);
  write_png(run.output, path);
  std::printf("Wrote %s\n", path);
}

}  // namespace
}  // namespace demo

int main(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    const bool is_asked = argv[1] == std::string_view("--help");
    std::fputs(demo::kUsage, is_asked ? stdout : stderr);
    return is_asked ? 0 : 2;
  }
  try {
    demo::run_demo(argc == 2 ? argv[1] : "refcl-demo.png");
    return 0;
  } catch (const cl::BuildError& error) {
    for (const auto& [device, log] : error.getBuildLog()) std::fprintf(stderr, "refcl-demo: %s\n", log.c_str());
  } catch (const cl::Error& error) {
    std::fprintf(stderr, "refcl-demo: %s failed with error %d\n", error.what(), error.err());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "refcl-demo: %s\n", error.what());
  }
  return 1;
}
