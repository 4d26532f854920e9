#include "conformance/harness/session.hpp"

#include <charconv>

namespace refcl::conformance {
namespace {

const char* chosen_platform = "";
const char* chosen_library = "";

// From "OpenCL <major>.<minor> ...".
std::pair<int, int> parse_version(const std::string& text) {
  constexpr std::string_view kStart = "OpenCL ";
  expect(text.starts_with(kStart), "the version '{}' is malformed", text);
  std::pair<int, int> version;
  const char* end = text.data() + text.size();
  const char* dot = std::from_chars(text.data() + kStart.size(), end, version.first).ptr;
  if (dot != end) std::from_chars(dot + 1, end, version.second);
  return version;
}

}  // namespace

void choose_driver(const char* platform_name, const char* library) {
  chosen_platform = platform_name;
  chosen_library = library;
}

const char* driver_library() { return chosen_library; }

std::vector<cl_platform_id> all_platforms() {
  cl_uint count = 0;
  CHECK(clGetPlatformIDs(0, nullptr, &count));
  std::vector<cl_platform_id> platforms(count);
  CHECK(clGetPlatformIDs(count, platforms.data(), nullptr));
  return platforms;
}

cl_platform_id platform() {
  for (cl_platform_id candidate : all_platforms()) {
    if (*chosen_platform == '\0' || text_info(clGetPlatformInfo, candidate, CL_PLATFORM_NAME) == chosen_platform) {
      return candidate;
    }
  }
  fail(fmt::format("the loader lists no platform '{}'", chosen_platform));
}

cl_device_id first_device(cl_platform_id of) {
  cl_device_id device = nullptr;
  CHECK(clGetDeviceIDs(of, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  return device;
}

Session::Session(cl_device_id on) : device(on) {
  step("clCreateContext");
  context = Context(MAKE(clCreateContext, nullptr, 1, &device, nullptr, nullptr));
  queue = new_queue();
  step("the case, after making a context");
}

bool Session::has_version(int major, int minor) const {
  return parse_version(text_info(clGetDeviceInfo, device, CL_DEVICE_VERSION)) >= std::pair(major, minor);
}

bool Session::has_svm() const {
  return has_version(2, 0) && device_info<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES) != 0;
}

void Session::need_version(int major, int minor) const {
  if (!has_version(major, minor)) skip(fmt::format("the device is older than OpenCL {}.{}", major, minor));
}

void Session::need_svm() const {
  if (!has_svm()) skip("the device has no shared virtual memory");
}

void Session::need_images() const {
  if (device_info<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) == CL_FALSE) skip("the device has no images");
}

void Session::need_native_kernels() const {
  if ((device_info<cl_device_exec_capabilities>(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL) == 0) {
    skip("the device runs no native kernels");
  }
}

void Session::need_linker() const {
  if (device_info<cl_bool>(CL_DEVICE_LINKER_AVAILABLE) == CL_FALSE) skip("the device has no linker");
}

Queue Session::new_queue(cl_command_queue_properties properties) const {
  if ((properties & ~device_info<cl_command_queue_properties>(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES)) != 0) {
    skip("the device has no out-of-order queues");  // the only optional property
  }
  return Queue(MAKE(clCreateCommandQueue, context, device, properties));
}

Event Session::user_event() const { return Event(MAKE(clCreateUserEvent, context)); }

Event Session::finished_event() const {
  Event event = user_event();
  CHECK(clSetUserEventStatus(event, CL_COMPLETE));
  return event;
}

Memory Session::buffer(size_t bytes, cl_mem_flags flags, void* host) const {
  return Memory(MAKE(clCreateBuffer, context, flags, bytes, host));
}

size_t Session::base_alignment() const { return device_info<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8; }

Program Session::source(const std::string& text) const {
  if (device_info<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) skip("the device has no compiler");
  const char* start = text.c_str();
  step("making a program, or building it");
  return Program(MAKE(clCreateProgramWithSource, context, 1, &start, nullptr));
}

Program Session::build(const std::string& text, const char* options) const {
  Program program = source(text);
  step("clBuildProgram");
  const cl_int code = clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
  if (code != CL_SUCCESS) fail(fmt::format("clBuildProgram gave {}: {}", code_name(code), build_log(program)));
  step("the case, after a build");
  return program;
}

Kernel Session::kernel(const std::string& text, const char* options) const { return kernel_of(build(text, options)); }

std::string Session::build_log(cl_program program) const {
  size_t size = 0;
  CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size));
  std::vector<char> log(size + 1);
  CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr));
  return log.data();
}

cl_build_status Session::build_status(cl_program program) const {
  cl_build_status status = CL_BUILD_NONE;
  CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, nullptr));
  return status;
}

Memory sub_buffer(cl_mem parent, size_t origin, size_t bytes, cl_mem_flags flags) {
  const cl_buffer_region region{origin, bytes};
  return Memory(MAKE(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region));
}

Kernel kernel_of(cl_program program, const char* name) { return Kernel(MAKE(clCreateKernel, program, name)); }

std::vector<unsigned char> binary_of(cl_program program) {
  std::vector<unsigned char> binary(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
  if (binary.empty()) skip("the driver gives no program binaries");
  unsigned char* start = binary.data();
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, static_cast<void*>(&start), nullptr));
  return binary;
}

}  // namespace refcl::conformance
