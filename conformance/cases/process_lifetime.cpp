// The driver through a process's exit, dlclose and fork.
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

// Made before the driver is loaded, so it is destroyed after the driver's own statics.
struct LateUser {
  const Session* session = nullptr;

  ~LateUser() {
    step("using the driver in a static destructor");
    expect_working(*session);
    drain_callbacks(*session);
    expect_working(Session());
  }
};

CASE("process/calls-work-in-static-destructors", kReference,
     "A static destructor may build, launch, get a callback and make a new context.") {
  in_child([] {
    static LateUser user;
    const Session session;
    expect_working(session);
    user.session = &session;
    std::exit(0);
  });
}

CASE("process/first-call-may-come-from-an-exit-handler", kReference,
     "The first context of a process may be made and used in an exit handler.") {
  in_child([] {
    std::atexit([] { expect_working(Session()); });
    std::exit(0);
  });
}

// `body` ends by calling exit with the status that it is given.
void expect_clean_exit(const std::function<void(int status)>& body) {
  constexpr int kStatus = 42;
  const Capture errors(STDERR_FILENO);
  const int status = fork_and_wait([&] { body(kStatus); });
  if (WIFEXITED(status) && WEXITSTATUS(status) == kSkippedStatus) _exit(kSkippedStatus);
  expect(WIFEXITED(status), "the process was killed by signal {}: {}", WTERMSIG(status), errors.text());
  expect(WEXITSTATUS(status) == kStatus, "the exit status is {}: {}", WEXITSTATUS(status), errors.text());
  expect(errors.text().empty(), "the process printed: {}", errors.text());
}

[[noreturn]] void exit_now(int status) {
  step("exit");
  std::exit(status);
}

CASE("process/exit-with-blocked-work", kReference,
     "exit is prompt and clean while commands are blocked, a thread waits for them and a callback runs.") {
  expect_clean_exit([](int status) {
    const Session session;
    const Memory buffer = session.ints(64);
    const Event never = session.user_event();
    on_complete(fill(session.queue, buffer, 1, {never}));
    Signal entered;
    std::thread([&] {
      on_complete(session.finished_event(), [&] {
        entered.raise();
        while (true) pause();
      });
    }).detach();
    std::thread([&] {
      entered.raise();
      clFinish(session.queue);
    }).detach();
    entered.wait("waiting for the callback and the waiter", 2);
    exit_now(status);
  });
}

CASE("process/exit-while-a-kernel-runs", kReference, "exit is prompt and clean while an endless kernel runs.",
     .may_hang_gpu = true) {
  expect_clean_exit([](int status) {
    const Session session;
    const Kernel kernel = session.kernel("kernel void k(volatile global int* flag) { while (*flag == 0) {} }");
    const Memory flag = session.ints(1);
    set_arguments(kernel, flag);
    const Event event = launch(session.queue, kernel, {4, 1});
    flush(session.queue);
    step("waiting for the kernel to start");
    while (status_of(event) > CL_RUNNING) leave_a_window();
    leave_a_window();
    exit_now(status);
  });
}

// Builds one program after another on a thread of its own, for as long as it lives.
class Builder {
 public:
  explicit Builder(const Session& session)
      : thread_([this, &session](const std::stop_token& stop) {
          for (int i = 0; !stop.stop_requested(); ++i) {
            const Kernel kernel =
                session.kernel(fmt::format("kernel void k(global float* x) {{ *x = tan(*x + {}); }}", i));
            run<float>(session, kernel, {1}, 1);
            rounds_.raise();
          }
        }) {
    rounds_.wait("waiting for the first build");
    leave_a_window();
  }

 private:
  Signal rounds_;
  std::jthread thread_;
};

CASE("process/exit-while-a-build-runs", kReference, "exit is clean while another thread compiles.") {
  expect_clean_exit([](int status) {
    // The last of the exit handlers, so the build goes on after the driver's statics are gone.
    std::atexit([] {
      for (int i = 0; i < 20; ++i) leave_a_window();
    });
    const Session session;
    const Builder builder(session);
    exit_now(status);
  });
}

// Through the dispatch table alone, since the loader would keep the library open.
void use_without_the_loader(void* library) {
  using LookUp = void* (*)(const char*);
  using ListPlatforms = cl_int (*)(cl_uint, cl_platform_id*, cl_uint*);
  const auto look_up = reinterpret_cast<LookUp>(dlsym(library, "clGetExtensionFunctionAddress"));
  expect(look_up != nullptr, "the library does not export clGetExtensionFunctionAddress");
  cl_platform_id id = nullptr;
  CHECK(reinterpret_cast<ListPlatforms>(look_up("clIcdGetPlatformIDsKHR"))(1, &id, nullptr));
  const cl_icd_dispatch& api = **reinterpret_cast<cl_icd_dispatch**>(id);

  cl_device_id device = nullptr;
  CHECK(api.clGetDeviceIDs(id, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  cl_context context = MAKE(api.clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  cl_command_queue queue = MAKE(api.clCreateCommandQueue, context, device, 0);
  cl_mem buffer = MAKE(api.clCreateBuffer, context, 0, sizeof(int), nullptr);
  const char* source = "kernel void k(global int* out) { *out = 42; }";
  cl_program program = MAKE(api.clCreateProgramWithSource, context, 1, &source, nullptr);
  CHECK(api.clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  cl_kernel kernel = MAKE(api.clCreateKernel, program, "k");
  CHECK(api.clSetKernelArg(kernel, 0, sizeof buffer, static_cast<void*>(&buffer)));
  CHECK(api.clEnqueueTask(queue, kernel, 0, nullptr, nullptr));
  int result = 0;
  CHECK(api.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof result, &result, 0, nullptr, nullptr));
  expect_equal(result, 42, "the kernel's result");
  CHECK(api.clReleaseKernel(kernel));
  CHECK(api.clReleaseProgram(program));
  CHECK(api.clReleaseMemObject(buffer));
  CHECK(api.clReleaseCommandQueue(queue));
  CHECK(api.clReleaseContext(context));
}

CASE("process/dlclose-and-dlopen-again", kReference,
     "The driver can be opened, used, closed, and opened and used again.") {
  if (*driver_library() == '\0') skip("the driver's library was not named");
  for (int round = 0; round < 2; ++round) {
    step("dlopen and use");
    void* library = dlopen(driver_library(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) fail(dlerror());
    use_without_the_loader(library);
    step("dlclose");
    expect(dlclose(library) == 0, "dlclose failed");
    leave_a_window();
  }
}

CASE("process/fork-before-the-first-context", kReference,
     "A child forked after devices were listed, but before the first context, works fully.") {
  cl_device_id device = first_device(platform());
  text_info(clGetDeviceInfo, device, CL_DEVICE_NAME);
  in_child([&] {
    const Session session(device);
    expect_working(session);
    drain_callbacks(session);
  });
  expect_working(Session(device));
}

CASE("process/fork-leaves-the-parents-handles-behind", kReference,
     "In a forked child the parent's queues, buffers and events give errors instead of hanging; the parent goes on.") {
  const Session session;
  const Memory buffer = session.ints(64);
  const Event gate = session.user_event();
  const Event blocked = fill(session.queue, buffer, 1, {gate});
  in_child([&] {
    int host = 0;
    const auto expect_error = [](cl_int code, const char* call) {
      expect(code < 0, "{} succeeded in the child", call);
    };
    step("using the parent's handles in a child");
    expect_error(clFinish(session.queue), "clFinish");
    expect_error(clWaitForEvents(1, blocked.address()), "clWaitForEvents");
    expect_error(clEnqueueReadBuffer(session.queue, buffer, CL_TRUE, 0, 4, &host, 0, nullptr, nullptr), "a read");
    expect_error(clSetUserEventStatus(gate, CL_COMPLETE), "clSetUserEventStatus");
  });
  settle(gate);
  expect_all(read(session.queue, buffer), 1, "the parent's buffer");
}

CASE("process/fork-while-a-build-runs", kReference,
     "A child forked while another thread compiles gets a working context or an error with a message, never a hang.") {
  const Session session;
  const Builder builder(session);
  in_child([&] {
    const Capture errors(STDERR_FILENO);
    cl_int code = CL_SUCCESS;
    step("making a context and building in the child");
    const Context context(clCreateContext(nullptr, 1, &session.device, nullptr, nullptr, &code));
    std::string log;
    if (code == CL_SUCCESS) {
      const Session fresh(session.device);
      const Program program = fresh.source("kernel void k() {}");
      code = clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
      if (code == CL_SUCCESS) return expect_working(fresh);
      log = fresh.build_log(program);
    }
    expect(!errors.text().empty() || !log.empty(), "the child got {} without a message", code_name(code));
  });
}

}  // namespace
}  // namespace refcl::conformance
