// Which marks a launch leaves in memory (compiler/abi/marks.hpp). The driver is built in, as it is in the judge.
#include <CL/cl.h>
#include <gmock/gmock.h>

#include <numeric>

#include "runtime/check/kernel/byte_states.hpp"
#include "runtime/check/launch/kernel_checker.hpp"
#include "runtime/core/context/compiler_checks.hpp"
#include "runtime/core/context/observer.hpp"
#include "runtime/core/context/platform.hpp"
#include "runtime/profile/profile_text.hpp"

namespace refcl::check {
namespace {

using abi::check::kOrder;
using abi::check::kPadding;
using abi::check::kUndefined;
using abi::check::kUnspecified;
using abi::check::Marks;
using testing::Each;
using testing::ElementsAre;

constexpr std::size_t kItems = 8;
constexpr std::size_t kGroup = 4;

struct Outcome {
  std::vector<int> out;  // the marks of each int
  int steering = 0;      // of `out`
  std::vector<std::string> sites;
  LaunchMarks launch;
};

class Observation final : public Observer, FindingSink {
 public:
  static Observation& instance() {
    static Observation& observation = *new Observation;  // observers outlive the process's destructors
    return observation;
  }

  // The body has `in`, which counts from 0, and `out` and `words`, which are cleared. Each has an int for each item.
  Outcome run(const std::string& body, const std::string& prelude, const std::string& options) {
    const std::string source = prelude + "\nkernel void k(global int* out, global int* in, global int* words) {\n" +
                               "const int i = get_global_id(0);\n" + body + "}";
    const char* text = source.c_str();
    cl_program program = clCreateProgramWithSource(context_, 1, &text, nullptr, nullptr);
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, ("-cl-std=CL3.0 " + options).c_str(), nullptr, nullptr), CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "k", nullptr);
    for (cl_uint index = 0; index < 3; ++index) {
      std::array<int, kItems> values = {};
      if (index == 1) std::iota(values.begin(), values.end(), 0);
      cl_mem buffer =
          clCreateBuffer(context_, CL_MEM_USE_HOST_PTR, sizeof values, (memory_[index] = values).data(), nullptr);
      buffers_.at(index) = buffer;
      clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer);
    }
    outcome_ = {};
    EXPECT_EQ(clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &kItems, &kGroup, 0, nullptr, nullptr), CL_SUCCESS);
    clFinish(queue_);
    std::ranges::for_each(buffers_, clReleaseMemObject);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    return outcome_;
  }

 private:
  Observation() {
    compiler::Checks checks = compiler_checks(FindingKinds::all());
    checks.marks = true;
    const Device& added = Platform::instance().add_device(load_profile("cpu"), checks, {});
    auto* device = static_cast<cl_device_id>(added.handle());
    add_observer(*this);
    context_ = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue_ = clCreateCommandQueueWithProperties(context_, device, nullptr, nullptr);
  }

  bool run_launch(CommandEvent& /*event*/, KernelCommand& launch, Workers& workers) override {
    KernelChecker(FindingKinds::all(), *this).run(launch, workers, 0, &outcome_.launch);
    const Storage& out = launch.targets()[0].memory->storage();
    const Marks* marks = kernel::marks_of(out);
    for (const Marks* word = marks; word != marks + out.size(); word += sizeof(int))
      outcome_.out.push_back(std::reduce(word, word + sizeof(int), 0, std::bit_or()));
    outcome_.steering = outcome_.launch.steering_of(out);
    return true;
  }

  void report(const std::string& site, Finding finding) override {
    EXPECT_EQ(finding.severity, Severity::warning) << finding.message;
    outcome_.sites.push_back(site);
  }

  cl_context context_;
  cl_command_queue queue_;
  alignas(128) std::array<std::array<int, kItems>, 3> memory_ = {};
  std::array<cl_mem, 3> buffers_ = {};
  Outcome outcome_;
};

Outcome run(const std::string& body, const std::string& prelude = "", const std::string& options = "") {
  return Observation::instance().run(body, prelude, options);
}

TEST(Marks, ADeterminedKernelLeavesNone) {
  const Outcome outcome = run(R"(
    local int tile[4];
    tile[i % 4] = in[i] > 2 ? in[i] / 3 : sqrt((float)i);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < in[i]; ++j) out[i] += tile[j % 4] + (&in[i] - in);)");
  EXPECT_THAT(outcome.out, Each(0));
  EXPECT_EQ(outcome.steering, 0);
}

TEST(Marks, AWarningIsTiedToTheBytesThatItExplains) {
  const Outcome outcome = run("out[i] = 5 / (in[i] / 2 - 1);");
  EXPECT_THAT(outcome.out, ElementsAre(0, 0, kUndefined, kUndefined, 0, 0, 0, 0));
  ASSERT_EQ(outcome.sites.size(), 1U);
  ASSERT_EQ(outcome.launch.explained.size(), 1U);
  EXPECT_EQ(outcome.launch.explained[0].site, outcome.sites[0]);
  EXPECT_EQ(outcome.launch.explained[0].begin, 8U);
  EXPECT_EQ(outcome.launch.explained[0].end, 16U);
}

TEST(Marks, TheyPassThroughMemoryCallsAndCollectives) {
  const char* twice = "__attribute__((noinline)) int twice(int x) { return 2 * x; }";
  EXPECT_THAT(run("words[i] = 5 / in[i]; int a[2] = {0, words[i]}; out[i] = twice(a[1 - i % 2]);", twice).out,
              ElementsAre(kUndefined, 0, 0, 0, 0, 0, 0, 0));
  EXPECT_THAT(run("out[i] = work_group_scan_inclusive_add(5 / (in[i] - 2));").out,
              ElementsAre(0, 0, kUndefined, kUndefined, 0, 0, 0, 0));
}

TEST(Marks, TheActiveWorkItemsBeforeABreakAreUnspecified) {
  const std::string count = "out[i] = sub_group_non_uniform_reduce_add(1);";
  EXPECT_THAT(run("for (int k = 0;; ++k) if (k == in[i] / 2) { " + count + " break; }").out, Each(kUnspecified));
  EXPECT_THAT(run("for (int k = 0; k < 4; ++k) if (k == in[i] / 2) { " + count + " }").out, Each(0));
}

TEST(Marks, FiniteMathsMakesAnInfinityUndefined) {
  const char* body = "out[i] = as_int(1.0f / in[i]);";
  EXPECT_THAT(run(body).out, Each(0));
  EXPECT_THAT(run(body, "", "-cl-finite-math-only").out, ElementsAre(kUndefined, 0, 0, 0, 0, 0, 0, 0));
}

TEST(Marks, AddressesAndTheBitsOfANanAreUnspecified) {
  const Outcome outcome = run(R"(
    const float nan = 0.0f / in[0];
    out[i] = i == 0 ? (size_t)in >> 12 & 1 : i == 1 ? as_int(nan) : i == 2 ? signbit(nan) : isnan(nan);)");
  EXPECT_THAT(outcome.out, ElementsAre(kUnspecified, kUnspecified, kUnspecified, 0, 0, 0, 0, 0));
  EXPECT_THAT(outcome.sites, testing::IsEmpty());
}

TEST(Marks, PaddingIsMarkedWhereItIsAssigned) {
  const Outcome outcome = run(R"(
    if (i == 0) *(global Pair*)out = (Pair){1, 2};
    if (i == 1) ((global int3*)out)[1] = in[1];)",
                              "typedef struct { long first; int second; } Pair;");
  EXPECT_THAT(outcome.out, ElementsAre(0, 0, 0, kPadding, 0, 0, 0, kPadding));
}

TEST(Marks, OnlyAtomicsThatDoNotCommuteLeaveOrder) {
  const Outcome outcome = run(R"(
    atomic_add(out, i), atomic_dec(out), atomic_max(out + 1, i), atomic_xchg(out + 2, i);
    atomic_add(out + 3, 1), atomic_or(out + 3, 4), atomic_add(out + 4, atomic_inc(words));)");
  EXPECT_THAT(outcome.out, ElementsAre(0, 0, kOrder, kOrder, kOrder, 0, 0, 0));
  EXPECT_EQ(outcome.steering, 0);
}

TEST(Marks, AnAddressMarksWhatIsLoadedAndSteersWhatIsStored) {
  EXPECT_THAT(run("out[i] = in[atomic_inc(words)];").out, Each(kOrder));
  const Outcome outcome = run("if (i < 3) out[atomic_inc(words)] = i;");
  EXPECT_THAT(outcome.out, ElementsAre(kOrder, kOrder, kOrder, 0, 0, 0, 0, 0));
  EXPECT_EQ(outcome.steering, kOrder);
}

TEST(Marks, ABranchMarksWhatItDecidesAndNoMore) {
  const Outcome outcome = run(R"(
    int merged = 0, count = 0, array[2] = {};
    if (i != 0) return;
    if (atomic_inc(words) == 9) merged = array[in[1]] = 1;
    while (atomic_inc(words) < 0) ++count;
    out[0] = merged, out[1] = count, out[2] = array[1], out[3] = in[3];)");
  EXPECT_THAT(outcome.out, ElementsAre(kOrder, kOrder, kOrder, 0, 0, 0, 0, 0));
  EXPECT_EQ(outcome.steering, 0);
}

TEST(Marks, AStoreThatIsSkippedSteers) {
  const char* set = "__attribute__((noinline)) void set(global int* p) { *p = 1; }";
  const Outcome skipped = run("if (atomic_inc(words) == 99) set(out + i);", set);
  EXPECT_THAT(skipped.out, Each(0));
  EXPECT_EQ(skipped.steering, kOrder);
  EXPECT_THAT(run("if (atomic_inc(words) < 99) set(out + i);", set).out, Each(kOrder));
  EXPECT_THAT(run(R"(
    local int flags[4];
    flags[i % 4] = 0;
    if (atomic_inc(words) == 99) flags[i % 4] = 1;
    out[i] = flags[i % 4];)")
                  .out,
              Each(kOrder));
}

TEST(Marks, ASwapLoopHidesNothingBesideIt) {
  const Outcome outcome = run(R"(
    for (int old = 0;;) {
      const int seen = atomic_cmpxchg(&out[i % 2], old, as_int(as_float(old) + i));
      if (seen == old) break;
      old = seen;
    }
    if (i >= 2) out[i] = i;)");
  EXPECT_THAT(outcome.out, ElementsAre(kOrder, kOrder, 0, 0, 0, 0, 0, 0));
  EXPECT_EQ(outcome.steering, 0);
}

TEST(Marks, WhatALockProtectsDependsOnOrder) {
  const Outcome outcome = run(R"(
    global atomic_int* lock = (global atomic_int*)words;
    while (atomic_exchange(lock, 1) != 0) {}
    out[i] = in[0]++;
    atomic_store(lock, 0);)");
  EXPECT_EQ(std::ranges::count(outcome.out, kOrder), kItems - 1);
  EXPECT_EQ(outcome.steering, kOrder);
}

}  // namespace
}  // namespace refcl::check
