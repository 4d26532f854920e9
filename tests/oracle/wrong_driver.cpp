// refcl with faults put in. Variables choose them:
//
//   FLIP=KERNEL:BIT      flips that bit of the kernel's first argument after each launch
//   DROP_WRITE=SIZE      does nothing for a clEnqueueWriteBuffer of that many bytes
//   SKIP_GROUP=KERNEL    leaves out the last work-group
//   CRASH=KERNEL         dies in its launch
//   PRELUDE=TEXT         goes before every source, to change what a built-in or an operator does
//   REPLACE=OLD=>NEW     compiles NEW where a source first has OLD
//   ABORT_ON=TEXT        fails an assertion when it is given a source that has the text
//   HANG_ON=TEXT         never returns from there
//   DEAF_BARRIERS=1      never runs a callback of a barrier's event
//   LOCAL_SIZE=N         is what it chooses for a launch of one dimension that leaves the choice to it
//   SUB_GROUP_SIZE=N     is what it reports as a kernel's largest, whatever the true one is
//   TEXT_BINARIES=1      takes a source for a binary, as no other driver does
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>

namespace {

cl_icd_dispatch real;
std::map<cl_kernel, cl_mem> first_arguments;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (index == 0 && size == sizeof(cl_mem) && value != nullptr)
    first_arguments[kernel] = *static_cast<const cl_mem*>(value);
  return real.clSetKernelArg(kernel, index, size, value);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
              const size_t* local, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  std::array<char, 256> letters = {};
  real.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, letters.size(), letters.data(), nullptr);
  const std::string name = letters.data();
  std::array<size_t, 3> sizes = {};
  std::copy_n(global, dimensions, sizes.begin());
  if (variable("CRASH") == name) std::raise(SIGKILL);
  const size_t chosen = std::strtoul(variable("LOCAL_SIZE").c_str(), nullptr, 10);
  if (local == nullptr && chosen != 0) local = &chosen;
  if (variable("SKIP_GROUP") == name) sizes[0] -= local[0];
  const cl_int code =
      real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, sizes.data(), local, waits, wait_list, event);
  if (const std::string flip = variable("FLIP"); flip.starts_with(name + ':')) {
    const size_t bit = std::stoul(flip.substr(name.size() + 1));
    unsigned char byte = 0;
    real.clEnqueueReadBuffer(queue, first_arguments[kernel], CL_TRUE, bit / 8, 1, &byte, 0, nullptr, nullptr);
    byte ^= 1U << bit % 8;
    real.clEnqueueWriteBuffer(queue, first_arguments[kernel], CL_TRUE, bit / 8, 1, &byte, 0, nullptr, nullptr);
  }
  return code;
}

cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                    const void* bytes, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  if (variable("DROP_WRITE") == std::to_string(size))
    return real.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  return real.clEnqueueWriteBuffer(queue, buffer, blocks, offset, size, bytes, waits, wait_list, event);
}

cl_int tell_sub_group_size(cl_kernel, cl_device_id, cl_kernel_sub_group_info, size_t, const void*, size_t, void* value,
                           size_t* size) {
  if (value != nullptr) *static_cast<size_t*>(value) = std::stoul(variable("SUB_GROUP_SIZE"));
  if (size != nullptr) *size = sizeof(size_t);
  return CL_SUCCESS;
}

cl_program create_program(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                          cl_int* code) {
  std::string source = variable("PRELUDE") + '\n';
  for (cl_uint index = 0; index < count; ++index)
    source +=
        lengths != nullptr && lengths[index] != 0 ? std::string_view(strings[index], lengths[index]) : strings[index];
  const std::string replacement = variable("REPLACE");
  if (const size_t arrow = replacement.find("=>"); arrow != std::string::npos) {
    if (const size_t at = source.find(replacement.substr(0, arrow)); at != std::string::npos)
      source.replace(at, arrow, replacement.substr(arrow + 2));
  }
  const auto has = [&](const char* name) {
    return !variable(name).empty() && source.find(variable(name)) != std::string::npos;
  };
  if (has("ABORT_ON")) {
    std::fprintf(stderr, "compiler.cpp:%zu: Assertion 'is_simple(source)' failed\n", source.size());
    std::abort();
  }
  if (has("HANG_ON")) pause();
  const char* text = source.c_str();
  return real.clCreateProgramWithSource(context, 1, &text, nullptr, code);
}

cl_program create_from_text(cl_context context, cl_uint, const cl_device_id*, const size_t* sizes,
                            const unsigned char** binaries, cl_int* statuses, cl_int* code) {
  if (statuses != nullptr) *statuses = CL_SUCCESS;
  return create_program(context, 1, reinterpret_cast<const char**>(binaries), sizes, code);
}

cl_int set_callback(cl_event event, cl_int status, void (*function)(cl_event, cl_int, void*), void* data) {
  cl_command_type type = 0;
  real.clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
  return type == CL_COMMAND_BARRIER ? CL_SUCCESS : real.clSetEventCallback(event, status, function, data);
}

// All of refcl's handles lead to its one table, so the faults go into that.
void* open_and_spoil() {
  void* library = dlopen(REAL_DRIVER, RTLD_LAZY);
  cl_platform_id platform = nullptr;
  reinterpret_cast<cl_api_clGetPlatformIDs>(dlsym(library, "clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);
  cl_icd_dispatch* table = *reinterpret_cast<cl_icd_dispatch**>(platform);
  const auto start = reinterpret_cast<std::uintptr_t>(table);
  constexpr std::uintptr_t kPage = 4096;
  mprotect(reinterpret_cast<void*>(start / kPage * kPage), start % kPage + sizeof *table, PROT_READ | PROT_WRITE);
  real = *table;
  table->clSetKernelArg = set_argument;
  table->clEnqueueNDRangeKernel = launch;
  table->clEnqueueWriteBuffer = write_buffer;
  table->clCreateProgramWithSource = create_program;
  if (!variable("SUB_GROUP_SIZE").empty()) table->clGetKernelSubGroupInfo = tell_sub_group_size;
  if (!variable("DEAF_BARRIERS").empty()) table->clSetEventCallback = set_callback;
  if (!variable("TEXT_BINARIES").empty()) table->clCreateProgramWithBinary = create_from_text;
  return library;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  static void* const library = open_and_spoil();
  return dlsym(library, name);
}
