// A driver that lists a platform and a device, and then goes wrong in clCreateContext as the variable FAULT says.
#include <CL/cl_icd.h>
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

std::string_view fault() {
  const char* name = std::getenv("FAULT");
  return name != nullptr ? name : "";
}

cl_int platform_info(cl_platform_id, cl_platform_info name, size_t size, void* value, size_t* size_ret) {
  const char* text = name == CL_PLATFORM_NAME         ? "Faulty <Test> Platform"
                     : name == CL_PLATFORM_VERSION    ? "OpenCL 3.0 Wobbly"
                     : name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                                                      : "FAULTY";
  const size_t needed = std::strlen(text) + 1;
  if (size_ret != nullptr) *size_ret = needed;
  if (value == nullptr) return CL_SUCCESS;
  if (size < needed) return CL_INVALID_VALUE;
  std::memcpy(value, text, needed);
  return CL_SUCCESS;
}

cl_int list_devices(cl_platform_id platform, cl_device_type, cl_uint, cl_device_id* devices, cl_uint* count) {
  if (fault() == "no-device") return CL_DEVICE_NOT_FOUND;
  if (devices != nullptr) *devices = reinterpret_cast<cl_device_id>(platform);  // all that it needs is the table
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_context create_context(const cl_context_properties*, cl_uint, const cl_device_id*,
                          void (*)(const char*, const void*, size_t, void*), void*, cl_int* code) {
  // Neither its words on standard output nor its bytes may confuse the report.
  std::puts("pass");
  std::fflush(stdout);
  std::fputs("the driver says <&\"\033[1m\xff\xef\xbf\xbf\n", stderr);
  // Left open, so that its reader sees this process end.
  if (const char* fifo = std::getenv("ALIVE_FIFO")) dprintf(open(fifo, O_WRONLY), "!");
  if (fault() == "crash") std::raise(SIGSEGV);
  if (fault() == "exit") std::exit(0);
  while (fault() == "hang") pause();
  *code = CL_OUT_OF_RESOURCES;
  return nullptr;
}

cl_int list_platforms(cl_uint, cl_platform_id* platforms, cl_uint* count) {
  static const cl_icd_dispatch table{
      .clGetPlatformInfo = platform_info, .clGetDeviceIDs = list_devices, .clCreateContext = create_context};
  static const cl_icd_dispatch* object = &table;
  if (platforms != nullptr) *platforms = reinterpret_cast<cl_platform_id>(&object);
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  if (std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return reinterpret_cast<void*>(list_platforms);
  if (std::strcmp(name, "clGetPlatformInfo") == 0) return reinterpret_cast<void*>(platform_info);
  return nullptr;
}
