// What memory holds when it is new or the application's own, and what a refused call leaves behind.
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

CASE("objects/new-buffers-read-as-zero", kReference,
     "A new buffer reads as zero, also in memory that an earlier one has used.") {
  const Session session;
  for (const size_t bytes : {4, 256, 4096, 100'000, 4 << 20}) {
    for (const cl_mem_flags flags : {0, CL_MEM_ALLOC_HOST_PTR, 0}) {
      const Memory buffer = session.buffer(bytes, flags);
      expect(read(session.queue, buffer) == std::vector<int>(bytes / 4), "a new buffer of {} bytes is not zero", bytes);
      wait(fill(session.queue, buffer, -1));
    }
  }
}

CASE("objects/local-memory-reads-as-zero", kReference,
     "Local arrays and arguments read as zero in every work-group, whatever earlier groups left there.") {
  const Session session;
  const Kernel kernel = session.kernel(R"(
    kernel void k(global int* out, local int* argument) {
      local int array[16];
      size_t i = get_local_id(0);
      out[get_global_id(0)] = array[15 - i] | argument[15 - i];
      barrier(CLK_LOCAL_MEM_FENCE);
      array[i] = 1;
      argument[i] = 2;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] += 100 * (array[15 - i] + argument[15 - i]);
    })");
  for (int i = 0; i < 2; ++i) expect_all(run(session, kernel, {1024, 16}, 1024, LocalBytes{64}), 300, "the result");
}

template <class T>
void expect_host_pointer_works(const Session& session, cl_kernel add_one) {
  constexpr size_t kCount = 100;
  for (const size_t start : {1, 2, 3, 5, 17}) {
    std::vector<T> host(start + kCount + 1, 7);
    const Memory buffer = session.buffer(kCount * sizeof(T), CL_MEM_USE_HOST_PTR, &host[start]);
    set_arguments(add_one, buffer);
    launch(session.queue, add_one, {kCount});
    void* mapping = map(session.queue, buffer, CL_MAP_READ, 0, kCount * sizeof(T));
    expect(mapping == &host[start], "the mapping is not at the host pointer");
    expect_each(host, [&](size_t i) { return i >= start && i < start + kCount ? 8 : 7; }, "host memory");
    wait(unmap(session.queue, buffer, mapping));
  }
}

CASE("objects/host-pointer-needs-only-element-alignment", kReference,
     "CL_MEM_USE_HOST_PTR takes any address aligned for its element type, and a mapping points into it.") {
  const Session session;
  const Program program = session.build(R"(
    kernel void bytes(global uchar* data) { data[get_global_id(0)] += 1; }
    kernel void floats(global float* data) { data[get_global_id(0)] += 1; })");
  expect_host_pointer_works<cl_uchar>(session, kernel_of(program, "bytes"));
  expect_host_pointer_works<cl_float>(session, kernel_of(program, "floats"));
}

CASE("errors/refused-calls-change-nothing", kReference,
     "A call that is refused for its arguments leaves data, arguments, mappings, events and programs as they were.") {
  const Session session;
  const Program program = session.build("kernel void k(global int* out, int n) { out[0] = n; }");
  const Memory buffer = session.ints(4, 1);
  cl_command_queue queue = session.queue;

  REFUSES(CL_INVALID_BUILD_OPTIONS, clBuildProgram(program, 0, nullptr, "-no-such-option", nullptr, nullptr));
  expect_equal(session.build_status(program), CL_BUILD_SUCCESS, "the build status after refused options");

  const std::vector<int> twos(8, 2);
  cl_event event = nullptr;
  REFUSES(CL_INVALID_VALUE, clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 32, twos.data(), 0, nullptr, &event));
  REFUSES(CL_INVALID_EVENT_WAIT_LIST,
          clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 16, twos.data(), 1, nullptr, &event));
  REFUSES_TO_MAKE(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 16, 1,
                  nullptr, &event);
  expect(event == nullptr, "a refused call returned an event");
  expect_all(read(queue, buffer), 1, "the buffer after refused writes");

  void* mapping = map(queue, buffer, CL_MAP_WRITE, 0, 16);
  REFUSES(CL_INVALID_EVENT_WAIT_LIST, clEnqueueUnmapMemObject(queue, buffer, mapping, 1, nullptr, nullptr));
  expect_equal(info<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 1, "the map count");
  wait(unmap(queue, buffer, mapping));

  const Event user = session.user_event();
  REFUSES(CL_INVALID_VALUE, clSetUserEventStatus(user, CL_RUNNING));
  settle(user);
  REFUSES(CL_INVALID_OPERATION, clSetUserEventStatus(user, kCancelled));
  expect_code(status_of(user), CL_COMPLETE, "the user event's status");

  const Kernel kernel = kernel_of(program);
  set_arguments(kernel, buffer, 5);
  const cl_long wide = 6;
  REFUSES(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 1, sizeof wide, &wide));
  REFUSES(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 0, 1, &wide));
  launch(queue, kernel, {1}, {user});
  expect_equal(read(queue, buffer)[0], 5, "the result after refused arguments");
}

size_t address_space_in_use() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

CASE("errors/lack-of-memory-is-a-code-not-an-exception", kReference,
     "When the host has no memory to give, calls return an error code, and the context works afterwards.") {
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
  skip("a sanitizer ends the process when memory runs out");
#endif
  const Session session;
  // More than a thread's heap can hold, so that it has to come from the system.
  const std::string text(72 << 20, ' ');
  const char* start = text.c_str();
  const size_t size = text.size();
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  const rlimit tight{address_space_in_use() + size / 2, limit.rlim_max};
  expect(setrlimit(RLIMIT_AS, &tight) == 0, "cannot limit the address space");
  cl_int of_program = CL_SUCCESS;
  cl_int of_buffer = CL_SUCCESS;
  try {
    step("making objects that there is no memory for");
    const Program program(clCreateProgramWithSource(session.context, 1, &start, &size, &of_program));
    const Memory buffer(
        clCreateBuffer(session.context, CL_MEM_COPY_HOST_PTR, size, const_cast<char*>(start), &of_buffer));
  } catch (...) {
    fail("a C++ exception left the driver");
  }
  setrlimit(RLIMIT_AS, &limit);
  if (of_program == CL_SUCCESS && of_buffer == CL_SUCCESS) skip("the driver had memory in reserve");
  for (const cl_int code : {of_program, of_buffer}) {
    expect(code == CL_SUCCESS || code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES ||
               code == CL_MEM_OBJECT_ALLOCATION_FAILURE,
           "lack of memory gave {}", code_name(code));
  }
  expect_all(read(session.queue, session.ints(64, 1)), 1, "a later buffer");
}

}  // namespace
}  // namespace refcl::conformance
