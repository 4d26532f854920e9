// Pairs for `command-race`: every source of order, and every way for two commands to share bytes or not to.
#include "../application.hpp"

namespace {

void notify_on_status(cl_event /*event*/, cl_int /*status*/, void* /*data*/) { notify(); }

}  // namespace

PAIR(two_queues_without_an_event) {
  cl_mem data = counting_buffer();
  cl_event incremented = launch(queue, kernel_from(kIncrement), {data});      // error: command-race in increment
  expect(element(new_queue(), data, 7, {bug ? nullptr : incremented}) == 8);  // error: command-race in increment
}

PAIR(variable_written_by_two_unordered_launches) {
  cl_kernel kernel = kernel_in_3_0("global int count; kernel void tick() { if (get_global_id(0) == 0) ++count; }");
  cl_event first = launch(queue, kernel, {});                      // error: command-race in tick
  wait(launch(new_queue(), kernel, {}, {bug ? nullptr : first}));  // error: command-race in tick
  wait(first);
}

PAIR(out_of_order_queue_without_a_barrier) {
  cl_command_queue any_order = out_of_order_queue();
  cl_mem data = new_buffer();
  fill(any_order, data, 5);  // error: command-race
  if (!bug) barrier(any_order);
  expect(element(any_order, data, 0) == 5);  // error: command-race
}

PAIR(marker_taken_for_a_barrier) {
  cl_command_queue any_order = out_of_order_queue();
  cl_mem data = new_buffer();
  fill(any_order, data, 5);  // error: command-race
  cl_event all_before = marker(any_order);
  expect(element(any_order, data, 0, {bug ? nullptr : all_before}) == 5);  // error: command-race
}

PAIR(barrier_that_names_the_wrong_event) {
  cl_command_queue any_order = out_of_order_queue();
  cl_mem first = new_buffer();
  cl_mem second = new_buffer();
  cl_event first_filled = fill(any_order, first, 1);
  cl_event second_filled = fill(any_order, second, 2);  // error: command-race
  barrier(any_order, {bug ? first_filled : second_filled});
  expect(element(any_order, second, 0) == 2);  // error: command-race
}

PAIR(marker_enqueued_too_early) {
  cl_mem data = new_buffer();
  cl_event early = marker(queue);
  fill(queue, data, 5);  // error: command-race
  cl_event late = marker(queue);
  expect(element(new_queue(), data, 0, {bug ? early : late}) == 5);  // error: command-race
}

PAIR(order_through_a_third_queue) {
  cl_mem data = new_buffer();
  cl_command_queue middle = new_queue();
  cl_event filled = fill(queue, data, 5);  // error: command-race
  marker(middle, {bug ? nullptr : filled});
  cl_event unrelated = fill(middle, new_buffer(), 0);
  expect(element(new_queue(), data, 0, {unrelated}) == 5);  // error: command-race
}

PAIR(join_that_misses_one_branch) {
  cl_command_queue any_order = out_of_order_queue();
  cl_mem source = new_buffer();
  cl_event filled = fill(any_order, source, 1);
  cl_event left = copy(any_order, source, new_buffer(), {filled});
  cl_event right = copy(any_order, source, new_buffer(), {filled});  // error: command-race
  fill(any_order, source, 2, {left, bug ? nullptr : right});         // error: command-race
}

PAIR(one_of_many_commands_left_out_of_a_marker) {
  cl_command_queue any_order = out_of_order_queue();
  cl_mem data = new_buffer();
  fill(bug ? queue : any_order, data, 5);  // error: command-race
  for (int i = 0; i < 100; ++i) wait(fill(any_order, new_buffer(), i));
  expect(element(any_order, data, 0, {marker(any_order)}) == 5);  // error: command-race
}

PAIR(user_event_set_before_the_wait) {
  cl_mem data = new_buffer();
  cl_event go = user_event();
  fill(new_queue(), data, 2, {go});       // error: command-race
  cl_event first = fill(queue, data, 1);  // error: command-race
  if (!bug) wait(first);
  ok(clSetUserEventStatus(go, CL_COMPLETE));
}

PAIR(user_event_set_by_the_wrong_callback) {
  cl_mem data = new_buffer();
  cl_event go = user_event();
  cl_event earlier = marker(queue);
  cl_event filled = fill(queue, data, 5);  // error: command-race
  const auto set = [](cl_event, cl_int, void* event) {
    clSetUserEventStatus(static_cast<cl_event>(event), CL_COMPLETE);
  };
  ok(clSetEventCallback(bug ? earlier : filled, CL_COMPLETE, set, go));
  expect(element(new_queue(), data, 0, {go}) == 5);  // error: command-race
}

PAIR(callback_for_the_start_taken_for_the_end) {
  cl_mem data = new_buffer();
  cl_event filled = fill(queue, data, 5);  // error: command-race
  ok(clSetEventCallback(filled, bug ? CL_RUNNING : CL_COMPLETE, notify_on_status, nullptr));
  await_notification();
  expect(element(new_queue(), data, 0) == 5);  // error: command-race
}

PAIR(blocking_read_on_the_wrong_queue) {
  cl_mem data = new_buffer();
  cl_command_queue other = new_queue();
  fill(queue, data, 5);  // error: command-race
  element(bug ? other : queue, counting_buffer(), 0);
  expect(element(other, data, 0) == 5);  // error: command-race
}

PAIR(flush_taken_for_finish) {
  cl_mem data = new_buffer();
  fill(queue, data, 5);  // error: command-race
  ok(bug ? clFlush(queue) : clFinish(queue));
  expect(element(new_queue(), data, 0) == 5);  // error: command-race
}

PAIR(order_by_a_status_query_alone) {
  cl_mem data = new_buffer();
  cl_event filled = fill(queue, data, 5);  // warning: command-race
  poll_until_complete(filled);
  if (!bug) wait(filled);
  expect(element(new_queue(), data, 0) == 5);  // warning: command-race
}

PAIR(halves_that_overlap_by_one_element) {
  cl_mem data = new_buffer();
  fill(queue, data, 1, {}, {0, kBytes / 2 + (bug ? sizeof(int) : 0)});  // error: command-race
  fill(new_queue(), data, 2, {}, {kBytes / 2, kBytes / 2});             // error: command-race
}

PAIR(sub_buffers_that_overlap) {
  cl_mem parent = counting_buffer(2 * kBytes);
  cl_kernel increment = kernel_from(kIncrement);
  cl_mem second = sub_buffer(parent, bug ? kBytes - kAlignment : kBytes, kBytes);
  launch(queue, increment, {sub_buffer(parent, 0, kBytes)});  // error: command-race in increment
  launch(new_queue(), increment, {second});                   // error: command-race in increment
}

PAIR(sub_buffer_against_its_parent) {
  cl_mem parent = counting_buffer(2 * kBytes);
  fill(queue, sub_buffer(parent, kBytes, kBytes), 5);       // error: command-race
  element(new_queue(), parent, bug ? kCount : kCount - 1);  // error: command-race
}

PAIR(kernels_on_interleaved_bytes) {
  cl_kernel stripe = kernel_from(R"(
    kernel void stripe(global char* data, int phase) { data[2 * get_global_id(0) + phase] = phase; })");
  cl_mem data = new_buffer();
  launch(queue, stripe, {data, 1});                  // error: command-race in stripe
  launch(new_queue(), stripe, {data, bug ? 3 : 0});  // error: command-race in stripe
}

PAIR(shared_input_that_one_kernel_writes) {
  cl_kernel limit = kernel_from(R"(
    kernel void limit(global int* in, global int* out, int most) {
      const size_t i = get_global_id(0);
      if (in[i] > most) in[i] = most;
      out[i] = in[i];
    })");
  cl_mem in = counting_buffer();
  launch(queue, limit, {in, new_buffer(), kCount});                        // error: command-race in limit
  launch(new_queue(), limit, {in, new_buffer(), kCount - (bug ? 2 : 1)});  // error: command-race in limit
}

PAIR(atomic_counter_read_too_early) {
  cl_kernel count = kernel_from("kernel void count(global int* total) { atomic_inc(total); }");
  cl_mem total = counting_buffer();
  cl_command_queue other = new_queue();
  cl_event first = launch(queue, count, {total});  // error: command-race in count
  launch(other, count, {total});
  expect(element(other, total, 0, {bug ? nullptr : first}) == 2 * kCount);  // error: command-race in count
}

PAIR(double_buffering_that_overwrites_an_input) {
  static const int batches[4][kCount] = {{1}, {2}, {3}, {4}};
  cl_kernel twice = kernel_from(kTwice);
  cl_command_queue uploads = new_queue();
  cl_mem inputs[2] = {new_buffer(), new_buffer()};
  cl_event consumed[2] = {};
  cl_mem out = new_buffer();
  for (int i = 0; i < 4; ++i) {
    cl_event is_free = bug ? nullptr : consumed[i % 2];
    cl_event sent = start_write(uploads, inputs[i % 2], batches[i], {is_free});  // error: command-race in twice
    consumed[i % 2] = launch(queue, twice, {inputs[i % 2], out}, {sent});        // error: command-race in twice
  }
  expect(element(queue, out, 0) == 8);
}

PAIR(rectangles_that_share_a_column) {
  const auto copy_columns = [from = counting_buffer(), to = new_buffer()](cl_command_queue on, std::size_t first) {
    const std::size_t origin[3] = {first, 0, 0};
    const std::size_t region[3] = {16, 16, 1};
    ok(clEnqueueCopyBufferRect(on, from, to, origin, origin, region, 64, 0, 64, 0, 0, nullptr, nullptr));
  };
  copy_columns(queue, 0);                    // error: command-race
  copy_columns(new_queue(), bug ? 15 : 16);  // error: command-race
}

PAIR(image_read_while_a_kernel_paints_it) {
  cl_kernel paint = kernel_from(R"(
    kernel void paint(write_only image2d_t image) { write_imagei(image, (int2)(get_global_id(0), BUG), 1); })");
  static int pixels[2 * kCount];
  cl_mem image = new_image(kCount, 2, CL_MEM_COPY_HOST_PTR, pixels);
  launch(queue, paint, {image});  // error: command-race in paint
  const auto read_second_row = [&](cl_command_queue on) {
    const std::size_t origin[3] = {0, 1, 0};
    const std::size_t region[3] = {kCount, 1, 1};
    ok(clEnqueueReadImage(on, image, CL_TRUE, origin, region, 0, 0, pixels, 0, nullptr, nullptr));
  };
  read_second_row(new_queue());  // error: command-race in paint
}

PAIR(image_fills_that_share_a_row) {
  const auto fill_rows = [image = new_image(8, 8)](cl_command_queue on, std::size_t first) {
    const int color[4] = {1};
    const std::size_t origin[3] = {0, first, 0};
    const std::size_t region[3] = {8, 4, 1};
    ok(clEnqueueFillImage(on, image, color, origin, region, 0, nullptr, nullptr));
  };
  fill_rows(queue, 0);                  // error: command-race
  fill_rows(new_queue(), bug ? 3 : 4);  // error: command-race
}

PAIR(svm_filled_while_a_kernel_reads_it) {
  int* data = new_svm(2 * kBytes);
  const auto set = [](cl_command_queue on, int* start, int value) {
    ok(clEnqueueSVMMemFill(on, start, &value, sizeof value, kBytes, 0, nullptr, nullptr));
  };
  set(queue, data, 1);
  ok(clFinish(queue));
  launch(queue, kernel_from(kTwice), {data, new_buffer()});  // error: command-race in twice
  set(new_queue(), data + kCount - (bug ? 1 : 0), 2);        // error: command-race in twice
}

PAIR(upload_of_host_memory_that_is_still_being_read_into) {
  static int staging[kCount];
  cl_event go = user_event();
  cl_event arrived = start_read(queue, counting_buffer(), staging, {go});  // error: command-race
  cl_mem to = new_buffer();
  cl_event sent = start_write(new_queue(), to, staging, {bug ? go : arrived});  // error: command-race
  ok(clSetUserEventStatus(go, CL_COMPLETE));
  expect(element(queue, to, 9, {sent}) == 9);
}
