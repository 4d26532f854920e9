// For each freedom that the specification leaves to a driver, a program that wrongly relies on how it is usually
// used, and its correct twin. `freedoms NAME wrong|right` exits with 0 if the result is the expected one.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <map>
#include <numeric>
#include <thread>

#include "tests/support/kernel_runner.hpp"

namespace {

using namespace refcl::test;

OwnedMemory make_int(cl_mem_flags flags, int* value) {
  return OwnedMemory(clCreateBuffer(context(), flags, sizeof(int), value, nullptr));
}

void fill(cl_command_queue on, cl_mem buffer, int value) {
  check(clEnqueueFillBuffer(on, buffer, &value, sizeof value, 0, sizeof value, 0, nullptr, nullptr));
}

int read(cl_mem buffer) {
  int value = 0;
  check(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr));
  return value;
}

// Long enough for an eager driver to have done a little work.
void pause_briefly() { std::this_thread::sleep_for(std::chrono::milliseconds(10)); }

bool command_order(bool right) {
  const OwnedQueue unordered(
      clCreateCommandQueue(context(), device(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr));
  const OwnedMemory buffer = make_int(0, nullptr);
  fill(unordered, buffer, 1);
  if (right) check(clEnqueueBarrierWithWaitList(unordered, 0, nullptr, nullptr));
  pause_briefly();
  fill(unordered, buffer, 2);
  check(clFinish(unordered));
  return read(buffer) == 2;
}

bool transfer_time(bool right) {
  const OwnedMemory buffer = make_int(0, nullptr);
  int value = 1;
  check(
      clEnqueueWriteBuffer(queue(), buffer, right ? CL_TRUE : CL_FALSE, 0, sizeof value, &value, 0, nullptr, nullptr));
  pause_briefly();
  value = 2;
  return read(buffer) == 1;
}

bool callback_time(bool right) {
  static std::atomic<bool> called = false;
  cl_event handle = nullptr;
  check(clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &handle));
  const OwnedEvent marker(handle);
  const auto callback = [](cl_event, cl_int, void*) {
    called = true;
    called.notify_one();
  };
  check(clSetEventCallback(marker, CL_COMPLETE, callback, nullptr));
  check(clFinish(queue()));
  right ? called.wait(false) : pause_briefly();
  return called;
}

bool mapping_is_a_copy(bool right) {
  int value = 0;
  const OwnedMemory buffer = make_int(CL_MEM_USE_HOST_PTR, &value);
  fill(queue(), buffer, 7);
  if (right) clEnqueueMapBuffer(queue(), buffer, CL_FALSE, CL_MAP_READ, 0, sizeof value, 0, nullptr, nullptr, nullptr);
  check(clFinish(queue()));
  return value == 7;
}

bool changes_arrive_at_the_unmap(bool right) {
  int zero = 0;
  const OwnedMemory buffer = make_int(CL_MEM_COPY_HOST_PTR, &zero);
  void* mapped =
      clEnqueueMapBuffer(queue(), buffer, CL_TRUE, CL_MAP_WRITE, 0, sizeof(int), 0, nullptr, nullptr, nullptr);
  *static_cast<int*>(mapped) = 7;
  if (right) check(clEnqueueUnmapMemObject(queue(), buffer, mapped, 0, nullptr, nullptr));
  return read(buffer) == 7;
}

bool svm_is_a_copy(bool right) {
  auto* svm = static_cast<int*>(clSVMAlloc(context(), 0, sizeof(int), 0));
  const int seven = 7;
  check(clEnqueueSVMMemFill(queue(), svm, &seven, sizeof seven, sizeof seven, 0, nullptr, nullptr));
  if (right) check(clEnqueueSVMMap(queue(), CL_FALSE, CL_MAP_READ, svm, sizeof seven, 0, nullptr, nullptr));
  check(clFinish(queue()));
  return *svm == 7;
}

bool unwritten_buffer(bool right) {
  const OwnedMemory buffer = make_int(0, nullptr);
  if (right) fill(queue(), buffer, 0);
  return read(buffer) == 0;
}

// Each work-item of `body` should leave its own index in `out`.
bool counts_up(const std::string& body, const Range& range) {
  std::vector<int> out(range.global[0]);
  std::vector<int> counter(1);
  Program("kernel void k(global int* out, global int* counter) { size_t i = get_global_id(0); " + body + " }")
      .run("k", range, out, counter);
  std::vector<int> expected(out.size());
  std::iota(expected.begin(), expected.end(), 0);
  return out == expected;
}

bool group_order(bool right) {
  return counts_up(right ? "int n = atomic_inc(counter); out[n] = n;" : "out[i] = atomic_inc(counter);", {{8}, {1}});
}

bool item_order(bool right) {
  return counts_up(std::string("local int t[8]; t[i] = i + 1; ") + (right ? "barrier(CLK_LOCAL_MEM_FENCE);" : "") +
                       "out[i] = i == 0 ? 0 : t[i - 1];",
                   {{8}, {8}});
}

// The wrong program takes a sub-group for eight work-items. The right one says so, and the queries then agree.
bool sub_group_size(bool right) {
  const Program program(std::string(right ? "__attribute__((intel_reqd_sub_group_size(8))) " : "") +
                        "kernel void k(global int* sums) { sums[get_global_id(0)] = sub_group_reduce_add(1); }");
  std::vector<int> sums(64);
  const size_t items = sums.size();
  program.run("k", {{items}, {items}}, sums);
  size_t count = 0;
  check(clGetKernelSubGroupInfo(OwnedKernel(clCreateKernel(program.handle(), "k", nullptr)), device(),
                                CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizeof items, &items, sizeof count, &count,
                                nullptr));
  return count == 8 && std::ranges::count(sums, 8) == 64;
}

bool local_size(bool right) { return counts_up(right ? "out[i] = i;" : "out[i] = get_local_id(0);", {{12}}); }

bool unwritten_local_memory(bool right) {
  return counts_up(std::string("volatile local int t[8]; ") + (right ? "t[i] = 0;" : "") + "out[i] = i + t[i];",
                   {{8}, {8}});
}

bool unwritten_variable(bool right) {
  return counts_up(std::string("float sum") + (right ? " = 0" : "") + "; sum += i; out[i] = sum;", {{8}});
}

// A command waits for an event of a queue that nobody flushes.
bool flush(bool right) {
  const OwnedQueue other(clCreateCommandQueue(context(), device(), 0, nullptr));
  cl_event handle = nullptr;
  check(clEnqueueMarkerWithWaitList(other, 0, nullptr, &handle));
  const OwnedEvent marker(handle);
  if (right) check(clFlush(other));
  check(clEnqueueBarrierWithWaitList(queue(), 1, &handle, nullptr));
  return clFinish(queue()) == CL_SUCCESS;
}

// The next three hang on any driver, unless `right`.

bool user_event(bool right) {
  const OwnedEvent gate(clCreateUserEvent(context(), nullptr));
  cl_event handle = gate;
  check(clEnqueueBarrierWithWaitList(queue(), 1, &handle, nullptr));
  const OwnedMemory buffer = make_int(0, nullptr);
  for (int i = 0; i < 30; ++i) fill(queue(), buffer, i);
  if (right) check(clSetUserEventStatus(gate, CL_COMPLETE));
  return read(buffer) == 29;
}

bool endless_kernel(bool right) { return counts_up(right ? "" : "while (atomic_or(counter, 0) == 0) {}", {{1}}); }

bool endless_callback(bool right) {
  static std::atomic<bool> may_return = right;
  static std::atomic<bool> has_returned = false;
  cl_mem buffer = clCreateBuffer(context(), 0, 1, nullptr, nullptr);
  const auto callback = [](cl_mem, void*) {
    may_return.wait(false);
    has_returned = true;
    has_returned.notify_one();
  };
  check(clSetMemObjectDestructorCallback(buffer, callback, nullptr));
  check(clReleaseMemObject(buffer));
  has_returned.wait(false);
  return true;
}

// Prints what three fills return, how their commands end, and what the buffer then holds.
bool show_fills(bool /*right*/) {
  const OwnedMemory buffer = make_int(0, nullptr);
  for (int i = 1; i <= 3; ++i) {
    cl_event event = nullptr;
    cl_int status = 1;
    const cl_int code = clEnqueueFillBuffer(queue(), buffer, &i, sizeof i, 0, sizeof i, 0, nullptr, &event);
    check(clFinish(queue()));
    if (event != nullptr)
      clGetEventInfo(OwnedEvent(event), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    std::printf("%d %d %d\n", code, status, read(buffer));
  }
  return true;
}

// Prints all that a schedule decides, for comparing one run with another.
bool show_decisions(bool /*right*/) {
  const OwnedQueue unordered(
      clCreateCommandQueue(context(), device(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr));
  const OwnedMemory buffer = make_int(0, nullptr);
  for (int i = 0; i < 40; ++i) {
    fill(unordered, buffer, i);
    if (i % 4 == 3) std::printf("%d ", read(buffer));
  }
  check(clFinish(unordered));
  Program("kernel void k() { printf(\"%d/%d \", (int)get_global_id(0), (int)get_local_size(0)); }").run("k", {{24}});
  return true;
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, bool (*)(bool)> programs = {
      {"command-order", command_order},
      {"transfer-time", transfer_time},
      {"callback-time", callback_time},
      {"mapping-is-a-copy", mapping_is_a_copy},
      {"changes-arrive-at-the-unmap", changes_arrive_at_the_unmap},
      {"svm-is-a-copy", svm_is_a_copy},
      {"unwritten-buffer", unwritten_buffer},
      {"group-order", group_order},
      {"item-order", item_order},
      {"local-size", local_size},
      {"sub-group-size", sub_group_size},
      {"unwritten-local-memory", unwritten_local_memory},
      {"unwritten-variable", unwritten_variable},
      {"flush", flush},
      {"user-event", user_event},
      {"endless-kernel", endless_kernel},
      {"endless-callback", endless_callback},
      {"show-fills", show_fills},
      {"show-decisions", show_decisions},
  };
  if (count != 3 || !programs.contains(arguments[1])) return 2;
  return programs.at(arguments[1])(std::string(arguments[2]) == "right") ? 0 : 1;
}
