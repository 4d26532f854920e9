#include "oracle/replay/kernel_times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "oracle/replay/replay_device.hpp"
#include "support/findings/demangle.hpp"
#include "support/words.hpp"

namespace refcl::oracle {
namespace {

cl_ulong total_of(const std::vector<cl_ulong>& times) { return std::reduce(times.begin(), times.end()); }

double in_milliseconds(cl_ulong nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }

std::string row(std::vector<cl_ulong> times, std::string_view name) {
  std::ranges::sort(times);
  const cl_ulong median = std::midpoint(times[(times.size() - 1) / 2], times[times.size() / 2]);
  return fmt::format("{:>8}  {:>12.3f}  {:>12.3f}  {:>12.3f}  {}\n", times.size(), in_milliseconds(total_of(times)),
                     in_milliseconds(median), in_milliseconds(times.back()), printable(name));
}

}  // namespace

void KernelTimes::add(const std::string& kernel, cl_event launch) {
  cl_ulong start = 0;
  cl_ulong end = 0;
  REFCL_CALL(clGetEventProfilingInfo, launch, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
  REFCL_CALL(clGetEventProfilingInfo, launch, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
  if (end < start) throw trace::Obstacle("the driver says that it ended before it started");
  nanoseconds_[kernel].push_back(end - start);
}

std::string KernelTimes::table() const {
  if (nanoseconds_.empty()) return "";
  std::multimap<cl_ulong, std::string, std::greater<>> rows;
  std::vector<cl_ulong> all;
  for (const auto& [kernel, times] : nanoseconds_) {
    rows.emplace(total_of(times), row(times, check::with_demangled_names(kernel)));
    all.insert(all.end(), times.begin(), times.end());
  }
  std::string text = "launches      total ms     median ms    longest ms  kernel\n";
  for (const auto& [total, line] : rows) text += line;
  return text + row(all, "(all)");
}

}  // namespace refcl::oracle
