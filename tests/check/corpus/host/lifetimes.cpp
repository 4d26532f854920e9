// Pairs for `stale-handle`, `leak` and `api-error`.
#include <cstdlib>

#include "../application.hpp"

PAIR(buffer_used_after_its_release) {
  cl_mem data = take(counting_buffer());  // error: stale-handle
  if (!bug) ok(clRetainMemObject(data));
  ok(clReleaseMemObject(data));  // error: stale-handle
  int value = 0;
  clEnqueueReadBuffer(queue, data, CL_TRUE, 4, 4, &value, 0, nullptr, nullptr);  // error: stale-handle
  expect(value == 1);
  if (!bug) ok(clReleaseMemObject(data));
}

PAIR(argument_released_before_the_launch) {
  cl_mem data = take(counting_buffer());  // error: stale-handle
  cl_kernel increment = kernel_from(kIncrement);
  ok(clSetKernelArg(increment, 0, sizeof(cl_mem), &data));
  if (bug) ok(clReleaseMemObject(data));                                       // error: stale-handle
  expect(clEnqueueTask(queue, increment, 0, nullptr, nullptr) == CL_SUCCESS);  // error: stale-handle
  if (!bug) ok(clReleaseMemObject(data));
}

PAIR(svm_argument_freed_before_the_launch) {
  int* data = take(new_svm());  // error: stale-handle
  cl_kernel clear = kernel_from("kernel void clear(global int* data) { *data = 0; }");
  ok(clSetKernelArgSVMPointer(clear, 0, data + 1));
  if (bug) clSVMFree(context, data);                                       // error: stale-handle
  expect(clEnqueueTask(queue, clear, 0, nullptr, nullptr) == CL_SUCCESS);  // error: stale-handle
  ok(clFinish(queue));
  if (!bug) clSVMFree(context, data);
}

PAIR(svm_freed_twice) {
  void* data = take(new_svm());
  clSVMFree(context, data);                  // error: stale-handle
  clSVMFree(context, bug ? data : nullptr);  // error: stale-handle
}

PAIR(released_event_in_a_wait_list) {
  cl_event filled = take(fill(queue, new_buffer(), 1));
  if (bug) ok(clReleaseEvent(filled));                                            // error: stale-handle
  expect(clEnqueueMarkerWithWaitList(queue, 1, &filled, nullptr) == CL_SUCCESS);  // error: stale-handle
  if (!bug) ok(clReleaseEvent(filled));
}

PAIR(kernel_released_twice) {
  cl_kernel increment = kernel_from(kIncrement);
  cl_kernel copy = bug ? take(increment) : clCloneKernel(take(increment), nullptr);
  ok(clReleaseKernel(increment));               // error: stale-handle
  expect(clReleaseKernel(copy) == CL_SUCCESS);  // error: stale-handle
}

// A query hands out the parent anew, which the sub-buffer has kept alive.
PAIR(parent_used_through_its_old_handle) {
  cl_mem parent = take(counting_buffer());
  cl_mem part = sub_buffer(parent, 0, kAlignment);
  ok(clReleaseMemObject(parent));  // error: stale-handle
  if (!bug) ok(clGetMemObjectInfo(part, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, nullptr));
  std::size_t size = 0;
  clGetMemObjectInfo(parent, CL_MEM_SIZE, sizeof size, &size, nullptr);  // error: stale-handle
  expect(size == kBytes);
}

// OpenCL.jl's finalizers ran at exit in any order, and a buffer's called clFinish on a queue that was gone.
PAIR(opencl_jl_finalizes_a_buffer_after_its_queue) {
  static cl_command_queue its_queue = take(new_queue());  // error: stale-handle
  static cl_mem buffer = take(new_buffer());
  fill(its_queue, buffer, 1);
  if (!bug) ok(clRetainCommandQueue(its_queue));
  std::atexit([] {
    expect(clFinish(its_queue) == CL_SUCCESS);  // error: stale-handle
    ok(clReleaseMemObject(buffer));
    if (!bug) ok(clReleaseCommandQueue(its_queue));
  });
  std::atexit([] { ok(clReleaseCommandQueue(its_queue)); });  // error: stale-handle
}

PAIR(events_of_a_loop_never_released) {
  for (int i = 0; i < 10; ++i) {
    cl_event event = nullptr;
    ok(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &event));  // warning: leak
    if (!bug) ok(clReleaseEvent(event));
  }
}

PAIR(retain_without_a_release) {
  static struct Holder {
    cl_mem buffer = nullptr;
    ~Holder() {
      if (!bug) ok(clReleaseMemObject(buffer));
    }
  } holder;
  holder.buffer = new_buffer();  // warning: leak
  ok(clRetainMemObject(holder.buffer));
}

// In the twin the buffer lasts to the end, but the application does not hold it.
PAIR(buffer_left_to_a_command_that_never_runs) {
  cl_command_queue stuck = take(new_queue());
  cl_mem data = take(new_buffer());  // warning: leak
  fill(stuck, data, 1, {user_event()});
  if (!bug) ok(clReleaseMemObject(data));
  ok(clReleaseCommandQueue(stuck));
}

PAIR(svm_never_freed) {
  void* data = clSVMAlloc(context, 0, kBytes, 0);  // warning: leak
  const auto free = [](cl_command_queue, cl_uint, void** list, void*) { clSVMFree(context, list[0]); };
  if (!bug) ok(clEnqueueSVMFree(queue, 1, &data, free, nullptr, 0, nullptr, nullptr));
}

PAIR(read_past_the_end_of_a_buffer) {
  cl_mem data = counting_buffer();
  int value = 0;
  clEnqueueReadBuffer(queue, data, CL_TRUE, kBytes - (bug ? 0 : 4), 4, &value, 0, {}, {});  // warning: api-error
  expect(value == kCount - 1);
}

PAIR(argument_of_the_wrong_size) {
  cl_kernel take_long = kernel_from("kernel void take_long(long value) {}");
  const cl_long value = 1;
  expect(clSetKernelArg(take_long, 0, bug ? sizeof(int) : sizeof value, &value) == CL_SUCCESS);  // warning: api-error
  run(kIncrement, {counting_buffer()});
}

// That there is no such device is an answer, not a failure.
PAIR(device_asked_for_with_no_room_for_it) {
  cl_platform_id platform = nullptr;
  ok(clGetPlatformIDs(1, &platform, nullptr));
  cl_device_id found = nullptr;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, bug ? 0 : 1, &found, nullptr);  // warning: api-error
  new_buffer();
}
