// What the corpus's applications share. Each pair is one function, which has its bug when `bug` is set and is the
// correct twin otherwise; kernels see the same switch as the macro BUG.
//
// A comment "// SEVERITY: KIND" or "// SEVERITY: KIND in KERNEL" marks each line that a finding must point to.
// These functions are thin layers over the public API. They stop at a failed call, and all that they create is
// released at the end, after every queue has been finished.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <initializer_list>

#define PAIR(name)                                     \
  static void name();                                  \
  static const Registration name##_entry(#name, name); \
  static void name()

struct Registration {
  Registration(const char* name, void (*function)());
};

extern bool bug;
extern int amount;  // from the command line, for applications that repeat something
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;  // in order

constexpr int kCount = 256;
constexpr std::size_t kBytes = kCount * sizeof(int);
constexpr std::size_t kAlignment = 512;  // of sub-buffers

constexpr const char* kIncrement = "kernel void increment(global int* data) { data[get_global_id(0)] += 1; }";
constexpr const char* kTwice = R"(
  kernel void twice(global const int* in, global int* out) { out[get_global_id(0)] = 2 * in[get_global_id(0)]; })";

void ok(cl_int status);

// Stops a twin whose result is wrong.
void expect(bool is_right);

// Objects.
cl_command_queue new_queue(cl_command_queue_properties properties = 0);
cl_command_queue out_of_order_queue();
cl_mem new_buffer(std::size_t size = kBytes, cl_mem_flags flags = 0, void* host = nullptr);
cl_mem counting_buffer(std::size_t size = kBytes, cl_mem_flags flags = 0);  // holds the ints 0, 1, 2, ...
cl_mem sub_buffer(cl_mem parent, std::size_t offset, std::size_t size);
cl_mem new_image(std::size_t width, std::size_t height, cl_mem_flags flags = 0, void* host = nullptr);  // of ints
int* new_svm(std::size_t size = kBytes);
cl_event user_event();
cl_kernel kernel_from(const char* source);        // which has just one
cl_kernel kernel_in_3_0(const char* source);      // the same, as OpenCL C 3.0
cl_kernel kernel_via_binary(const char* source);  // the same, saved and loaded again

// The caller takes over the release of one of those objects.
void disown(const void* object);
template <class Handle>
Handle take(Handle object) {
  disown(object);
  return object;
}

struct Local {
  std::size_t size;
};

struct Argument {
  Argument(cl_mem memory) : size(sizeof(cl_mem)), memory(memory) {}
  Argument(int number) : size(sizeof number), number(number) {}
  Argument(int* svm) : svm(svm) {}
  Argument(Local local) : size(local.size), is_local(true) {}

  std::size_t size = 0;
  cl_mem memory = nullptr;
  int number = 0;
  int* svm = nullptr;
  bool is_local = false;
};

struct Range {
  std::size_t global = kCount;
  std::size_t local = 64;
};

struct Bytes {
  std::size_t offset = 0;
  std::size_t size = kBytes;
};

// A wait list. Null events are left out, so that a bug can drop one.
using After = std::initializer_list<cl_event>;

// Commands that do not block.
cl_event launch(cl_command_queue on, cl_kernel kernel, std::initializer_list<Argument> arguments, After after = {},
                Range range = {});
cl_event fill(cl_command_queue on, cl_mem buffer, int value, After after = {}, Bytes bytes = {});
cl_event copy(cl_command_queue on, cl_mem from, cl_mem to, After after = {});
cl_event start_read(cl_command_queue on, cl_mem buffer, void* host, After after = {}, Bytes bytes = {});
cl_event start_write(cl_command_queue on, cl_mem buffer, const void* host, After after = {}, Bytes bytes = {});
cl_event unmap(cl_command_queue on, cl_mem buffer, void* pointer, After after = {});
cl_event marker(cl_command_queue on, After after = {});
cl_event barrier(cl_command_queue on, After after = {});

// Calls that block.
int element(cl_command_queue on, cl_mem buffer, std::size_t index, After after = {});
int* map(cl_command_queue on, cl_mem buffer, cl_map_flags flags, Bytes bytes = {});
void run(const char* source, std::initializer_list<Argument> arguments, Range range = {});
void wait(cl_event event);
void poll_until_complete(cl_event event);

// The application's own way to hear from a callback, which the checker cannot see.
void notify();
void await_notification();
