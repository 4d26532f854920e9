// Pairs for unified shared memory, buffer addresses and system SVM.
#include <utility>
#include <vector>

#include "../../../support/extension_function.hpp"
#include "../application.hpp"

namespace {

using namespace refcl::test;

class Usm {
 public:
  enum Kind { on_device, shared };

  explicit Usm(Kind kind)
      : ints_(static_cast<int*>((kind == shared ? EXTENSION(clSharedMemAllocINTEL) : EXTENSION(clDeviceMemAllocINTEL))(
            context, device, nullptr, kBytes, 0, nullptr))) {}
  ~Usm() { ok(EXTENSION(clMemBlockingFreeINTEL)(context, ints_)); }
  Usm(const Usm&) = delete;
  Usm& operator=(const Usm&) = delete;

  int* get() const { return ints_; }
  int* release() { return std::exchange(ints_, nullptr); }
  void fill(int value) const {
    ok(EXTENSION(clEnqueueMemFillINTEL)(queue, ints_, &value, sizeof value, kBytes, 0, nullptr, nullptr));
    ok(clFinish(queue));
  }

 private:
  int* ints_;
};

// The pointer is inside a structure, as SYCL passes what a lambda has captured.
cl_kernel capturing(const char* source, const int* pointer, cl_bool has_indirect_access = CL_TRUE) {
  cl_kernel kernel = kernel_in_3_0(source);
  ok(clSetKernelArg(kernel, 0, sizeof pointer, static_cast<const void*>(&pointer)));
  for (const cl_uint kind :
       {CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL})
    ok(clSetKernelExecInfo(kernel, kind, sizeof has_indirect_access, &has_indirect_access));
  return kernel;
}

constexpr const char* kStore = R"(
  typedef struct { global int* to; } Captures;
  kernel void store(Captures c) { c.to[get_global_id(0)] = 7; })";

cl_mem buffer_with_address(cl_ulong& address) {
  cl_mem buffer = clCreateBufferWithProperties(context, kWithAddress, 0, kBytes, nullptr, nullptr);
  ok(clGetMemObjectInfo(buffer, kAddressQuery, sizeof address, &address, nullptr));
  return buffer;
}

}  // namespace

PAIR(usm_overrun_through_an_argument) {
  const Usm data(Usm::shared);
  cl_kernel kernel = kernel_from(R"(
    kernel void shift(global int* to) {
      to[get_global_id(0) + BUG] = 3;  // error: out-of-bounds in shift
    })");
  ok(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, data.get()));
  wait(launch(queue, kernel, {}));
  expect(data.get()[kCount - 1] == 3);
}

PAIR(usm_overrun_through_a_captured_pointer) {
  const Usm data(Usm::on_device);
  const char* source = R"(
    typedef struct { global int* to; } Captures;
    kernel void shift(Captures c) {
      c.to[get_global_id(0) + BUG] = 3;  // error: out-of-bounds in shift
    })";
  wait(launch(queue, capturing(source, data.get()), {}));
}

PAIR(usm_race_through_a_captured_pointer) {
  const Usm data(Usm::shared);
  const char* source = R"(
    typedef struct { global int* to; } Captures;
    kernel void number(Captures c) {
      c.to[BUG ? 0 : get_global_id(0)] = get_global_id(0);  // error: data-race in number
    })";
  wait(launch(queue, capturing(source, data.get()), {}));
}

PAIR(usm_on_the_device_read_before_it_is_written) {
  const Usm data(Usm::on_device);
  if (!bug) data.fill(1);
  const char* source = R"(
    typedef struct { global int* to; } Captures;
    kernel void add(Captures c) {
      if (c.to[get_global_id(0)] > 0) c.to[get_global_id(0)] = 2;  // error: uninitialized in add
    })";
  wait(launch(queue, capturing(source, data.get()), {}));
}

PAIR(usm_used_after_its_free) {
  Usm data(Usm::on_device);
  const char* source = R"(
    typedef struct { global int* to; } Captures;
    kernel void late(Captures c) {
      c.to[get_global_id(0)] = 3;  // error: out-of-bounds in late
    })";
  cl_kernel kernel = capturing(source, data.get());
  if (bug) ok(EXTENSION(clMemFreeINTEL)(context, data.release()));
  const Usm successor(Usm::on_device);  // must not get the freed address
  wait(launch(queue, kernel, {}));
}

PAIR(usm_indexed_from_one) {
  const Usm data(Usm::shared);
  const char* source = R"(
    typedef struct { global int* to; } Captures;
    kernel void number(Captures c, global int* also) {
      size_t i = get_global_id(0) + (BUG ? 0 : 1);
      c.to[i] = 3;  // error: out-of-bounds in number
      also[get_global_id(0) + 1] = 4;
    })";
  const Usm other(Usm::shared);
  cl_kernel kernel = capturing(source, data.get() - 1);
  ok(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 1, other.get() - 1));
  wait(launch(queue, kernel, {}));
  expect(data.get()[0] == 3 && other.get()[kCount - 1] == 4);
}

PAIR(usm_freed_without_a_wait) {
  Usm data(Usm::shared);
  cl_kernel kernel = kernel_from(kIncrement);
  ok(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, data.get()));
  launch(queue, kernel, {});
  const auto free = bug ? EXTENSION(clMemFreeINTEL) : EXTENSION(clMemBlockingFreeINTEL);
  ok(free(context, data.release()));  // error: host-pointer in increment
}

PAIR(usm_copied_after_its_free) {
  Usm data(Usm::on_device);
  const int* from = data.get();
  int first = 0;
  data.fill(1);
  if (bug) ok(EXTENSION(clMemFreeINTEL)(context, data.release()));
  const auto copy = EXTENSION(clEnqueueMemcpyINTEL);
  ok(copy(queue, CL_TRUE, &first, from, sizeof first, 0, nullptr, nullptr));  // error: stale-handle
}

PAIR(usm_freed_twice) {
  Usm data(Usm::shared);
  int* pointer = data.release();
  ok(EXTENSION(clMemFreeINTEL)(context, pointer));
  if (bug) EXTENSION(clMemFreeINTEL)(context, pointer);  // error: stale-handle
}

PAIR(usm_reached_without_indirect_access) {
  const Usm data(Usm::shared);
  wait(launch(queue, capturing(kStore, data.get(), bug ? CL_FALSE : CL_TRUE), {}));  // error: undeclared-svm in store
}

PAIR(usm_written_by_two_unordered_launches) {
  const Usm data(Usm::on_device);
  cl_command_queue any_order = out_of_order_queue();
  cl_kernel kernel = capturing(kStore, data.get());
  cl_event first = launch(any_order, kernel, {});
  launch(any_order, kernel, {}, {bug ? nullptr : first});  // error: command-race in store
  ok(clFinish(any_order));
}

PAIR(buffer_overrun_through_its_address) {
  cl_ulong address = 0;
  cl_mem buffer = buffer_with_address(address);
  cl_kernel kernel = kernel_from(R"(
    kernel void store(global int* to) {
      to[get_global_id(0)] = 3;  // error: out-of-bounds in store
    })");
  ok(extension_function<SetDevicePointer>("clSetKernelArgDevicePointerEXT")(kernel, 0, address + (bug ? 4 : 0)));
  launch(queue, kernel, {});
  expect(element(queue, buffer, 5) == 3);
  clReleaseMemObject(buffer);
}

PAIR(buffer_reached_by_an_address_that_is_not_declared) {
  cl_ulong address = 0;
  cl_mem buffer = buffer_with_address(address);
  cl_kernel kernel = capturing(kStore, reinterpret_cast<int*>(address));
  if (!bug) ok(clSetKernelExecInfo(kernel, kDevicePointers, sizeof address, &address));
  launch(queue, kernel, {});  // error: undeclared-svm in store
  expect(element(queue, buffer, 5) == 7);
  clReleaseMemObject(buffer);
}

PAIR(fine_grained_system_memory_overrun) {
  std::vector<int> data(kCount);
  const char* source = R"(
    kernel void shift(global int* to) {
      to[get_global_id(0) + 4 * BUG] = 3;  // error: out-of-bounds in shift
    })";
  wait(launch(queue, kernel_from(source), {data.data()}));
  expect(data[kCount - 1] == 3);
}

PAIR(fine_grained_system_memory_with_a_race) {
  static int data[kCount];
  const char* source = R"(
    typedef struct { global int* to; } Captures;
    kernel void number(Captures c) {
      c.to[BUG ? 0 : get_global_id(0)] = get_global_id(0);  // error: data-race in number
    })";
  wait(launch(queue, capturing(source, data), {}));
  expect(data[9] == 9);
}

PAIR(fine_grained_system_memory_used_after_its_free) {
  constexpr std::size_t kLarge = std::size_t{64} << 20;  // its pages go back to the system
  const char* source = R"(
    kernel void late(global int* to) {
      to[get_global_id(0)] = 3;  // error: out-of-bounds in late
    })";
  cl_kernel kernel = kernel_from(source);
  std::vector<int> data(kLarge / sizeof(int));
  int* pointer = data.data();
  wait(launch(queue, kernel, {pointer}));
  if (bug) data = std::vector<int>();
  wait(launch(queue, kernel, {pointer}));
}

PAIR(fine_grained_system_memory_of_two_unordered_launches) {
  std::vector<int> data(kCount);
  cl_command_queue any_order = out_of_order_queue();
  cl_kernel kernel = kernel_from(kIncrement);
  cl_event first = launch(any_order, kernel, {data.data()});
  launch(any_order, kernel, {data.data()}, {bug ? nullptr : first});  // error: command-race in increment
  ok(clFinish(any_order));
  expect(data[9] == 2);
}

PAIR(fine_grained_system_memory_that_the_kernel_has_renounced) {
  std::vector<int> data(kCount);
  cl_kernel kernel = capturing(kStore, data.data());
  const cl_bool uses_it = bug ? CL_FALSE : CL_TRUE;
  ok(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof uses_it, &uses_it));
  wait(launch(queue, kernel, {}));  // error: undeclared-svm in store
}
