#include "support/error.hpp"

#include <CL/cl_ext.h>

#include <new>

namespace refcl {

void throw_error(cl_int code, fmt::string_view reason, fmt::format_args arguments) {
  throw Error(code, fmt::vformat(reason, arguments));
}

Failure current_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return {error.code(), error.what(), error.stale_handle()};
  } catch (const std::bad_alloc&) {
    return {CL_OUT_OF_HOST_MEMORY, "the host is out of memory"};
  } catch (const std::length_error&) {
    return {CL_OUT_OF_HOST_MEMORY, "a size is beyond what the host can hold"};
  } catch (const std::exception& error) {
    return {CL_OUT_OF_RESOURCES, error.what()};
  } catch (...) {
    return {CL_OUT_OF_RESOURCES, "an unknown exception"};
  }
}

std::string_view error_name(cl_int code) noexcept {
#define NAME(name) \
  case CL_##name: return "CL_" #name
  switch (code) {
    NAME(SUCCESS);
    NAME(DEVICE_NOT_FOUND);
    NAME(DEVICE_NOT_AVAILABLE);
    NAME(COMPILER_NOT_AVAILABLE);
    NAME(MEM_OBJECT_ALLOCATION_FAILURE);
    NAME(OUT_OF_RESOURCES);
    NAME(OUT_OF_HOST_MEMORY);
    NAME(PROFILING_INFO_NOT_AVAILABLE);
    NAME(MEM_COPY_OVERLAP);
    NAME(IMAGE_FORMAT_MISMATCH);
    NAME(IMAGE_FORMAT_NOT_SUPPORTED);
    NAME(BUILD_PROGRAM_FAILURE);
    NAME(MAP_FAILURE);
    NAME(MISALIGNED_SUB_BUFFER_OFFSET);
    NAME(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    NAME(COMPILE_PROGRAM_FAILURE);
    NAME(LINKER_NOT_AVAILABLE);
    NAME(LINK_PROGRAM_FAILURE);
    NAME(DEVICE_PARTITION_FAILED);
    NAME(KERNEL_ARG_INFO_NOT_AVAILABLE);
    NAME(INVALID_VALUE);
    NAME(INVALID_DEVICE_TYPE);
    NAME(INVALID_PLATFORM);
    NAME(INVALID_DEVICE);
    NAME(INVALID_CONTEXT);
    NAME(INVALID_QUEUE_PROPERTIES);
    NAME(INVALID_COMMAND_QUEUE);
    NAME(INVALID_HOST_PTR);
    NAME(INVALID_MEM_OBJECT);
    NAME(INVALID_IMAGE_FORMAT_DESCRIPTOR);
    NAME(INVALID_IMAGE_SIZE);
    NAME(INVALID_SAMPLER);
    NAME(INVALID_BINARY);
    NAME(INVALID_BUILD_OPTIONS);
    NAME(INVALID_PROGRAM);
    NAME(INVALID_PROGRAM_EXECUTABLE);
    NAME(INVALID_KERNEL_NAME);
    NAME(INVALID_KERNEL_DEFINITION);
    NAME(INVALID_KERNEL);
    NAME(INVALID_ARG_INDEX);
    NAME(INVALID_ARG_VALUE);
    NAME(INVALID_ARG_SIZE);
    NAME(INVALID_KERNEL_ARGS);
    NAME(INVALID_WORK_DIMENSION);
    NAME(INVALID_WORK_GROUP_SIZE);
    NAME(INVALID_WORK_ITEM_SIZE);
    NAME(INVALID_GLOBAL_OFFSET);
    NAME(INVALID_EVENT_WAIT_LIST);
    NAME(INVALID_EVENT);
    NAME(INVALID_OPERATION);
    NAME(INVALID_GL_OBJECT);
    NAME(INVALID_BUFFER_SIZE);
    NAME(INVALID_MIP_LEVEL);
    NAME(INVALID_GLOBAL_WORK_SIZE);
    NAME(INVALID_PROPERTY);
    NAME(INVALID_IMAGE_DESCRIPTOR);
    NAME(INVALID_COMPILER_OPTIONS);
    NAME(INVALID_LINKER_OPTIONS);
    NAME(INVALID_DEVICE_PARTITION_COUNT);
    NAME(INVALID_PIPE_SIZE);
    NAME(INVALID_DEVICE_QUEUE);
    NAME(INVALID_SPEC_ID);
    NAME(MAX_SIZE_RESTRICTION_EXCEEDED);
    NAME(PLATFORM_NOT_FOUND_KHR);
    default: return "an error of the application's own";
  }
#undef NAME
}

size_t checked_sum(size_t a, size_t b, cl_int code) {
  size_t sum = 0;
  require(!__builtin_add_overflow(a, b, &sum), code, "{} + {} overflows size_t", a, b);
  return sum;
}

size_t checked_product(size_t a, size_t b, cl_int code) {
  size_t product = 0;
  require(!__builtin_mul_overflow(a, b, &product), code, "{} * {} overflows size_t", a, b);
  return product;
}

}  // namespace refcl
