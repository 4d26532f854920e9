// check_corpus NAME bug|twin [AMOUNT]: runs one application of the corpus.
#include "application.hpp"

#include <sched.h>
#include <semaphore.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <vector>

bool bug = false;
int amount = 0;
cl_device_id device = nullptr;
cl_context context = nullptr;
cl_command_queue queue = nullptr;

namespace {

struct Owned {
  void* object;
  cl_int (*release)(void*);
};

std::vector<Owned> owned;
std::vector<cl_command_queue> queues;
sem_t notifications;

std::map<std::string_view, void (*)()>& applications() {
  static std::map<std::string_view, void (*)()> table;
  return table;
}

template <auto release, class Handle>
Handle own(Handle object) {
  ok(object != nullptr ? CL_SUCCESS : CL_INVALID_VALUE);
  owned.push_back({object, [](void* handle) { return release(static_cast<Handle>(handle)); }});
  return object;
}

cl_int free_svm(int* pointer) {
  clSVMFree(context, pointer);
  return CL_SUCCESS;
}

// Calls an entry point whose last parameters are a wait list and an event, and flushes.
template <class Function, class... Arguments>
cl_event enqueue(Function function, cl_command_queue on, After after, Arguments... arguments) {
  std::vector<cl_event> list(after);
  std::erase(list, nullptr);
  cl_event event = nullptr;
  ok(function(on, arguments..., list.size(), list.empty() ? nullptr : list.data(), &event));
  ok(clFlush(on));
  return own<clReleaseEvent>(event);
}

cl_program built(cl_program program, const std::string& options = "") {
  own<clReleaseProgram>(program);
  const cl_int status =
      clBuildProgram(program, 1, &device, (options + (bug ? " -DBUG=1" : " -DBUG=0")).c_str(), nullptr, nullptr);
  char log[4096] = "";
  if (status != CL_SUCCESS) clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, nullptr);
  std::fputs(log, stderr);
  ok(status);
  return program;
}

cl_kernel only_kernel(cl_program program) {
  cl_kernel kernel = nullptr;
  ok(clCreateKernelsInProgram(program, 1, &kernel, nullptr));
  return own<clReleaseKernel>(kernel);
}

}  // namespace

Registration::Registration(const char* name, void (*function)()) { applications().emplace(name, function); }

void ok(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "a call failed with %d\n", status);
  std::_Exit(EXIT_FAILURE);
}

void expect(bool is_right) {
  if (is_right || bug) return;
  std::fputs("a result is wrong\n", stderr);
  std::_Exit(EXIT_FAILURE);
}

cl_command_queue new_queue(cl_command_queue_properties properties) {
  return queues.emplace_back(own<clReleaseCommandQueue>(clCreateCommandQueue(context, device, properties, nullptr)));
}

cl_command_queue out_of_order_queue() { return new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE); }

cl_mem new_buffer(std::size_t size, cl_mem_flags flags, void* host) {
  return own<clReleaseMemObject>(clCreateBuffer(context, flags, size, host, nullptr));
}

cl_mem counting_buffer(std::size_t size, cl_mem_flags flags) {
  std::vector<int> numbers(size / sizeof(int) + 1);
  for (int next = 0; int& number : numbers) number = next++;
  return new_buffer(size, flags | CL_MEM_COPY_HOST_PTR, numbers.data());
}

cl_mem sub_buffer(cl_mem parent, std::size_t offset, std::size_t size) {
  const cl_buffer_region region = {offset, size};
  return own<clReleaseMemObject>(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
}

cl_mem new_image(std::size_t width, std::size_t height, cl_mem_flags flags, void* host) {
  const cl_image_format format = {CL_R, CL_SIGNED_INT32};
  return own<clReleaseMemObject>(clCreateImage2D(context, flags, &format, width, height, 0, host, nullptr));
}

int* new_svm(std::size_t size) { return own<free_svm>(static_cast<int*>(clSVMAlloc(context, 0, size, 0))); }

cl_event user_event() { return own<clReleaseEvent>(clCreateUserEvent(context, nullptr)); }

cl_kernel kernel_from(const char* source) {
  return only_kernel(built(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr)));
}

cl_kernel kernel_in_3_0(const char* source) {
  return only_kernel(built(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr), "-cl-std=CL3.0"));
}

cl_kernel kernel_via_binary(const char* source) {
  cl_program first = built(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr));
  std::size_t size = 0;
  ok(clGetProgramInfo(first, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
  std::vector<unsigned char> binary(size);
  const unsigned char* bytes = binary.data();
  ok(clGetProgramInfo(first, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr));
  return only_kernel(built(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr)));
}

void disown(const void* object) {
  std::erase_if(owned, [&](const Owned& entry) { return entry.object == object; });
  std::erase(queues, object);
}

cl_event launch(cl_command_queue on, cl_kernel kernel, std::initializer_list<Argument> arguments, After after,
                Range range) {
  for (cl_uint index = 0; const Argument& argument : arguments) {
    const void* value = argument.memory != nullptr ? static_cast<const void*>(&argument.memory) : &argument.number;
    ok(argument.svm != nullptr ? clSetKernelArgSVMPointer(kernel, index, argument.svm)
                               : clSetKernelArg(kernel, index, argument.size, argument.is_local ? nullptr : value));
    ++index;
  }
  return enqueue(clEnqueueNDRangeKernel, on, after, kernel, 1, nullptr, &range.global, &range.local);
}

cl_event fill(cl_command_queue on, cl_mem buffer, int value, After after, Bytes bytes) {
  return enqueue(clEnqueueFillBuffer, on, after, buffer, &value, sizeof value, bytes.offset, bytes.size);
}

cl_event copy(cl_command_queue on, cl_mem from, cl_mem to, After after) {
  return enqueue(clEnqueueCopyBuffer, on, after, from, to, 0, 0, kBytes);
}

cl_event start_read(cl_command_queue on, cl_mem buffer, void* host, After after, Bytes bytes) {
  return enqueue(clEnqueueReadBuffer, on, after, buffer, CL_FALSE, bytes.offset, bytes.size, host);
}

cl_event start_write(cl_command_queue on, cl_mem buffer, const void* host, After after, Bytes bytes) {
  return enqueue(clEnqueueWriteBuffer, on, after, buffer, CL_FALSE, bytes.offset, bytes.size, host);
}

cl_event unmap(cl_command_queue on, cl_mem buffer, void* pointer, After after) {
  return enqueue(clEnqueueUnmapMemObject, on, after, buffer, pointer);
}

cl_event marker(cl_command_queue on, After after) { return enqueue(clEnqueueMarkerWithWaitList, on, after); }

cl_event barrier(cl_command_queue on, After after) { return enqueue(clEnqueueBarrierWithWaitList, on, after); }

int element(cl_command_queue on, cl_mem buffer, std::size_t index, After after) {
  int value = 0;
  enqueue(clEnqueueReadBuffer, on, after, buffer, CL_TRUE, index * sizeof value, sizeof value, &value);
  return value;
}

int* map(cl_command_queue on, cl_mem buffer, cl_map_flags flags, Bytes bytes) {
  cl_int status = CL_SUCCESS;
  void* start = clEnqueueMapBuffer(on, buffer, CL_TRUE, flags, bytes.offset, bytes.size, 0, nullptr, nullptr, &status);
  ok(status);
  return static_cast<int*>(start);
}

void run(const char* source, std::initializer_list<Argument> arguments, Range range) {
  wait(launch(queue, kernel_from(source), arguments, {}, range));
}

void wait(cl_event event) { ok(clWaitForEvents(1, &event)); }

void poll_until_complete(cl_event event) {
  for (cl_int status = CL_QUEUED; status > CL_COMPLETE; sched_yield()) {
    ok(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  }
}

void notify() { sem_post(&notifications); }

void await_notification() { sem_wait(&notifications); }

int main(int argc, char** argv) {
  if (argc < 3 || !applications().contains(argv[1])) {
    std::fputs("usage: check_corpus NAME bug|twin [AMOUNT]\n", stderr);
    return EXIT_FAILURE;
  }
  bug = std::strcmp(argv[2], "bug") == 0;
  amount = argc > 3 ? static_cast<int>(std::strtol(argv[3], nullptr, 10)) : 0;
  sem_init(&notifications, 0, 0);
  cl_platform_id platform = nullptr;
  ok(clGetPlatformIDs(1, &platform, nullptr));
  ok(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  context = own<clReleaseContext>(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr));
  queue = new_queue();

  applications().at(argv[1])();

  for (cl_command_queue each : queues) ok(clFinish(each));
  for (; !owned.empty(); owned.pop_back()) ok(owned.back().release(owned.back().object));
  return EXIT_SUCCESS;
}
