// Symptoms that users of other drivers reported, in the runtime and the host process. Each names its report.
#include <barrier>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <numeric>
#include <thread>

#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

// https://github.com/pocl/pocl/issues/1430
CASE("field/callback-of-a-failed-user-event", required::kEvents,
     "A completion callback runs, with the error, when its user event is given an error status.") {
  const Session session;
  const Event event = session.user_event();
  const Callback& callback = on_status(event, CL_COMPLETE, [](cl_event, cl_int status) {
    expect(status < 0, "the callback got the status {}", status);
  });
  settle(event, kCancelled);
  callback.wait("waiting for the failed user event's callback");
}

// https://github.com/ROCm/rocm-systems/issues/1345
CASE("field/callback-releases-its-finished-event", required::kEvents,
     "A callback that is added to a finished event may release that event's last reference.") {
  const Session session;
  const Memory buffer = session.ints(64);
  for (int i = 0; i < 100; ++i) {
    Event event = fill(session.queue, buffer, i);
    wait(event);
    on_status(event.disown(), CL_COMPLETE, [](cl_event given, cl_int) { CHECK(clReleaseEvent(given)); }).wait();
  }
  expect_all(read(session.queue, buffer), 99, "the buffer");
}

// https://github.com/CHIP-SPV/chipStar/issues/1090
CASE("field/callbacks-order-host-functions", required::kEvents,
     "Callbacks that complete user events can put host functions between a queue's commands.") {
  const Session session;
  const Memory buffer = session.ints(1);
  constexpr int kRounds = 50;
  int host = 0;
  std::vector<Event> returns;
  std::vector<const Callback*> callbacks;
  for (int round = 0; round < kRounds; ++round) {
    cl_event returned = returns.emplace_back(session.user_event());
    start_read(session.queue, buffer, &host);
    callbacks.push_back(&on_complete(marker(session.queue), [&host, round, returned] {
      expect_equal(host++, round, "the value that a host function sees");
      CHECK(clSetUserEventStatus(returned, CL_COMPLETE));
    }));
    barrier(session.queue, {returned});
    fill(session.queue, buffer, round + 1);
  }
  finish(session.queue);
  for (const Callback* callback : callbacks) callback->wait();
  expect_equal(host, kRounds, "the number of host functions that ran");
}

// https://github.com/pocl/pocl/pull/2216
CASE("field/two-dependencies-fail-at-once", kReference,
     "A command whose two dependencies fail at the same moment ends once, with one of their codes.") {
  const Session session;
  const Memory buffer = session.ints(64);
  constexpr int kRounds = 200;
  std::array<Event, 2> gates;
  std::barrier together(2);
  const std::jthread second([&] {
    for (int round = 0; round < kRounds; ++round) {
      together.arrive_and_wait();
      settle(gates[1], kCancelled - 1);
      together.arrive_and_wait();
    }
  });
  for (int round = 0; round < kRounds; ++round) {
    gates = {session.user_event(), session.user_event()};
    const Event command = fill(session.queue, buffer, 1, {gates[0], gates[1]});
    cl_int reported = CL_COMPLETE;
    const Callback& callback = on_status(command, CL_COMPLETE, [&](cl_event, cl_int status) { reported = status; });
    flush(session.queue);
    together.arrive_and_wait();
    settle(gates[0], kCancelled);
    together.arrive_and_wait();
    const cl_int status = wait_for_error(command);
    expect(status == kCancelled || status == kCancelled - 1, "the command ended with {}", code_name(status));
    callback.wait();
    expect_code(reported, status, "the callback's status");
  }
  expect_all(read(session.queue, buffer), 0, "the target of terminated commands");
}

// https://github.com/KhronosGroup/OpenCL-Docs/issues/1564
CASE("field/queue-works-after-cancelling", kReference,
     "Work can be cancelled through a user event again and again, and the queue stays usable.") {
  const Session session;
  const Memory buffer = session.ints(64);
  for (int round = 1; round <= 5; ++round) {
    const Event cancel = session.user_event();
    const Event cancelled = fill(session.queue, buffer, -1, {cancel});
    flush(session.queue);
    settle(cancel, kCancelled);
    finish(session.queue);
    wait_for_error(cancelled);
    wait(fill(session.queue, buffer, round));
    expect_all(read(session.queue, buffer), round, "the buffer");
  }
}

// https://github.com/KhronosGroup/OpenCL-CTS/issues/1661
CASE("field/blocked-command-does-not-stall-its-queue", kReference,
     "In an out-of-order queue, commands that wait for a user event hold back nothing independent.") {
  const Session session;
  const Queue queue = session.new_queue(kOutOfOrder);
  const Event gate = session.user_event();
  std::vector<Memory> held_back(64);  // more than a driver has threads
  for (Memory& buffer : held_back) {
    buffer = session.ints(4);
    fill(queue, buffer, 1, {gate});
  }
  const Memory free = session.ints(4);
  wait(fill(queue, free, 2));
  expect_all(read(queue, free), 2, "the independent buffer");
  settle(gate);
  finish(queue);
  for (const Memory& buffer : held_back) expect_all(read(queue, buffer), 1, "a buffer that was held back");
}

// https://github.com/intel/compute-runtime/issues/344
CASE("field/submit-time-is-collected", required::kProfiling,
     "A kernel's submit time is not zero, and lies between its queued and start times.") {
  const Session session;
  const Queue queue = session.new_queue(CL_QUEUE_PROFILING_ENABLE);
  const Kernel kernel = session.kernel("kernel void k(global int* out) { out[get_global_id(0)] = 1; }");
  const Memory buffer = session.ints(1024);
  set_arguments(kernel, buffer);
  for (int i = 0; i < 20; ++i) {
    const Event event = launch(queue, kernel, {1024});
    wait(event);
    expect_real_and_ordered(times_of(session, event), "the kernel");
  }
}

// https://github.com/opencv/opencv/issues/4664
CASE("field/library-releases-its-objects-at-shutdown", kReference,
     "A library's static objects may finish and release their handles after the driver's own destructors have run.") {
  in_child([] {
    static struct Cache {
      Context context;
      Queue queue;
      Kernel kernel;
      Memory buffer;

      ~Cache() { expect_all(read(queue, buffer), 1, "the result, at shutdown,"); }
    } cache;
    {
      Session session;
      cache.kernel = session.kernel("kernel void k(global int* out) { out[get_global_id(0)] = 1; }");
      cache.buffer = session.ints(4096);
      cache.queue = std::move(session.queue);
      cache.context = std::move(session.context);
    }
    set_arguments(cache.kernel, cache.buffer);
    launch(cache.queue, cache.kernel, {4096});
    std::exit(0);
  });
}

// https://github.com/openmm/openmm/issues/1886
CASE("field/forked-worker-makes-its-own-context", kReference,
     "A child forked after its parent has run kernels gets a working new context, and so does its own child.") {
  const Session session;
  expect_working(session);
  drain_callbacks(session);
  const auto work = [] {
    const Session own;
    expect_working(own);
    drain_callbacks(own);
  };
  in_child([&] {
    work();
    in_child(work);
  });
  expect_working(session);
}

// Copies the .icd files of the system's other drivers, and returns their number.
int copy_system_vendors(const std::filesystem::path& folder) {
  int count = 0;
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator("/etc/OpenCL/vendors", ignored)) {
    // An installed refcl would be mistaken for the one under test.
    if (file.path().extension() != ".icd" || file.path().stem() == "refcl") continue;
    if (std::filesystem::copy_file(file, folder / file.path().filename(), ignored)) ++count;
  }
  return count;
}

// Builds on each other platform that has a device. What comes of that is not this driver's concern, short of a crash.
void build_on_other_platforms(cl_platform_id except) {
  step("building on the other drivers");
  std::array<cl_platform_id, 64> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (cl_platform_id other : platforms) {
    cl_device_id device = nullptr;
    if (other == nullptr || other == except) continue;
    if (clGetDeviceIDs(other, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) continue;
    const Context context(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr));
    const char* source = "kernel void k(global int* out) { *out = 1; }";
    const Program program(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr));
    clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  }
}

// https://github.com/pocl/pocl/issues/474
CASE("field/other-drivers-work-beside-it", kReference,
     "The driver works in one process with those installed on the system, and with their copies of LLVM.") {
  if (*driver_library() == '\0') skip("the driver's library was not named");
  bool others_work = false;
  bool all_work = false;
  {
    const TemporaryFolder vendors;
    setenv("OCL_ICD_VENDORS", vendors.path().c_str(), 1);
    unsetenv("OCL_ICD_FILENAMES");
    others_work =
        copy_system_vendors(vendors.path()) > 0 && fork_and_wait([] { build_on_other_platforms(nullptr); }) == 0;
    vendors.write("under-test.icd", driver_library());
    all_work = others_work && fork_and_wait([] {
                                expect_working(Session());
                                build_on_other_platforms(platform());
                                expect_working(Session());
                              }) == 0;
  }
  if (!others_work) skip("no other driver is installed, or they crash by themselves");
  expect(all_work, "the process with all drivers failed or crashed");
}

std::vector<void (*)(int)> signal_handlers() {
  std::vector<void (*)(int)> handlers(NSIG);
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) == 0) handlers[number] = action.sa_handler;
  }
  return handlers;
}

// https://github.com/ROCm/legacy-rocm-build/issues/462
CASE("field/signal-handlers-are-left-alone", kReference,
     "Listing platforms, building and launching neither install a signal handler nor replace one.") {
  for (const int number : {SIGINT, SIGUSR1, SIGUSR2}) std::signal(number, [](int) {});
  const auto before = signal_handlers();
  const auto expect_unchanged = [&](const char* action) {
    const auto now = signal_handlers();
    for (int number = 1; number < NSIG; ++number) {
      expect(now[number] == before[number], "{} changed the handler of signal {}", action, number);
    }
  };
  first_device(platform());
  expect_unchanged("listing platforms and devices");
  const Session session;
  expect_unchanged("making a context");
  expect_working(session);
  expect_unchanged("building and launching a kernel");
}

// https://github.com/pocl/pocl/issues/1962
CASE("field/sub-buffers-as-kernel-arguments", required::kCreatingBuffers,
     "A kernel may take two sub-buffers of one buffer, which are then released; the parent has the result.") {
  const Session session;
  const Kernel kernel =
      session.kernel("kernel void k(global uchar* a, global uchar* b) { a[get_global_id(0)] += b[get_global_id(0)]; }");
  const size_t half = session.base_alignment();
  const size_t part = half - 1;  // leaves gaps that no sub-buffer covers
  std::vector<cl_uchar> data(2 * half);
  std::iota(data.begin(), data.end(), 1);
  const Memory parent = session.buffer_of(data);
  for (int round = 0; round < 3; ++round) {
    const Memory low = sub_buffer(parent, 0, part);
    const Memory high = sub_buffer(parent, half, part);
    set_arguments(kernel, low, high);
    launch(session.queue, kernel, {part});
  }
  expect_each(
      read<cl_uchar>(session.queue, parent), [&](size_t i) { return data[i] + (i < part ? 3 * data[half + i] : 0); },
      "the parent");
}

// https://github.com/opencv/opencv/issues/6293
CASE("field/mapping-points-into-the-host-memory", required::kMapping,
     "Mapping a CL_MEM_USE_HOST_PTR buffer, or a sub-buffer of one, gives the matching address in the host memory.") {
  const Session session;
  const size_t origin = session.base_alignment();
  std::vector<char> storage(4 * origin + 64);
  for (const size_t misalignment : {0, 4, 36}) {
    char* host = &storage[misalignment];
    const Memory buffer = session.buffer(4 * origin, CL_MEM_USE_HOST_PTR, host);
    const Memory part = sub_buffer(buffer, origin, origin);
    const auto expect_mapping = [&](cl_mem memory, size_t offset, const char* expected) {
      fill(session.queue, memory, 0x01010101 * static_cast<int>(offset));
      void* mapping = map(session.queue, memory, CL_MAP_READ, offset, 4);
      expect(mapping == expected, "the mapping is at {}, not {}", mapping, static_cast<const void*>(expected));
      expect_equal<int>(*expected, static_cast<int>(offset), "the host memory under the mapping");
      wait(unmap(session.queue, memory, mapping));
    };
    expect_mapping(buffer, 20, host + 20);
    expect_mapping(part, 12, host + origin + 12);
  }
}

}  // namespace
}  // namespace refcl::conformance
