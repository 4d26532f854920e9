// Pairs for `mapped-access`.
#include "../application.hpp"

PAIR(kernel_reads_a_buffer_mapped_for_writing) {
  cl_mem in = new_buffer();
  cl_mem out = new_buffer();
  int* values = map(queue, in, CL_MAP_WRITE_INVALIDATE_REGION);  // error: mapped-access in twice
  for (int i = 0; i < kCount; ++i) values[i] = i;
  if (!bug) unmap(queue, in, values);
  launch(queue, kernel_from(kTwice), {in, out});  // error: mapped-access in twice
  if (bug) unmap(queue, in, values);
  expect(element(queue, out, 4) == 8);
}

PAIR(kernel_writes_a_buffer_mapped_for_reading) {
  cl_mem watched = counting_buffer();
  cl_mem other = counting_buffer();
  int* values = map(queue, watched, CL_MAP_READ);  // error: mapped-access in twice
  cl_kernel twice = kernel_from(kTwice);
  launch(queue, twice, {bug ? other : watched, bug ? watched : other});  // error: mapped-access in twice
  expect(values[3] == 3);
  unmap(queue, watched, values);
}

PAIR(fill_that_reaches_into_a_mapped_half) {
  cl_mem data = new_buffer();
  int* half = map(queue, data, CL_MAP_WRITE, {kBytes / 2, kBytes / 2});  // error: mapped-access
  fill(queue, data, 1, {}, {0, kBytes / 2 + (bug ? sizeof(int) : 0)});   // error: mapped-access
  half[0] = 2;
  unmap(queue, data, half);
}

PAIR(parent_used_where_its_sub_buffer_is_mapped) {
  cl_mem parent = counting_buffer(2 * kBytes);
  cl_mem part = sub_buffer(parent, kBytes, kBytes);
  int* values = map(queue, part, CL_MAP_READ | CL_MAP_WRITE);  // error: mapped-access
  element(queue, parent, bug ? kCount : kCount - 1);           // error: mapped-access
  unmap(queue, part, values);
}

PAIR(mapped_twice_and_unmapped_once) {
  cl_mem data = counting_buffer();
  int* first = map(queue, data, CL_MAP_READ);  // error: mapped-access
  unmap(queue, data, map(queue, data, CL_MAP_READ));
  if (!bug) unmap(queue, data, first);
  fill(queue, data, 0);  // error: mapped-access
}

PAIR(other_queue_does_not_wait_for_the_unmap) {
  cl_mem data = new_buffer();
  int* values = map(queue, data, CL_MAP_WRITE);  // error: command-race
  values[0] = 5;
  cl_event unmapped = unmap(queue, data, values);
  expect(element(new_queue(), data, 0, {bug ? nullptr : unmapped}) == 5);  // error: command-race
}

PAIR(command_released_before_the_unmap) {
  cl_mem data = new_buffer();
  cl_event go = user_event();
  int* values = map(queue, data, CL_MAP_WRITE);  // error: mapped-access
  copy(new_queue(), data, new_buffer(), {go});   // error: mapped-access
  if (bug) ok(clSetUserEventStatus(go, CL_COMPLETE));
  wait(unmap(queue, data, values));
  if (!bug) ok(clSetUserEventStatus(go, CL_COMPLETE));
}

// A transfer into the mapped pointer of a pinned buffer is no use of that buffer.
PAIR(pinned_buffer_used_before_its_unmap) {
  cl_mem pinned = new_buffer(kBytes, CL_MEM_ALLOC_HOST_PTR);
  cl_mem out = new_buffer();
  int* staging = map(queue, pinned, CL_MAP_WRITE);  // error: mapped-access in twice
  start_read(queue, counting_buffer(), staging);
  if (!bug) unmap(queue, pinned, staging);
  launch(queue, kernel_from(kTwice), {pinned, out});  // error: mapped-access in twice
  expect(element(queue, out, 4) == 8);
}

PAIR(image_filled_where_it_is_mapped) {
  cl_mem image = new_image(8, 8);
  const std::size_t region[3] = {4, 8, 1};
  const auto map_left = [&] {
    const std::size_t origin[3] = {0, 0, 0};
    std::size_t pitch = 0;
    return clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_WRITE, origin, region, &pitch, nullptr, 0, {}, {}, {});
  };
  void* left = map_left();  // error: mapped-access
  const int color[4] = {1};
  const std::size_t right[3] = {bug ? 3U : 4U, 0, 0};
  ok(clEnqueueFillImage(queue, image, color, right, region, 0, nullptr, nullptr));  // error: mapped-access
  unmap(queue, image, left);
}

PAIR(svm_still_mapped_at_a_launch) {
  int* data = new_svm();
  ok(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, data, kBytes, 0, {}, {}));  // error: mapped-access in twice
  for (int i = 0; i < kCount; ++i) data[i] = i;
  if (!bug) ok(clEnqueueSVMUnmap(queue, data, 0, nullptr, nullptr));
  cl_mem out = new_buffer();
  launch(queue, kernel_from(kTwice), {data, out});  // error: mapped-access in twice
  expect(element(queue, out, 4) == 8);
}

PAIR(kernel_uses_one_half_while_the_other_is_mapped) {
  cl_mem whole = counting_buffer(2 * kBytes);
  cl_mem second = bug ? whole : sub_buffer(whole, kBytes, kBytes);
  int* mapped = map(queue, second, CL_MAP_WRITE, {bug ? kBytes : 0, kBytes});  // warning: mapped-access in increment
  cl_mem first = sub_buffer(whole, 0, kBytes);
  wait(launch(queue, kernel_from(kIncrement), {first}));  // warning: mapped-access in increment
  unmap(queue, second, mapped);
}

PAIR(kernel_writes_one_half_while_the_other_is_mapped_for_reading) {
  cl_mem whole = counting_buffer(2 * kBytes);
  cl_mem other = counting_buffer();
  int* mapped = map(queue, whole, CL_MAP_READ, {kBytes, kBytes});     // warning: mapped-access in twice
  if (bug) wait(launch(queue, kernel_from(kTwice), {other, whole}));  // warning: mapped-access in twice
  wait(launch(queue, kernel_from(kTwice), {whole, other}));
  unmap(queue, whole, mapped);
}
