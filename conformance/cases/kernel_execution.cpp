// Barriers, private memory and printf.
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

constexpr size_t kGroup = 16;
constexpr size_t kItems = 4 * kGroup;

// Each shift() hands every work-item's value to the one before it, so a result counts the barriers that were honoured.
constexpr const char* kShift = R"(
  int shift(local int* ring, int value) {
    ring[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = ring[(get_local_id(0) + 1) % 16];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
  }
  void body(local int* ring, int* v, int group, int n);
  kernel void k(global int* out, int n) {
    local int ring[16];
    int v = get_local_id(0);
    body(ring, &v, get_group_id(0), n);
    out[get_global_id(0)] = v;
  }
  #define SHIFT *v = shift(ring, *v)
  void body(local int* ring, int* v, int group, int n))";

// `shifts` has the number of shifts in each of the four groups, when n is 3.
void expect_shifts(const char* body, const std::array<size_t, 4>& shifts) {
  const Session session;
  const Kernel kernel = session.kernel(kShift + std::string(body));
  expect_each(
      run(session, kernel, {kItems, kGroup}, kItems, 3), [&](size_t i) { return (i + shifts[i / kGroup]) % kGroup; },
      "the result");
}

CASE("kernels/barriers-in-nested-loops", required::kSynchronization,
     "Barriers work in called functions and nested loops with break and continue.", .may_hang_gpu = true) {
  expect_shifts(R"({
    for (int i = 0; i < n; ++i) {
      if (i == group) continue;
      for (int j = 0;; ++j) {
        SHIFT;
        if (j == i) break;
      }
    }
  })",
                {5, 4, 3, 6});
}

CASE("kernels/barriers-in-branches", required::kSynchronization,
     "Barriers work in branches and switches that differ between work-groups.", .may_hang_gpu = true) {
  expect_shifts(R"({
    switch (group) {
      case 0: SHIFT;
      case 1: SHIFT; break;
      case 2: return;
      default: if (n > 2) { SHIFT; SHIFT; SHIFT; } else SHIFT;
    }
    if (group % 2 == 1 && n == 3) { SHIFT; SHIFT; SHIFT; }
  })",
                {2, 4, 0, 6});
}

CASE("kernels/barriers-in-irreducible-loops", kReference, "Barriers work in a loop that goto enters at two places.",
     .may_hang_gpu = true) {
  expect_shifts(R"({
    int rounds = group;
    if (group % 2 == 1) goto second;
  first:
    SHIFT;
  second:
    SHIFT;
    if (++rounds < n) goto first;
  })",
                {6, 3, 2, 1});
}

CASE("kernels/private-values-survive-barriers", required::kSynchronization,
     "Each work-item keeps its own scalars, arrays and pointers across barriers, between divergent loops.") {
  const Session session;
  const Kernel kernel = session.kernel(R"(
    kernel void k(global int* out) {
      local int partial[16];
      int id = get_local_id(0), own[4], sum = 0;
      for (int i = 0; i < 4; ++i) own[i] = id * i;
      int* chosen = &own[id % 4];
      for (int i = 0; i <= id; ++i) sum += i;
      partial[id] = sum;
      for (int half_size = 8; half_size > 0; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < half_size) partial[id] += partial[id + half_size];
        *chosen += 1;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = partial[0] + sum + own[id % 4];
    })");
  const auto expected = [](size_t i) {
    const size_t id = i % kGroup;
    return 680 + id * (id + 1) / 2 + id * (id % 4) + 4;
  };
  expect_each(run(session, kernel, {kItems, kGroup}, kItems), expected, "the result");
}

CASE("kernels/barriers-go-on-without-those-that-returned", kReference,
     "If some work-items return before a barrier, the others go on without them.", .may_hang_gpu = true) {
  const Session session;
  const Kernel kernel = session.kernel(R"(
    kernel void k(global int* out) {
      local int arrived;
      int id = get_local_id(0);
      if (id == 0) { arrived = 0; return; }
      for (int round = 1; round <= 3; ++round) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id % 4 < round) return;
        atomic_inc(&arrived);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = arrived;
      }
    })");
  // 12, 8 and 4 work-items take part in the three rounds.
  constexpr std::array kLastSeen{0, 12, 20, 24};
  expect_each(run(session, kernel, {kItems, kGroup}, kItems), [&](size_t i) { return kLastSeen[i % 4]; }, "the result");
}

CASE("kernels/private-memory-is-not-limited-by-a-stack", kReference,
     "A work-item may have 16 MiB of private memory, also when the caller's stack is small.", .may_hang_gpu = true) {
  const Session session;
  const Kernel kernel = session.kernel(R"(
    kernel void k(global int* out, int stride) {
      int table[4 << 20];
      for (int i = 0; i < 4 << 20; i += stride) table[i] = i / stride + get_global_id(0);
      int sum = 0;
      for (int i = (4 << 20) - stride; i >= 0; i -= stride) sum += table[i];
      out[get_global_id(0)] = sum;
    })");
  on_small_stack([&] {
    for (const size_t items : {1, 4}) {
      expect_each(
          run(session, kernel, {items, 1}, items, 1 << 14), [](size_t i) { return 255 * 128 + 256 * i; }, "the sums");
    }
  });
}

std::vector<std::string> sorted_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  std::ranges::sort(lines);
  return lines;
}

// What the kernel has printed at the moment when its event is first seen complete.
std::string printed_by(const char* source, Range range) {
  const Session session;
  const Kernel kernel = session.kernel(source);
  const Capture output(STDOUT_FILENO);
  const Event event = launch(session.queue, kernel, range);
  flush(session.queue);
  expect_code(poll(event), CL_COMPLETE, "the kernel");
  return output.text();
}

CASE("kernels/printf-is-flushed-on-completion", kReference,
     "A kernel's output is on standard output when its event is complete, even without a final newline.") {
  expect_equal(printed_by(R"(kernel void k() { printf("%d %s\n%.1f", 42, "text", 0.5f); })", {1}), "42 text\n0.5",
               "the output");
}

CASE("kernels/printf-writes-whole-lines", kReference, "Lines that work-groups print side by side are never mixed.") {
  constexpr size_t kLines = 2048;
  const std::string padding(60, '.');
  std::string expected;
  for (size_t i = 0; i < kLines; ++i) expected += fmt::format("{0} {1} {0}\n", i, padding);
  const std::string source = fmt::format(R"(
    kernel void k() {{
      int id = get_global_id(0);
      printf("%d %s", id, "{}");
      printf(" %d\n", id);
    }})",
                                         padding);
  expect(sorted_lines(printed_by(source.c_str(), {kLines, 4})) == sorted_lines(expected), "lines are mixed or missing");
}

}  // namespace
}  // namespace refcl::conformance
