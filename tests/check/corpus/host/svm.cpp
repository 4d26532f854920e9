// Pairs for `undeclared-svm`, and for commands that release and acquire through fine-grained SVM.
#include <atomic>

#include "../application.hpp"

namespace {

void declare(cl_kernel kernel, const int* svm) {
  ok(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof svm, &svm));
}

// Its first int is a flag, which is clear.
class SharedInts {
 public:
  SharedInts()
      : ints_(
            static_cast<int*>(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 2 * kBytes, 0))) {
    *ints_ = 0;
  }
  ~SharedInts() { clSVMFree(context, ints_); }

  int* get() const { return ints_; }
  void await_flag() const {
    while (std::atomic_ref(*ints_).load(std::memory_order_acquire) == 0) {
    }
  }

 private:
  int* const ints_;
};

constexpr const char* kConsume = "kernel void consume(global int* m) { m[300] = m[16] + 1; }";
constexpr Range kOne = {1, 1};

}  // namespace

PAIR(svm_written_through_a_pointer_in_a_buffer) {
  int* svm = new_svm();
  cl_kernel store = kernel_from(R"(
    typedef struct { global int* to; } Arguments;
    kernel void store(global Arguments* a) { a->to[get_global_id(0)] = 7; })");
  if (!bug) declare(store, svm);
  launch(queue, store, {new_buffer(sizeof svm, CL_MEM_COPY_HOST_PTR, &svm)});  // error: undeclared-svm in store
  static int values[kCount];
  ok(clEnqueueSVMMemcpy(queue, CL_TRUE, values, svm, kBytes, 0, nullptr, nullptr));
  expect(values[3] == 7);
}

PAIR(svm_read_through_a_pointer_in_other_svm) {
  int* table = new_svm();
  int* first = new_svm();
  int* second = new_svm();
  const int* pointers[] = {first, second};
  const int one = 1;
  ok(clEnqueueSVMMemcpy(queue, CL_TRUE, table, pointers, sizeof pointers, 0, nullptr, nullptr));
  for (int* svm : {first, second}) ok(clEnqueueSVMMemFill(queue, svm, &one, sizeof one, kBytes, 0, nullptr, nullptr));
  cl_kernel add = kernel_from(R"(
    typedef struct { global int* part[2]; } Table;
    kernel void add(global Table* t, global int* out) { *out = *t->part[0] + *t->part[1]; })");
  ok(clSetKernelExecInfo(add, CL_KERNEL_EXEC_INFO_SVM_PTRS, (bug ? 1 : 2) * sizeof(int*), pointers));
  cl_mem out = new_buffer();
  launch(queue, add, {table, out}, {}, kOne);  // error: undeclared-svm in add
  expect(element(queue, out, 0) == 2);
}

PAIR(fine_grained_flag_set_without_a_release) {
  const SharedInts shared;
  cl_command_queue other = new_queue();
  cl_kernel produce = kernel_in_3_0(R"(
    kernel void produce(global int* m) {
      m[16] = 42;
      atomic_store_explicit((global atomic_int*)m, 1, BUG ? memory_order_relaxed : memory_order_release,
                            memory_scope_all_svm_devices);
    })");
  launch(queue, produce, {shared.get()}, {}, kOne);
  ok(clFlush(queue));
  shared.await_flag();
  wait(launch(other, kernel_from(kConsume), {shared.get()}, {}, kOne));  // error: command-race in consume
  ok(clFinish(queue));
  expect(shared.get()[300] == 43);
}

PAIR(fine_grained_flag_for_a_variable_without_a_release) {
  const SharedInts shared;
  cl_command_queue other = new_queue();
  cl_kernel pass_on = kernel_in_3_0(R"(
    global int value;
    kernel void pass_on(global atomic_int* flag) {
      if (atomic_load_explicit(flag, memory_order_relaxed, memory_scope_all_svm_devices)) {
        ((global int*)flag)[300] = value;
        return;
      }
      value = 42;
      atomic_store_explicit(flag, 1, BUG ? memory_order_relaxed : memory_order_release, memory_scope_all_svm_devices);
    })");
  launch(queue, pass_on, {shared.get()}, {}, kOne);
  ok(clFlush(queue));
  shared.await_flag();
  wait(launch(other, pass_on, {shared.get()}, {}, kOne));  // error: command-race in pass_on
  ok(clFinish(queue));
  expect(shared.get()[300] == 42);
}

PAIR(fine_grained_data_of_a_group_released_without_a_barrier) {
  const SharedInts shared;
  cl_command_queue other = new_queue();
  cl_kernel produce = kernel_in_3_0(R"(
    kernel void produce(global int* m) {
      m[1 + get_local_id(0)] = 42;
      if (!BUG) barrier(CLK_GLOBAL_MEM_FENCE);
      if (get_local_id(0) == 63) atomic_store((global atomic_int*)m, 1);
    })");
  launch(queue, produce, {shared.get()}, {}, {64, 64});
  ok(clFlush(queue));
  shared.await_flag();
  wait(launch(other, kernel_from(kConsume), {shared.get()}, {}, kOne));  // error: command-race in consume
  ok(clFinish(queue));
}

PAIR(fine_grained_data_written_after_the_release) {
  const SharedInts shared;
  cl_command_queue other = new_queue();
  cl_kernel produce = kernel_in_3_0(R"(
    kernel void produce(global int* m) {
      m[16] = 42;
      atomic_store((global atomic_int*)m, 1);
      m[BUG ? 16 : 17] = 0;
    })");
  launch(queue, produce, {shared.get()}, {}, kOne);
  ok(clFlush(queue));
  shared.await_flag();
  wait(launch(other, kernel_from(kConsume), {shared.get()}, {}, kOne));  // error: command-race in consume
  ok(clFinish(queue));
}

// The consumer is enqueued first, so only its own acquire can order it.
PAIR(fine_grained_flag_read_by_a_kernel_without_an_acquire) {
  const SharedInts shared;
  cl_command_queue other = new_queue();
  cl_kernel consume = kernel_in_3_0(R"(
    kernel void consume(global int* m) {
      while (atomic_load_explicit((global atomic_int*)m, memory_order_relaxed, memory_scope_device) == 0) {}
      if (!BUG) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
      m[300] = m[16];
    })");
  cl_kernel produce = kernel_in_3_0(R"(
    kernel void produce(global int* m) { m[16] = 42; atomic_store((global atomic_int*)m, 1); })");
  launch(other, consume, {shared.get()}, {}, kOne);
  launch(queue, produce, {shared.get()}, {}, kOne);  // error: command-race in produce
  ok(clFlush(other));
  ok(clFinish(queue));
  ok(clFinish(other));
}
