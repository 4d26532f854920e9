// The measures that are too short to take from Python, on the only driver that the loader offers.
//
//   refcl-overheads LATENCY SECONDS   repeats one step for that long and prints its median time in seconds
//   refcl-overheads one_kernel        builds and runs one kernel and prints the process's peak memory in bytes
#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <source_location>
#include <string>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kItems = 64;
constexpr int kBatch = 1000;

[[noreturn]] void fail(const std::string& reason) {
  std::fprintf(stderr, "refcl-overheads: %s\n", reason.c_str());
  std::_Exit(1);
}

void check(cl_int code, std::source_location where = std::source_location::current()) {
  if (code != CL_SUCCESS) fail("error " + std::to_string(code) + " at line " + std::to_string(where.line()));
}

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

// A buffer of counters, a kernel that adds to them, and what they must hold.
class Counters {
 public:
  Counters() {
    cl_platform_id platform = nullptr;
    cl_int code = CL_SUCCESS;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr));
    context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &code);
    check(code);
    queue_ = clCreateCommandQueueWithProperties(context_, device_, nullptr, &code);
    check(code);
    buffer_ = clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, sizeof host_, host_.data(), &code);
    check(code);
    build_new_kernel();
  }

  // Each kernel adds another amount, so that no cache has seen its source.
  void build_new_kernel() {
    if (kernel_ != nullptr) check(clReleaseKernel(kernel_));
    const std::string source =
        "kernel void add(global uint* counters) { counters[get_global_id(0)] += " + std::to_string(++step_) + "; }";
    const char* text = source.c_str();
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context_, 1, &text, nullptr, &code);
    check(code);
    check(clBuildProgram(program, 1, &device_, "", nullptr, nullptr));
    kernel_ = clCreateKernel(program, "add", &code);
    check(code);
    check(clReleaseProgram(program));
    check(clSetKernelArg(kernel_, 0, sizeof(cl_mem), static_cast<const void*>(&buffer_)));
  }

  void launch(cl_event* event = nullptr) {
    check(clEnqueueNDRangeKernel(queue_, kernel_, 1, nullptr, &kItems, nullptr, 0, nullptr, event));
    expected_ += step_;
  }

  void flush() { check(clFlush(queue_)); }
  void finish() { check(clFinish(queue_)); }

  void write() {
    expected_ = 0;
    host_.fill(0);
    check(clEnqueueWriteBuffer(queue_, buffer_, CL_FALSE, 0, sizeof host_, host_.data(), 0, nullptr, nullptr));
  }

  void read_and_verify() {
    check(clEnqueueReadBuffer(queue_, buffer_, CL_TRUE, 0, sizeof host_, host_.data(), 0, nullptr, nullptr));
    if (std::ranges::count(host_, expected_) != kItems) fail("the result is wrong");
  }

 private:
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_mem buffer_ = nullptr;
  cl_kernel kernel_ = nullptr;
  std::array<cl_uint, kItems> host_{};
  cl_uint step_ = 0;
  cl_uint expected_ = 0;
};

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
  std::ranges::sort(times);
  return times[times.size() / 2] / latency.operations;
}

// getrusage would include the peak of the process that started this one.
double peak_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024;
  }
  fail("/proc/self/status has no VmHWM");
}

}  // namespace

int main(int argc, char** argv) {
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
  } else {
    fail("usage: refcl-overheads one_kernel | LATENCY SECONDS");
  }
}
