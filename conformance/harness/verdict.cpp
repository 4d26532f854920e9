#include "conformance/harness/verdict.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

namespace refcl::conformance {
namespace {

int report = STDERR_FILENO;
// Relaxed throughout: ordering between threads here would hide a driver's races from ThreadSanitizer.
std::atomic<bool> has_failed = false;
std::atomic<const char*> last_step = nullptr;

// One write for each line, so that threads and forked children can share the report.
void write_line(std::string line) {
  std::ranges::replace(line, '\n', ' ');
  line += '\n';
  if (write(report, line.data(), line.size()) < 0) _exit(kFailedStatus);
}

}  // namespace

void open_report() {
  report = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

void step(const char* what) {
  if (report != STDERR_FILENO && last_step.exchange(what, std::memory_order_relaxed) != what) {
    write_line(fmt::format("step {}", what));
  }
}

void add_failure(std::string_view reason) {
  has_failed.store(true, std::memory_order_relaxed);
  write_line(fmt::format("fail {}", reason));
}

void fail(std::string_view reason) {
  add_failure(reason);
  _exit(kFailedStatus);
}

void skip(std::string_view reason) {
  write_line(fmt::format("skip {}", reason));
  _exit(kSkippedStatus);
}

int conclude() {
  if (has_failed.load(std::memory_order_relaxed)) return kFailedStatus;
  write_line("pass");
  return 0;
}

void expect_code(cl_int actual, cl_int expected, std::string_view call) {
  if (actual != expected) fail(fmt::format("{} gave {}, not {}", call, code_name(actual), code_name(expected)));
}

void compare_refusal(cl_int actual, cl_int expected, std::string_view call) {
  if (actual != expected) add_failure(fmt::format("{} gave {}, not {}", call, code_name(actual), code_name(expected)));
}

void compare_refusal(const void* object, const cl_int& actual, cl_int expected, std::string_view call) {
  compare_refusal(actual, expected, call);
  if (actual == expected && object != nullptr) add_failure(fmt::format("{} failed, yet did not return null", call));
}

std::string code_name(cl_int code) {
  // clang-format off
#define NAME(code) case code: return #code;
  switch (code) {
    NAME(CL_SUCCESS) NAME(CL_DEVICE_NOT_FOUND) NAME(CL_DEVICE_NOT_AVAILABLE) NAME(CL_COMPILER_NOT_AVAILABLE)
    NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE) NAME(CL_OUT_OF_RESOURCES) NAME(CL_OUT_OF_HOST_MEMORY)
    NAME(CL_PROFILING_INFO_NOT_AVAILABLE) NAME(CL_MEM_COPY_OVERLAP) NAME(CL_IMAGE_FORMAT_MISMATCH)
    NAME(CL_IMAGE_FORMAT_NOT_SUPPORTED) NAME(CL_BUILD_PROGRAM_FAILURE) NAME(CL_MAP_FAILURE)
    NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET) NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    NAME(CL_COMPILE_PROGRAM_FAILURE) NAME(CL_LINKER_NOT_AVAILABLE) NAME(CL_LINK_PROGRAM_FAILURE)
    NAME(CL_DEVICE_PARTITION_FAILED) NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE) NAME(CL_INVALID_VALUE)
    NAME(CL_INVALID_DEVICE_TYPE) NAME(CL_INVALID_PLATFORM) NAME(CL_INVALID_DEVICE) NAME(CL_INVALID_CONTEXT)
    NAME(CL_INVALID_QUEUE_PROPERTIES) NAME(CL_INVALID_COMMAND_QUEUE) NAME(CL_INVALID_HOST_PTR)
    NAME(CL_INVALID_MEM_OBJECT) NAME(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR) NAME(CL_INVALID_IMAGE_SIZE)
    NAME(CL_INVALID_SAMPLER) NAME(CL_INVALID_BINARY) NAME(CL_INVALID_BUILD_OPTIONS) NAME(CL_INVALID_PROGRAM)
    NAME(CL_INVALID_PROGRAM_EXECUTABLE) NAME(CL_INVALID_KERNEL_NAME) NAME(CL_INVALID_KERNEL_DEFINITION)
    NAME(CL_INVALID_KERNEL) NAME(CL_INVALID_ARG_INDEX) NAME(CL_INVALID_ARG_VALUE) NAME(CL_INVALID_ARG_SIZE)
    NAME(CL_INVALID_KERNEL_ARGS) NAME(CL_INVALID_WORK_DIMENSION) NAME(CL_INVALID_WORK_GROUP_SIZE)
    NAME(CL_INVALID_WORK_ITEM_SIZE) NAME(CL_INVALID_GLOBAL_OFFSET) NAME(CL_INVALID_EVENT_WAIT_LIST)
    NAME(CL_INVALID_EVENT) NAME(CL_INVALID_OPERATION) NAME(CL_INVALID_GL_OBJECT) NAME(CL_INVALID_BUFFER_SIZE)
    NAME(CL_INVALID_MIP_LEVEL) NAME(CL_INVALID_GLOBAL_WORK_SIZE) NAME(CL_INVALID_PROPERTY)
    NAME(CL_INVALID_IMAGE_DESCRIPTOR) NAME(CL_INVALID_COMPILER_OPTIONS) NAME(CL_INVALID_LINKER_OPTIONS)
    NAME(CL_INVALID_DEVICE_PARTITION_COUNT) NAME(CL_INVALID_PIPE_SIZE) NAME(CL_INVALID_DEVICE_QUEUE)
    NAME(CL_INVALID_SPEC_ID) NAME(CL_MAX_SIZE_RESTRICTION_EXCEEDED)
    default: return std::to_string(code);
  }
#undef NAME
  // clang-format on
}

}  // namespace refcl::conformance
