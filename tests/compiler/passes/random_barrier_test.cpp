// Seeded random control flow, irreducible and divergent too, against an interpreter of the same program.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <numeric>
#include <random>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

constexpr unsigned kItems = 3 * 2 * 2;
constexpr unsigned kVariables = 6;
constexpr unsigned kUniformVariables = 3;  // the first ones, which only control flow can make differ
constexpr unsigned kFuel = 12;             // backward jumps

// A work-item writes one of two rows of local memory before a barrier, and reads that row until the next barrier.
struct Step {
  enum Kind { mix, store, load, listen, wait, jump, leave, kKinds };

  Kind kind;
  unsigned target;  // a variable, or for a jump a step
  unsigned source;
  unsigned constant;
};

std::vector<Step> random_steps(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned bound) { return static_cast<unsigned>(random() % bound); };
  const unsigned count = 8 + below(24);
  const unsigned divergence = below(4);
  constexpr std::array kMenu = {Step::mix,  Step::mix,  Step::mix,  Step::store, Step::load, Step::listen,
                                Step::wait, Step::wait, Step::jump, Step::jump,  Step::jump, Step::leave};
  std::vector<Step> steps;
  for (unsigned index = 0; index < count; ++index) {
    Step step{kMenu.at(below(kMenu.size())), below(kVariables), below(kVariables), 1 + below(1000)};
    if (step.kind == Step::mix && step.target < kUniformVariables) step.source %= kUniformVariables;
    if (step.kind == Step::load || step.kind == Step::listen) step.target = kVariables - 1 - step.target % 3;
    if (step.kind == Step::jump) step.target = below(count + 1);
    if (step.kind == Step::jump && below(4) >= divergence) step.source %= kUniformVariables;
    steps.push_back(step);
  }
  return steps;
}

std::string statement(const Step& step, unsigned index) {
  constexpr std::array<const char*, Step::kKinds> kForms = {
      "v{0} = v{0} * 31 + v{1} + {2};",
      "array[v{0} % 4] = v{1};",
      "v{0} += array[v{1} % 4];",
      "v{0} += rows[(round + 1) % 2][(id + {2}) % ITEMS];",
      "rows[round++ % 2][id] = v{1}; barrier(CLK_LOCAL_MEM_FENCE);",
      "if ((v{1} + {2}) % 3 == 0 && ({0} > {3} || (fuel > 0 && fuel--))) goto step{0};",
      "if ((v{1} + {2}) % 11 == 0) goto end;"};
  return fmt::format(fmt::runtime(kForms.at(step.kind)), step.target, step.source, step.constant, index);
}

std::string source_of(const std::vector<Step>& steps) {
  std::string source = fmt::format("#define ITEMS {}\n#define FUEL {}\n", kItems, kFuel) + R"(
    kernel void k(global uint* out, uint seed) {
      local uint rows[2][ITEMS];
      const uint id = get_local_linear_id();
      uint v0 = seed, v1 = 1, v2 = 2, v3 = id, v4 = id * id, v5 = 5, round = 0, fuel = FUEL;
      uint array[4] = {0};
  )";
  for (unsigned index = 0; index < steps.size(); ++index) {
    source += fmt::format("step{}: {}\n", index, statement(steps[index], index));
  }
  return source + fmt::format("step{}: end: out[id] = v0 + v1 + v2 + v3 + v4 + v5; }}", steps.size());
}

using Rows = std::array<std::array<cl_uint, kItems>, 2>;

struct WorkItem {
  cl_uint id;
  std::array<cl_uint, kVariables> v;
  std::array<cl_uint, 4> array = {};
  unsigned round = 0;
  unsigned fuel = kFuel;
  size_t next = 0;

  // Returns false if it ends instead.
  bool run_to_barrier(const std::vector<Step>& steps, Rows& rows) {
    while (next < steps.size()) {
      const auto [kind, target, source, constant] = steps[next++];
      switch (kind) {
        case Step::mix: v[target] = v[target] * 31 + v[source] + constant; break;
        case Step::store: array[v[target] % 4] = v[source]; break;
        case Step::load: v[target] += array[v[source] % 4]; break;
        case Step::listen: v[target] += rows[(round + 1) % 2][(id + constant) % kItems]; break;
        case Step::wait: rows[round++ % 2][id] = v[source]; return true;
        case Step::jump:
          if ((v[source] + constant) % 3 == 0 && (target >= next || burn_fuel())) next = target;
          break;
        default:
          if ((v[source] + constant) % 11 == 0) next = steps.size();
      }
    }
    return false;
  }

  bool burn_fuel() {
    if (fuel == 0) return false;
    --fuel;
    return true;
  }
};

std::vector<cl_uint> interpret(const std::vector<Step>& steps, cl_uint seed) {
  std::vector<WorkItem> items;
  items.reserve(kItems);
  for (cl_uint id = 0; id < kItems; ++id) items.push_back({id, {seed, 1, 2, id, id * id, 5}});
  Rows rows = {};
  for (bool some_wait = true; some_wait;) {
    some_wait = false;
    for (WorkItem& item : items) some_wait |= item.run_to_barrier(steps, rows);
  }
  std::vector<cl_uint> results;
  results.reserve(kItems);
  for (const WorkItem& item : items) results.push_back(std::accumulate(item.v.begin(), item.v.end(), cl_uint{0}));
  return results;
}

// Set RANDOM_BARRIER_KERNELS for a longer run.
TEST(Barrier, IsRightInRandomControlFlow) {
  const char* wanted = std::getenv("RANDOM_BARRIER_KERNELS");
  const unsigned kernels = wanted != nullptr ? std::stoul(wanted) : 120;
  for (unsigned seed = 0; seed < kernels; ++seed) {
    const std::vector<Step> steps = random_steps(seed);
    const std::string source = source_of(steps);
    const Program program(source);
    for (cl_uint input = 0; input < 8; ++input) {
      std::vector<cl_uint> out(kItems);
      program.run("k", {{3, 2, 2}, {3, 2, 2}}, out, input);
      ASSERT_EQ(out, interpret(steps, input)) << "seed " << seed << ", input " << input << "\n" << source;
    }
  }
}

}  // namespace
}  // namespace refcl::test
