// Applications that are no pairs, for the tests of reports and of the checker's own memory.
#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>

#include "application.hpp"

#define SCENARIO PAIR

namespace {

void print_peak_kibibytes() {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%ld\n", usage.ru_maxrss);
}

void race_repeatedly() {
  cl_mem data = new_buffer();
  cl_command_queue other = new_queue();
  for (int i = 0; i < amount; ++i) {
    cl_event first = fill(queue, data, 1);
    cl_event second = fill(other, data, 2);
    wait(first);
    wait(second);
  }
}

// Prints the peak after a quarter of the rounds, and at the end.
template <class Round>
void measure_rounds(Round round) {
  for (int i = 0; i < amount; ++i) {
    round();
    if (i == amount / 4) print_peak_kibibytes();
  }
  print_peak_kibibytes();
}

// Asks for no events, so that the table of handles stays as it is.
void measure_mixed_commands(cl_command_queue on) {
  static int values[kCount];
  cl_mem in = counting_buffer();
  cl_mem outs[3] = {new_buffer(), new_buffer(), new_buffer(kBytes, CL_MEM_USE_HOST_PTR, values)};
  cl_kernel twice = kernel_from(kTwice);
  wait(launch(on, twice, {in, outs[0]}));
  measure_rounds([&] {
    int result[kCount];
    ok(clEnqueueTask(on, twice, 0, nullptr, nullptr));
    ok(clEnqueueCopyBuffer(on, in, outs[1], 0, 0, kBytes, 0, nullptr, nullptr));
    ok(clEnqueueCopyBuffer(on, in, outs[2], 0, 0, kBytes, 0, nullptr, nullptr));
    ok(clEnqueueBarrier(on));
    ok(clEnqueueReadBuffer(on, outs[1], CL_FALSE, 0, kBytes, result, 0, nullptr, nullptr));
    ok(clFinish(on));
  });
}

}  // namespace

SCENARIO(repeated_race) { race_repeatedly(); }

SCENARIO(repeated_race_and_crash) {
  race_repeatedly();
  std::abort();
}

SCENARIO(repeated_overrun) {
  cl_kernel overrun = kernel_from("kernel void overrun(global int* out) {\n  out[get_global_id(0) + 3] = 1;\n}");
  cl_mem out = new_buffer();
  for (int i = 0; i < amount; ++i) launch(queue, overrun, {out});
}

SCENARIO(hostile_source) {
  run("kernel void overrun(global int* out) { out[-1] = 1; } // \x1b[2J \"}{0} [link](1) \\ <b> %s \xff \xc3\xa9",
      {new_buffer()});
}

SCENARIO(hostile_file_name) {
  run(R"(#line 7 "a b/\"{0}\"#?.cl"
    kernel void overrun(global int* out) { out[-1] = 1; })",
      {new_buffer()});
}

SCENARIO(hostile_kernel_name) {
  cl_program program = nullptr;
  ok(clGetKernelInfo(kernel_from(kIncrement), CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr));
  clCreateKernel(program, "\x1b[2J \"}{0} [link](1)\n\\ <b> %s \xff \xc3\xa9", nullptr);
}

SCENARIO(many_commands_in_order) { measure_mixed_commands(queue); }

SCENARIO(many_commands_out_of_order) { measure_mixed_commands(out_of_order_queue()); }

// Nothing orders these, and the host never waits in a way that the checker could use.
SCENARIO(many_commands_never_waited_for) {
  cl_command_queue any_order = out_of_order_queue();
  measure_rounds([&] {
    for (int i = 0; i < 5; ++i) {
      ok(clEnqueueNativeKernel(any_order, [](void*) { notify(); }, nullptr, 0, 0, nullptr, nullptr, 0, {}, {}));
    }
    ok(clFlush(any_order));
    for (int i = 0; i < 5; ++i) await_notification();
  });
}

SCENARIO(many_transfers_before_one_wait) {
  static int values[kCount];
  cl_mem data = counting_buffer();
  for (int i = 0; i < amount; ++i) ok(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, kBytes, values, 0, {}, {}));
}

// Two buffers of AMOUNT mebibytes each, with every byte in use. Prints the peak before and after.
SCENARIO(large_buffers) {
  const std::size_t size = static_cast<std::size_t>(amount) << 20;
  cl_kernel twice = kernel_from(kTwice);
  wait(launch(queue, twice, {counting_buffer(), new_buffer()}));
  print_peak_kibibytes();
  cl_mem first = new_buffer(size);
  cl_mem second = new_buffer(size);
  fill(queue, first, 1, {}, {0, size});
  for (int i = 0; i < 2; ++i) {
    launch(queue, twice, {first, second}, {}, {size / sizeof(int), 64});
    launch(queue, twice, {second, first}, {}, {size / sizeof(int), 64});
  }
  expect(element(queue, first, 0) == 16);
  print_peak_kibibytes();
}
