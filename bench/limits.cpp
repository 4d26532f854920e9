// What the processors can do without any driver, each working on its own with nothing to start or wait for.
//
//   refcl-limits copy BYTES SECONDS    prints the median time to read half as many bytes and write the other half
//   refcl-limits fma COUNT SECONDS     prints the median time for that many multiply-adds of floats in registers
#include <sched.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <future>
#include <string>
#include <vector>

namespace refcl::bench {
namespace {

#ifdef __AVX512F__
constexpr std::size_t kLanes = 16;
#else
constexpr std::size_t kLanes = 8;
#endif
using Floats = float __attribute__((ext_vector_type(kLanes)));

template <class Step>
double median_time(double duration, Step step) {
  std::vector<double> times;
  double total = 0;
  while (total < duration) {
    const auto start = std::chrono::steady_clock::now();
    step();
    times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    total += times.back();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

double copy(std::size_t bytes, double duration) {
  const std::vector<Floats> source(bytes / 2 / sizeof(Floats), 1);
  std::vector<Floats> target(source.size());
  return median_time(duration, [&] {
    std::ranges::copy(source, target.begin());
    asm volatile("" : : "r"(target.data()) : "memory");
  });
}

double multiply_add(std::size_t count, double duration) {
  constexpr std::size_t kChains = 12;  // enough to hide the latency of two units
  return median_time(duration, [&] {
    std::array<Floats, kChains> sums = {};
    for (std::size_t done = 0; done < count; done += kChains * kLanes) {
#pragma unroll
      for (Floats& sum : sums) {
        sum = __builtin_elementwise_fma(sum, Floats(0.5F), Floats(1));
        asm volatile("" : "+v"(sum));
      }
    }
  });
}

double on_all_processors(double (*measure)(std::size_t, double), std::size_t work, double duration) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<std::future<double>> parts(CPU_COUNT(&allowed));
  for (std::future<double>& part : parts) part = std::async(std::launch::async, measure, work / parts.size(), duration);
  double longest = 0;
  for (std::future<double>& part : parts) longest = std::max(longest, part.get());
  return longest;
}

}  // namespace
}  // namespace refcl::bench

int main(int count, char** words) {
  using namespace refcl::bench;
  const std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.size() != 3 || (arguments[0] != "copy" && arguments[0] != "fma")) {
    std::fputs("usage: refcl-limits copy|fma AMOUNT SECONDS\n", stderr);
    return 2;
  }
  std::printf("%g\n", on_all_processors(arguments[0] == "copy" ? copy : multiply_add, std::stoull(arguments[1]),
                                        std::stod(arguments[2])));
}
