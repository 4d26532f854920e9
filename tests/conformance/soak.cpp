// soak SECONDS [PAUSE_IN_MILLISECONDS]: contexts, builds and launches come and go, with that pause after each round.
// Memory, mappings, threads and descriptors must stay flat, and compiled code must go with its program.
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <span>
#include <sstream>
#include <thread>

#include "tests/conformance/numbers.hpp"
#include "tests/conformance/stress_episode.hpp"

namespace refcl::conformance {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kSamples = 12;
constexpr size_t kItems = size_t{1} << 19;  // enough for a buffer with a mapping of its own

double entries_in(const char* folder) {
  return static_cast<double>(std::distance(std::filesystem::directory_iterator(folder), {}));
}

// Those of code that belongs to no file, or all.
size_t count_mappings(bool only_generated_code) {
  std::ifstream maps("/proc/self/maps");
  size_t count = 0;
  for (std::string line; std::getline(maps, line);) {
    std::string unused;
    std::string rights;
    std::string name;
    std::istringstream(line) >> unused >> rights >> unused >> unused >> unused >> name;
    if (!only_generated_code || (rights.find('x') != std::string::npos && name.empty())) ++count;
  }
  return count;
}

struct Gauge {
  const char* name;
  double (*read)();
  double allowed_growth;  // for spare threads, which come late, and their stacks and heaps
};

constexpr std::array kGauges{
    Gauge{"MiB resident", resident_mib, 16},
    Gauge{"MiB on the heap", [] { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd) / (1 << 20); },
          1},
    Gauge{"mappings", [] { return static_cast<double>(count_mappings(false)); }, 24},
    Gauge{"threads", [] { return entries_in("/proc/self/task"); }, 3},
    Gauge{"descriptors", [] { return entries_in("/proc/self/fd"); }, 0},
};

Program compile_and_link(const Session& session, const std::string& source) {
  const Program object = session.source(source);
  CHECK(clCompileProgram(object, 0, nullptr, "-cl-std=CL3.0", 0, nullptr, nullptr, nullptr, nullptr));
  return Program(MAKE(clLinkProgram, session.context, 0, nullptr, "", 1, object.address(), nullptr, nullptr));
}

Program through_a_binary(const Session& session, const std::string& source) {
  const std::vector<unsigned char> binary = binary_of(session.build(source, "-cl-std=CL3.0"));
  const unsigned char* start = binary.data();
  const size_t size = binary.size();
  Program program(MAKE(clCreateProgramWithBinary, session.context, 1, &session.device, &size, &start, nullptr));
  CHECK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  return program;
}

// No two rounds have the same source.
void build_and_launch(const Session& session, size_t round) {
  const std::string source = fmt::format(R"(
      global int shift = {};
      kernel void k(global int* out) {{
        local int tile[64];
        tile[get_local_id(0)] = get_global_id(0) + shift + (int)sin(0.f * shift);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = tile[get_local_id(0) ^ 1];
      }})",
                                         round);
  expect_code(clBuildProgram(session.source(source + "}"), 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE,
              "building a wrong program");
  const size_t code_before = count_mappings(true);
  {
    const Program program = round % 3 == 0   ? session.build(source, "-cl-std=CL3.0")
                            : round % 3 == 1 ? compile_and_link(session, source)
                                             : through_a_binary(session, source);
    const std::vector<int> out = run(session, kernel_of(program), {kItems, 64}, kItems);
    expect_each(out, [&](size_t i) { return (i ^ 1) + round; }, "the kernel's result");
    expect(count_mappings(true) > code_before, "the program's code is not among the mappings");
  }
  expect_equal(count_mappings(true), code_before, "the number of code mappings after the program's release");
}

// On a thread that ends, with a context that ends.
void play_round(size_t round) {
  std::thread([round] {
    Stage stage;
    build_and_launch(stage.session, round);
    std::mt19937 random(round);
    for (int episode = 0; episode < 20; ++episode) play_episode(stage, random);
    for (const Queue& queue : stage.queues) finish(queue);
  }).join();
}

// Memory grows until the driver reuses the handles of released objects, and with the first build of each kind.
void warm_up() {
  const Session session;
  for (int i = 0; i < 200'000; ++i) session.user_event();
  for (size_t round = 0; round < 3; ++round) play_round(round);
}

void soak(Clock::duration duration, Clock::duration pause) {
  warm_up();
  std::array<std::array<double, kSamples>, kGauges.size()> samples = {};
  const Clock::time_point start = Clock::now();
  size_t round = 0;
  for (size_t sample = 0; sample < kSamples; ++sample) {
    do {
      play_round(3 + round++);
      std::this_thread::sleep_for(pause);
    } while (Clock::now() < start + duration * (sample + 1) / kSamples);
    fmt::print("{:7} rounds", round);
    for (size_t i = 0; i < kGauges.size(); ++i) {
      samples[i][sample] = kGauges[i].read();
      fmt::print("  {:6.4g} {}", samples[i][sample], kGauges[i].name);
    }
    fmt::print("\n");
    std::fflush(stdout);
  }
  // A leak raises the floor. A single high sample is work that had not ended yet.
  for (size_t i = 0; i < kGauges.size(); ++i) {
    const std::span<const double> all = samples[i];
    const double growth = std::ranges::min(all.last(kSamples / 4)) - std::ranges::max(all.first(kSamples / 4));
    if (growth > kGauges[i].allowed_growth) add_failure(fmt::format("{:.4g} more {}", growth, kGauges[i].name));
  }
}

}  // namespace
}  // namespace refcl::conformance

int main(int argc, char** argv) {
  using namespace refcl::conformance;
  const auto [seconds, pause] = read_numbers<2>(argc, argv, "soak SECONDS [PAUSE_IN_MILLISECONDS]", {0, 0});
  soak(std::chrono::seconds(seconds), std::chrono::milliseconds(pause));
  return conclude();
}
