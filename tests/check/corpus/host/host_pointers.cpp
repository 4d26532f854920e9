// Pairs for `host-pointer`: memory lent to transfers, behind CL_MEM_USE_HOST_PTR objects, and in SVM.
#include <sys/mman.h>

#include <cstdlib>

#include "../application.hpp"

namespace {

int* allocate(std::size_t size = kBytes) {
  auto* values = static_cast<int*>(std::malloc(size));
  for (std::size_t i = 0; i < size / sizeof(int); ++i) values[i] = static_cast<int>(i);
  return values;
}

void* allocate_pages() { return mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

}  // namespace

PAIR(source_changed_before_the_write_is_done) {
  static int values[kCount] = {1};
  cl_mem data = new_buffer();
  cl_event written = start_write(queue, data, values);  // error: host-pointer
  if (!bug) wait(written);
  values[0] = 2;
  expect(element(queue, data, 0) == 1);
}

PAIR(staging_array_reused_in_a_loop) {
  static int staging[kCount];
  for (int i = 0; i < 3; ++i) {
    staging[kCount - 1] = i;
    cl_event written = start_write(queue, new_buffer(), staging);  // error: host-pointer
    if (!bug) poll_until_complete(written);
  }
}

PAIR(target_changed_while_a_read_is_pending) {
  static int values[kCount + 1];
  cl_event read = start_read(queue, counting_buffer(), values);  // error: host-pointer
  values[bug ? kCount - 1 : kCount] = -1;
  wait(read);
  expect(values[5] == 5);
}

PAIR(source_filled_after_the_user_event) {
  static int values[kCount];
  cl_mem data = new_buffer();
  cl_event go = user_event();
  marker(queue, {go});
  start_write(queue, data, values);  // error: host-pointer
  if (!bug) values[0] = 5;
  ok(clSetUserEventStatus(go, CL_COMPLETE));
  if (bug) values[0] = 5;
  expect(element(queue, data, 0) == 5);
}

// The write has run in both, but only the twin can know that.
PAIR(source_changed_after_a_wait_on_another_queue) {
  static int values[kCount];
  cl_command_queue other = new_queue();
  cl_event written = start_write(queue, new_buffer(), values);  // error: host-pointer
  element(other, counting_buffer(), 0, {bug ? nullptr : written});
  values[0] = 5;
}

PAIR(round_trip_through_one_array) {
  static int values[kCount];
  cl_mem data = new_buffer();
  start_write(queue, data, values);
  for (int i = 0; i < 3; ++i) {
    launch(queue, kernel_from(kIncrement), {data});
    ok(clFinish(queue));
    start_read(queue, data, values);   // error: host-pointer
    start_write(queue, data, values);  // error: host-pointer
  }
  if (bug) values[1] = -1;
  ok(clFinish(queue));
  expect(values[0] == 3);
}

PAIR(rectangle_changed_inside_its_rows) {
  static char picture[16][64];
  const std::size_t origin[3] = {0, 0, 0};
  const std::size_t region[3] = {32, 16, 1};
  const auto send_left_half = [&](cl_mem to) {
    ok(clEnqueueWriteBufferRect(queue, to, CL_FALSE, origin, origin, region, 0, 0, 64, 0, picture, 0, {}, {}));
  };
  send_left_half(new_buffer());  // error: host-pointer
  picture[7][bug ? 31 : 32] = 1;
}

PAIR(small_block_freed_during_a_write) {
  int* values = allocate();
  start_write(queue, new_buffer(), values);  // error: host-pointer
  if (!bug) ok(clFinish(queue));
  std::free(values);
}

// The allocator keeps its own records at the ends of a block, so the middle would look untouched.
PAIR(large_block_freed_while_its_middle_is_written) {
  int* values = allocate(16 * kBytes);
  start_write(queue, new_buffer(), values + 8 * kCount);  // error: host-pointer
  if (!bug) ok(clFinish(queue));
  std::free(values);
}

// free() leaves these bytes as they are.
PAIR(block_freed_before_the_user_event) {
  int* values = allocate();
  cl_event go = user_event();
  start_write(queue, new_buffer(), values + kCount / 2, {go}, {0, 64});  // error: host-pointer
  if (bug) std::free(values);
  ok(clSetUserEventStatus(go, CL_COMPLETE));
  ok(clFinish(queue));
  if (!bug) std::free(values);
}

PAIR(block_moved_by_realloc_during_a_write) {
  int* values = allocate();
  int* neighbour = allocate();
  cl_event written = start_write(queue, new_buffer(), values + kCount / 2, {}, {0, 64});  // error: host-pointer
  if (!bug) wait(written);
  std::free(std::realloc(values, 1024 * kBytes));
  ok(clFinish(queue));
  std::free(neighbour);
}

PAIR(pages_unmapped_during_a_read) {
  void* pages = allocate_pages();
  cl_event read = start_read(queue, counting_buffer(), pages);  // error: host-pointer
  if (!bug) wait(read);
  munmap(pages, kBytes);
}

PAIR(source_freed_by_the_callback_of_an_earlier_command) {
  int* values = allocate();
  cl_event earlier = marker(queue);
  cl_event written = start_write(queue, new_buffer(), values);  // error: host-pointer
  const auto free_values = [](cl_event, cl_int, void* block) { std::free(block), notify(); };
  ok(clSetEventCallback(bug ? earlier : written, CL_COMPLETE, free_values, values));
  await_notification();
}

PAIR(pinned_staging_reused_too_early) {
  cl_mem pinned = new_buffer(kBytes, CL_MEM_ALLOC_HOST_PTR);
  int* staging = map(queue, pinned, CL_MAP_WRITE);
  cl_mem data = new_buffer();
  for (int i = 0; i < 2; ++i) {
    staging[0] = i;
    cl_event written = start_write(queue, data, staging);  // error: host-pointer
    if (!bug) wait(written);
  }
  unmap(queue, pinned, staging);
  expect(element(queue, data, 0) == 1);
}

PAIR(host_pointer_changed_without_a_mapping) {
  static int values[kCount];
  cl_mem data = new_buffer(kBytes, CL_MEM_USE_HOST_PTR, values);  // error: host-pointer in increment
  cl_kernel increment = kernel_from(kIncrement);
  wait(launch(queue, increment, {data}));
  if (!bug) map(queue, data, CL_MAP_WRITE);
  values[0] = 10;
  if (!bug) unmap(queue, data, values);
  launch(queue, increment, {data});  // error: host-pointer in increment
  expect(element(queue, data, 0) == 11);
  values[0] = 0;  // no command uses it again
}

PAIR(host_pointer_changed_through_a_read_mapping) {
  static int values[kCount];
  cl_mem data = new_buffer(kBytes, CL_MEM_USE_HOST_PTR, values);
  map(queue, data, bug ? CL_MAP_READ : CL_MAP_READ | CL_MAP_WRITE)[0] = 5;
  unmap(queue, data, values);
  expect(element(queue, data, 0) == 5);  // error: host-pointer
}

PAIR(host_pointer_changed_outside_the_mapped_part) {
  static int values[kCount];
  cl_mem data = new_buffer(kBytes, CL_MEM_USE_HOST_PTR, values);
  int* half = map(queue, data, CL_MAP_WRITE, {0, kBytes / 2});
  half[kCount / 2 - (bug ? 0 : 1)] = 5;
  unmap(queue, data, half);
  copy(queue, data, new_buffer());  // error: host-pointer
}

// The specification lets a write from the buffer's own memory stand for a mapping.
PAIR(host_pointer_changed_without_a_write) {
  static int values[kCount];
  cl_mem data = new_buffer(kBytes, CL_MEM_USE_HOST_PTR, values);
  values[0] = 5;
  if (!bug) start_write(queue, data, values);
  expect(element(queue, data, 0) == 5);  // error: host-pointer
}

PAIR(use_taken_for_copy) {
  void* pages = allocate_pages();
  cl_mem data = new_buffer(kBytes, bug ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR, pages);
  cl_kernel increment = kernel_from(kIncrement);
  wait(launch(queue, increment, {data}));
  munmap(pages, kBytes);
  launch(queue, increment, {data});  // error: host-pointer in increment
}

PAIR(host_pointer_freed_at_the_release) {
  int* values = allocate();
  cl_mem data = take(new_buffer(kBytes, CL_MEM_USE_HOST_PTR, values));
  copy(queue, data, new_buffer());  // error: host-pointer
  const auto free_values = [](cl_mem, void* block) { std::free(block), notify(); };
  if (!bug) ok(clSetMemObjectDestructorCallback(data, free_values, values));
  ok(clReleaseMemObject(data));
  if (bug) free_values(data, values);
  await_notification();
}

PAIR(image_pixels_changed_under_a_copy) {
  static int pixels[16 * 16];
  cl_mem image = new_image(16, 16, CL_MEM_USE_HOST_PTR, pixels);
  cl_mem to = new_buffer();
  const std::size_t origin[3] = {0, 0, 0};
  const std::size_t region[3] = {16, 16, 1};
  ok(clEnqueueCopyImageToBuffer(queue, image, to, origin, region, 0, 0, nullptr, nullptr));  // error: host-pointer
  if (!bug) ok(clFinish(queue));
  pixels[20] = 1;
}

// ImageMagick freed a buffer's pixels when the last of its events completed, with earlier ones on other queues pending.
PAIR(imagemagick_waits_for_the_last_event_only) {
  static int* pixels = allocate();
  static cl_event events[2];
  static void (*const free_when_done)(cl_event, cl_int, void*) = [](cl_event, cl_int, void*) {
    for (int i = bug ? 1 : 0; i < 2; ++i) {
      cl_int status = CL_QUEUED;
      ok(clGetEventInfo(events[i], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
      if (status != CL_COMPLETE) return ok(clSetEventCallback(events[i], CL_COMPLETE, free_when_done, nullptr));
    }
    std::free(pixels);
    notify();
  };
  cl_mem image = new_buffer(kBytes, CL_MEM_USE_HOST_PTR, pixels);
  cl_kernel twice = kernel_from(kTwice);
  events[0] = launch(queue, twice, {image, new_buffer()});  // error: host-pointer in twice
  events[1] = launch(new_queue(), twice, {image, new_buffer()});
  ok(clSetEventCallback(events[1], CL_COMPLETE, free_when_done, nullptr));
  await_notification();
}

PAIR(svm_changed_without_a_mapping) {
  int* data = new_svm();
  cl_mem out = new_buffer();
  ok(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, data, kBytes, 0, nullptr, nullptr));
  for (int i = 0; i < kCount; ++i) data[i] = i;
  if (!bug) data[0] = 5;
  ok(clEnqueueSVMUnmap(queue, data, 0, nullptr, nullptr));
  ok(clFinish(queue));
  if (bug) data[0] = 5;
  launch(queue, kernel_from(kTwice), {data, out});  // error: host-pointer in twice
  expect(element(queue, out, 0) == 10);
}

PAIR(svm_freed_while_a_write_takes_it_for_host_memory) {
  void* source = take(new_svm(16 * kBytes));
  ok(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, source, kBytes, 0, nullptr, nullptr));
  start_write(queue, new_buffer(), source);  // error: host-pointer
  if (bug) clSVMFree(context, source);
  if (!bug) ok(clEnqueueSVMFree(queue, 1, &source, nullptr, nullptr, 0, nullptr, nullptr));
}

PAIR(svm_freed_under_a_kernel) {
  void* data = take(new_svm());
  cl_kernel clear = kernel_from("kernel void clear(global int* data) { data[get_global_id(0)] = 0; }");
  launch(queue, clear, {static_cast<int*>(data)});  // error: host-pointer in clear
  if (bug) clSVMFree(context, data);                // error: host-pointer in clear
  if (!bug) ok(clEnqueueSVMFree(queue, 1, &data, nullptr, nullptr, 0, nullptr, nullptr));
}
