// Symptoms that users of other drivers reported, in the kernel compiler. Each names its report.
#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

// https://github.com/pocl/pocl/issues/1525
CASE("field/large-state-across-a-barrier", kReference,
     "A work-group may keep more private state across a barrier than a thread's stack holds.", .may_hang_gpu = true) {
  const Session session;
  // 256 work-items with 64 KiB each.
  const Kernel kernel = session.kernel(R"(
    kernel void k(global int* out, int stride) {
      local int offsets[256];
      int id = get_local_id(0), state[16384];
      for (int i = 0; i < 16384; i += stride) state[i] = id + i;
      offsets[id] = id % 2 * stride;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = state[offsets[255 - id]];
    })");
  expect_each(
      run(session, kernel, {512, 256}, 512, 8192), [](size_t i) { return i % 256 + (i % 2 == 0 ? 8192 : 0); },
      "the result");
}

// https://github.com/pocl/pocl/issues/1167
CASE("field/guarded-barrier-in-a-loop-of-varying-length", required::kSynchronization,
     "A barrier may stand in the first rounds of a loop whose trip count differs between work-items.",
     .may_hang_gpu = true) {
  const Session session;
  const Kernel kernel = session.kernel(R"(
    kernel void k(global int* out, int shared_rounds) {
      local int board[2][16];
      int id = get_local_id(0), sum = 0;
      for (int i = 0; i < shared_rounds + id; ++i) {
        if (i < shared_rounds) {
          board[i % 2][id] = id * (i + 1);
          barrier(CLK_LOCAL_MEM_FENCE);
          sum += board[i % 2][15 - id];
        }
        sum += 100;
      }
      out[get_global_id(0)] = sum;
    })");
  expect_each(
      run(session, kernel, {32, 16}, 32, 3), [](size_t i) { return 6 * (15 - i % 16) + 100 * (3 + i % 16); },
      "the result");
}

// https://github.com/pocl/pocl/issues/1509
CASE("field/compare-and-swap-loops-between-barriers", required::kSynchronization,
     "Compare-and-swap loops may stand before, between and after barriers.", .may_hang_gpu = true) {
  const Session session;
  const Kernel kernel = session.kernel(R"(
    #define UPDATE(place, value) do { seen = atomic_add(place, 0); } while (atomic_cmpxchg(place, seen, value) != seen)
    kernel __attribute__((reqd_work_group_size(10, 1, 1))) void k(volatile global int* out) {
      volatile local int total;
      int seen;
      atomic_xchg(&total, 0);  // so that the loop reads a value; the last write before the barrier is still a 5
      UPDATE(&total, 5);
      barrier(CLK_LOCAL_MEM_FENCE);
      UPDATE(&total, seen + (int)get_local_id(0));
      barrier(CLK_LOCAL_MEM_FENCE);
      UPDATE(&out[get_local_id(0)], seen + total);
    })");
  expect_all(run(session, kernel, {30, 10}, 10), 3 * 50, "the result");
}

// https://github.com/pocl/pocl/issues/2156
CASE("field/untaken-exit-before-a-barrier", required::kSynchronization,
     "All work-items run when a path that none of them takes leaves the kernel before a barrier.",
     .may_hang_gpu = true) {
  const Session session;
  const Kernel kernel = session.kernel(R"(
    kernel void k(global int* out, uint limit) {
      local int values[32], leaders[4];
      uint id = get_local_id(0);
      if (id >= limit) return;
      values[id] = get_global_id(0);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id % 8 == 0) {
        if (id / 8 >= limit) return;
        leaders[id / 8] = values[id + 7];
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = leaders[id / 8];
    })");
  expect_each(run(session, kernel, {128, 32}, 128, 32), [](size_t i) { return i | 7; }, "the result");
}

// https://github.com/pocl/pocl/issues/608
CASE("field/rebuild-runs-the-new-code", required::kBuilding,
     "A build with a new -D value or a changed header runs the new code, on the same program or another.") {
  const Session session;
  const TemporaryFolder headers;
  const std::string source = "#include \"tens.h\"\nkernel void k(global int* out) { *out = 10 * TENS + ONES; }";
  const Program reused = session.source(source);
  const auto expect_result = [&](cl_program program, int tens, int ones) {
    headers.write("tens.h", fmt::format("#define TENS {}\n", tens));
    const std::string options = fmt::format("-I \"{}\" -D ONES={}", headers.path(), ones);
    CHECK(clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr));
    expect_all(run(session, kernel_of(program), {1}, 1), 10 * tens + ones, "the result");
    finish(session.queue);
  };
  expect_result(reused, 1, 1);
  expect_result(reused, 1, 2);
  expect_result(session.source(source), 1, 3);
  expect_result(session.source(source), 2, 3);
}

// https://github.com/pocl/pocl/issues/491
CASE("field/kernels-are-found-in-a-reloaded-binary", required::kPrograms,
     "A program made from a binary, in another context and from that one's binary again, has all its kernels.") {
  std::vector<unsigned char> binary = binary_of(Session().build(R"(
    kernel void first(global int* out) { *out = 1; }
    kernel void first_and_more(global int* out, int n) { first(out); *out += n; })"));
  for (int generation = 0; generation < 2; ++generation) {
    const Session session;
    const unsigned char* start = binary.data();
    const size_t size = binary.size();
    const Program program(MAKE(clCreateProgramWithBinary, session.context, 1, &session.device, &size, &start, nullptr));
    CHECK(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    expect_equal(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 2, "the number of kernels");
    expect_all(run(session, kernel_of(program, "first_and_more"), {1}, 1, 4), 5, "the second kernel's result");
    expect_all(run(session, kernel_of(program, "first"), {1}, 1), 1, "the first kernel's result");
    binary = binary_of(program);
  }
}

}  // namespace
}  // namespace refcl::conformance
