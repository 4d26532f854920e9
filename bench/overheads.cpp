// The measures that are too short to take from Python, on the only driver that the loader offers.
//
//   refcl-overheads LATENCY SECONDS       repeats one step for that long and prints its median time in seconds
//   refcl-overheads one_kernel            builds and runs one kernel and prints the process's peak memory in bytes
//   refcl-overheads GROWTH SIZE SECONDS   repeats work of that size, and prints its median time and the peak memory
#include <atomic>
#include <fstream>
#include <map>
#include <thread>
#include <vector>

#include "bench/counters.hpp"
#include "bench/growth.hpp"

namespace refcl::bench {
namespace {

constexpr int kBatch = 1000;

// getrusage would include the peak of the process that started this one.
double peak_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024;
  }
  fail("/proc/self/status has no VmHWM");
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void launch_and_wait(Counters& counters) {
  counters.launch();
  counters.finish();
}

void batched_launch(Counters& counters) {
  for (int i = 0; i < kBatch; ++i) counters.launch();
  counters.finish();
}

void launch_to_callback(Counters& counters) {
  std::atomic<bool> called = false;
  cl_event event = nullptr;
  counters.launch(&event);
  check(clSetEventCallback(
      event, CL_COMPLETE, [](cl_event, cl_int, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; },
      &called));
  counters.flush();
  // Sleeping would add the time that it takes to wake this thread.
  while (!called) std::this_thread::yield();
  check(clReleaseEvent(event));
}

void write_launch_read(Counters& counters) {
  counters.write();
  counters.launch();
  counters.read_and_verify();
}

void source_to_result(Counters& counters) {
  counters.build_new_kernel();
  counters.launch();
  counters.read_and_verify();
}

void print_cost(Growth growth, size_t size, double duration) {
  Counters counters;
  growth(counters, 1);
  const Clock::time_point begin = Clock::now();
  std::vector<double> times = {growth(counters, size)};
  const double peak = peak_bytes();  // before the repeats, whose number varies
  while (seconds_since(begin) < duration) times.push_back(growth(counters, size));
  std::printf("%g %.0f\n", median(times), peak);
}

struct Latency {
  void (*step)(Counters&);
  int operations = 1;
};

double median_seconds(const Latency& latency, double duration) {
  Counters counters;
  latency.step(counters);
  std::vector<double> times;
  for (const Clock::time_point begin = Clock::now(); times.size() < 5 || seconds_since(begin) < duration;) {
    const Clock::time_point start = Clock::now();
    latency.step(counters);
    times.push_back(seconds_since(start));
  }
  counters.read_and_verify();
  return median(times) / latency.operations;
}

}  // namespace
}  // namespace refcl::bench

int main(int argc, char** argv) {
  using namespace refcl::bench;
  const std::map<std::string, Latency> latencies{
      {"launch_and_wait", {launch_and_wait}},       {"batched_launch", {batched_launch, kBatch}},
      {"launch_to_callback", {launch_to_callback}}, {"write_launch_read", {write_launch_read}},
      {"source_to_result", {source_to_result}},
  };
  if (argc == 2 && argv[1] == std::string("one_kernel")) {
    Counters counters;
    counters.launch();
    counters.read_and_verify();
    std::printf("%.0f\n", peak_bytes());
  } else if (argc == 3 && latencies.contains(argv[1])) {
    std::printf("%g\n", median_seconds(latencies.at(argv[1]), std::strtod(argv[2], nullptr)));
  } else if (const Growth growth = argc == 4 ? find_growth(argv[1]) : nullptr) {
    print_cost(growth, std::strtoul(argv[2], nullptr, 10), std::strtod(argv[3], nullptr));
  } else {
    fail("usage: refcl-overheads one_kernel | LATENCY SECONDS | GROWTH SIZE SECONDS");
  }
}
